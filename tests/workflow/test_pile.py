"""From printed, drawn-on and scanned sheets, and from old files, to visits."""

from datetime import date
from functools import cache
from uuid import uuid4

import cv2
import numpy as np
import pytest

from mcidesk.errors import Refusal
from mcidesk.paper.markers import find_frame
from mcidesk.records.models import Patient
from mcidesk.reports.pdf.sheets import render_sheets
from mcidesk.tasks.catalog import SCREEN
from mcidesk.tasks.sheets import Sheet
from mcidesk.workflow.own_sheets import find_own
from mcidesk.workflow.patient_list import AmbiguousDates
from tests.support import paper, printing
from tests.support.pdf import page_texts
from tests.support.visits import make_drawing


@cache
def lines_of(task):
    return printing.on_sheet(task, make_drawing(task).ink, np.random.default_rng(0))


def sheet(task, visit, **options):
    return printing.filled_in(task, lines_of(task), visit.uid, **options)


def visit_of(store, name, number, battery=SCREEN):
    patient = store.patients.add(Patient(name=name, record_number=number))
    return store.visits.start(patient.id, battery)


def read(door, tmp_path, *pages):
    (tmp_path / "pile.pdf").write_bytes(printing.as_pdf(pages))
    return door.imports.read_pile([tmp_path / "pile.pdf"])


def gaps_mm(lines, ink):
    """How far the drawn lines lie from the traced ones at worst, and the other way round."""
    images = [
        cv2.polylines(
            np.ones((1200, 1200), np.uint8), [np.int32(np.multiply(x, 4)) for x in each], False, 0
        )
        for each in (lines, [stroke.xy_mm for stroke in ink.strokes])
    ]
    one, other = (cv2.distanceTransform(image, cv2.DIST_L2, 3) / 4 for image in images)
    return other[images[0] == 0].max(), one[images[1] == 0].max()


def test_a_shuffled_pile_is_filed_under_the_right_people_in_millimetres(door, store, tmp_path):
    ann, bob = visit_of(store, "Ann Ash", "1001"), visit_of(store, "Bob Birch", "1002")
    rng = np.random.default_rng(1)
    pile = read(
        door,
        tmp_path,
        printing.scanned(sheet("cube", bob, size="Letter"), rng, turns=2),
        printing.photographed(sheet("clock", ann), rng, turns=1),
        printing.printed(render_sheets(SCREEN, "en", visit_uid=ann.uid), 0),
        np.full((1100, 800), 250, np.uint8),
        printing.scanned(sheet("trail", bob, language="th"), rng, turns=3),
    )
    assert (pile.strays, pile.passed_over) == ([], 2)
    assert {lot.patient.name: lot.missing for lot in pile.lots} == {
        "Bob Birch": ["clock"],
        "Ann Ash": ["cube", "trail"],
    }
    assert not store.visits.get(ann.id).attempts
    filed = {lot.visit.id: door.imports.file(lot).drawings() for lot in pile.lots}
    assert {id: list(each) for id, each in filed.items()} == {
        bob.id: ["cube", "trail"],
        ann.id: ["clock"],
    }
    for task, drawing in (filed[ann.id] | filed[bob.id]).items():
        assert max(gaps_mm(lines_of(task), drawing.ink)) < 3


def test_repeated_unreadable_unknown_and_blank_pages_are_never_guessed(door, store, tmp_path):
    ann = visit_of(store, "Ann Ash", "1001")
    torn = sheet("cube", ann)
    torn[150:520, 1800:2250] = torn[-520:-150, 250:650] = 255
    elsewhere = printing.filled_in("cube", lines_of("cube"), str(uuid4()))
    blank = printing.filled_in("trail", [], ann.uid)
    pile = read(door, tmp_path, sheet("clock", ann), torn, elsewhere, sheet("clock", ann), blank)
    [lot] = pile.lots
    assert [stray.why.split(",")[0] for stray in pile.strays] == [
        "its code cannot be read",
        "its visit",
    ]
    assert [each.doubt[:22] for each in lot.proposals] == ["there is more than one"] * 2 + [
        "the page is blank, whi"
    ]
    assert lot.is_empty and lot.missing == ["cube"]
    for each in lot.proposals:
        each.wanted = True
    with pytest.raises(Refusal, match="only one page for Clock"):
        door.imports.file(lot)


def test_a_file_named_for_one_patient_with_anothers_sheet_in_it_is_not_trusted(
    door, store, tmp_path
):
    ann, _ = visit_of(store, "Ann Ash", "1001"), visit_of(store, "Bob Birch", "1002")
    pages = printing.filled_in("cube", lines_of("cube")), sheet("clock", ann)
    (tmp_path / "1002 2019-03-24.pdf").write_bytes(printing.as_pdf(pages))
    pile = door.imports.read_pile([tmp_path])
    assert "different patients" in pile.strays[0].why
    assert [lot.is_empty for lot in pile.lots] == [True]


def test_two_sheets_in_one_picture_and_a_pasted_code_are_refused():
    one, other = (printing.filled_in("clock", [], str(uuid4())) for _ in range(2))
    with pytest.raises(Refusal, match="more than one sheet"):
        find_frame(np.hstack([one, other]))
    with pytest.raises(Refusal, match="two different codes"):
        find_own(np.vstack([one[:1700], other[1700:]]))


def test_a_streak_through_two_markers_or_a_covered_corner_does_no_harm():
    page = printing.filled_in("clock", [], uid := str(uuid4()))
    covered = page.copy()
    covered[:400, :280] = 90
    for picture in (paper.streaked(page, 14 / 210), paper.streaked(page, 34 / 210), covered):
        assert find_own(picture).sheet == Sheet("clock", "en", uid)


def test_ink_that_crosses_the_printed_figure_is_kept_and_the_figure_is_not():
    lines = [[(20, 68), (185, 62)], [(110, 8), (45, 150)]]
    page = printing.photographed(printing.filled_in("rocf_copy", lines), np.random.default_rng(3))
    assert max(gaps_mm(lines, find_own(page).drawing().ink)) < 2.5


@pytest.mark.parametrize(
    ("order", "right", "wrong", "reached"),
    [(range(25), 24, 0, 25), ([0, 1, 2, 4, *range(5, 25)], 22, 1, 3), (range(9), 8, 0, 9)],
)
def test_a_long_trail_gets_its_measures_and_the_examiners_time(
    door, store, tmp_path, order, right, wrong, reached
):
    visit = visit_of(store, "Ann Ash", "1001", ["trail_b"])
    centres = np.array([each.centre_mm for each in Sheet("trail_b", "en").stimulus.targets])
    rng = np.random.default_rng(0)
    line = centres[list(order)] + rng.uniform(-3, 3, (len(order), 2))
    page = printing.scanned(printing.filled_in("trail_b", [line], visit.uid), rng, turns=1)
    [lot] = read(door, tmp_path, page).lots
    lot.proposals[0].points["time_s"] = 95
    door.imports.file(lot)
    test = door.visits.case(visit.id, results=True).tests["trail_b"]
    values = {each.key: each.value for each in test.measures}
    counted = [
        values[key] for key in ("right_connections", "wrong_connections", "targets_in_order")
    ]
    assert counted == [right, wrong, reached]
    assert (values["lifts"], test.suggested, test.score.time_s) == (None, {"errors": wrong}, 95)


def test_only_the_examiners_page_names_the_patient_or_the_time(door, store, tmp_path):
    visit = visit_of(
        store, "Ann Ash", "1001", ["clock", "word_recall", "rocf_copy", "rocf_delayed"]
    )
    door.sheets.save(visit.id, tmp_path / "sheets.pdf")
    cover, *sheets = page_texts((tmp_path / "sheets.pdf").read_bytes())
    assert len(sheets) == 3
    for secret in ("Ann Ash", "1001", "ten past eleven", "rabbit", "delayed"):
        assert secret in cover and secret not in " ".join(sheets)
    assert store.audit.has("sheets_made", visit.id)


@pytest.fixture
def archive(door, store, tmp_path):
    """Reads a folder of clocks with the given names, and perhaps a spreadsheet."""
    people = {
        "Ann Ash": "AB-1001",
        "Bob Birch": "2002",
        "Cy Cole": "7",
        "Di Dale": "31",
        "di dale": "32",
    }
    for name, number in people.items():
        store.patients.add(Patient(name=name, record_number=number))
    picture = paper.saved(paper.picture_of(make_drawing("clock").ink))

    def read_folder(*names, table="", **answers):
        folder = tmp_path / "old"
        for name, data in {**dict.fromkeys(names, picture), "list.csv": table.encode()}.items():
            if data:
                (folder / name).parent.mkdir(parents=True, exist_ok=True)
                (folder / name).write_bytes(data)
        return door.imports.read_pile([folder], **answers)

    return read_folder


@pytest.mark.parametrize(
    ("name", "who"),
    [
        ("ab1001_2019-03-24_clock.png", "Ann Ash"),
        ("AB 1001/24.03.2019/scan 7.png", "Ann Ash"),
        ("Birch, Bob 24 Mar 2019.png", "Bob Birch"),
        ("20190324/2002.png", "Bob Birch"),
        ("2019-03-24 2002.png", "matches a patient"),
        ("7_2562-03-24.png", "Cy Cole"),
        ("007_2019-03-24.png", "matches a patient"),
        ("scan_2002_2019-03-24.png", "matches a patient"),
        ("Di Dale 2019-03-24.png", "more than one patient"),
        ("2002/AB-1001 2019-03-24.png", "more than one patient"),
        ("2002 Ash 2019-03-24.png", "different patients"),
        ("2002.png", "needs one date"),
        ("2018-01-20/2002 2019-03-24.png", "needs one date"),
        ("2002 2099-03-24.png", "and today"),
    ],
)
def test_a_file_goes_by_its_name_only_where_that_is_certain(archive, name, who):
    pile = archive(name)
    if pile.lots:
        [lot] = pile.lots
        assert (lot.patient.name, lot.day) == (who, date(2019, 3, 24))
        assert [each.task for each in lot.chosen] == ["clock"]
    else:
        assert who in pile.strays[0].why


@pytest.mark.parametrize(
    ("names", "filed"),
    [
        (("20190324/2001.png", "20190324/2002.png"), False),
        (("20190324/002002.png", "20190324/002003.png"), False),
        (("20190324/2002.png", "20190324/2004.png", "20190325/2003.png"), True),
        (("Bob Birch 20190324/2002.png", "Bob Birch 20190324/2003.png"), True),
        (("2002/20190324/2002.png", "2002/20190324/2003.png"), True),
    ],
)
def test_a_bare_number_in_a_run_may_be_a_scanners_count_and_is_asked_about(archive, names, filed):
    [lot] = archive(*names).lots
    assert lot.patient.name == "Bob Birch"
    assert all(("more than one patient" in each.doubt) != filed for each in lot.proposals)
    assert filed or lot.is_empty


def test_a_scanners_count_does_not_overrule_the_code_on_our_sheet(door, store, tmp_path):
    ann, _ = visit_of(store, "Ann Ash", "1001"), visit_of(store, "Bob Birch", "2002")
    (folder := tmp_path / "2019-03-24").mkdir()
    for count, task in ((2002, "clock"), (2003, "cube")):
        (folder / f"{count}.jpg").write_bytes(printing.as_jpeg(sheet(task, ann)))
    [lot] = door.imports.read_pile([folder]).lots
    assert (lot.visit.id, [each.task for each in lot.chosen]) == (ann.id, ["clock", "cube"])


def test_a_date_that_reads_two_ways_is_asked_about(archive):
    with pytest.raises(AmbiguousDates):
        archive("2002 03-04-2019.png")
    assert archive(day_first=False).lots[0].day == date(2019, 3, 4)


def test_a_spreadsheet_places_files_and_enters_scores_alone(archive, door, store):
    table = (
        "Our old visits\n\nFile;MRN;Name;Test date;Cube point;Trail A time (s);MoCA\n"
        "a/1.png;ab1001;;24/03/2019;0;;22\n"
        ";2002;Birch Bob;25/03/2019;1;41,5;\n"
        "2002 2019-03-24.png;2002;Ann Ash;24/03/2019;;;\n"
        "b/1.png;7;;24/03/2019;;;\n"
        ";7;;24/03/2019;3;;\n"
    )
    pile = archive("a/1.png", "2002 2019-03-24.png", table=table)
    whys = " ".join(stray.why for stray in pile.strays)
    assert len(pile.strays) == 3
    assert all(
        why in whys for why in ("not the name of one", "not on the scale", "different patients")
    )
    ann, bob = map(door.imports.file, pile.lots)
    assert (ann.battery, list(ann.drawings()), ann.moca_total) == (("clock", "cube"), ["clock"], 22)
    assert (bob.started_at.date(), bob.remaining(), bob.drawings()) == (date(2019, 3, 25), (), {})
    assert bob.scores["trail_a"].points == {"time_s": 41.5}
    assert not door.visits.needs_assessing(bob.id)
    door.visits.sign(bob.id)
    assert "42 s" in " ".join(page_texts(door.exports.report(bob.id)))
    assert all(lot.is_empty for lot in archive(table=table).lots)


def test_scores_stay_when_their_drawing_turns_up(archive, door):
    [lot] = archive(table="MRN,Date,Clock hands\n2002,2019-03-24,0\n").lots
    door.imports.file(lot)
    visit = door.imports.file(archive("2002 2019-03-24 clock.png").lots[0])
    assert list(visit.drawings()) == ["clock"] and visit.scores["clock"].points == {"hands": 0}
