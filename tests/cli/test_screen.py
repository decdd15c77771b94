import csv
import json
import shutil
import subprocess
import sys

import numpy as np
import pypdfium2
import pytest
from PIL import Image

from mcidesk import paths
from mcidesk.cli import display
from mcidesk.cli.main import main
from mcidesk.ink.ink_json import to_json
from mcidesk.paper.reading import read_drawing
from tests.support import forms, printing
from tests.support.bundles import TASKS, inkiness_bundle, sample_file
from tests.support.clocks import FAULTS, Clock
from tests.support.pdf import page_texts

PERSON = [f"--{task}={sample_file(task, 'impaired')}" for task in TASKS]


@pytest.fixture
def mcidesk(monkeypatch, capfd, tmp_path):
    """Runs the command in a scratch folder; gives its output, and its refusal or None."""
    monkeypatch.chdir(tmp_path)

    def run(*arguments):
        monkeypatch.setattr(sys, "argv", ["mcidesk", *map(str, arguments)])
        with pytest.raises(SystemExit) as ending:
            main()
        return capfd.readouterr().out, ending.value.code or None

    return run


def rows_of(path):
    with path.open(newline="", encoding="utf-8") as file:
        return {row["subject"]: row for row in csv.DictReader(file)}


def test_one_person_as_json_without_torch_qt_the_encoder_or_a_network(monkeypatch, tmp_path):
    monkeypatch.setenv("MCIDESK_CACHE", str(tmp_path))
    absent = "torch=None, PySide6=None, huggingface_hub=None, safetensors=None"
    code = f"import sys; sys.modules.update({absent}); import mcidesk.__main__"
    command = [sys.executable, "-c", code, "screen", *PERSON, "--json"]
    result = json.loads(subprocess.check_output(command))
    assert result["band"] == "elevated"
    assert 0.5 < result["probability"] < 1
    assert tuple(result["weights"]) == TASKS
    assert result["rocf"] is None


@pytest.mark.parametrize(
    ("person", "log_odds", "figure", "faults"),
    [
        ("typical", {"clock": -1.18, "cube": -0.89, "trail": -0.75}, 31, set()),
        (
            "impaired",
            {"clock": 4.46, "cube": 1.66, "trail": 1.64},
            19,
            {"clock_repeated", "clock_few_numerals", "clock_half_empty", "clock_one_hand"}
            | {"cube_edges_missing", "trail_wrong_connection", "trail_incomplete"},
        ),
    ],
)
def test_the_shipped_models_answers_are_pinned(mcidesk, person, log_odds, figure, faults):
    files = [f"--{task}={sample_file(task, person)}" for task in (*TASKS, "rocf")]
    result = json.loads(mcidesk("screen", *files, "--json")[0])
    assert result["contributions"] == pytest.approx(log_odds, abs=0.05)
    assert result["probability"] == pytest.approx(0.999 if faults else 0.018, abs=0.002)
    assert result["rocf"]["total"] == pytest.approx(figure, abs=0.5)
    assert {code for read in result["readings"].values() for code in read["faults"]} == faults


def test_one_person_as_text_and_pdf(mcidesk, tmp_path):
    text, refusal = mcidesk("screen", *PERSON, "--pdf", "report.pdf")
    page = pypdfium2.PdfDocument(tmp_path / "report.pdf")[0].get_textpage().get_text_range()
    assert refusal is None
    for shown in (text, " ".join(page.split())):
        assert "Elevated" in shown
        assert "not a diagnosis" in shown
    assert "--overwrite" in mcidesk("screen", *PERSON, "--pdf", "report.pdf")[1]


def test_what_was_read_is_in_the_text_the_json_and_the_table(mcidesk, tmp_path):
    person = shutil.copytree(paths.resource("samples", "typical"), tmp_path / "people" / "one")
    (person / "clock.png").unlink()
    ink = Clock(**FAULTS["10:50"][0]).ink(np.random.default_rng(0))
    (person / "clock.json").write_bytes(to_json(ink))
    assert "Shows 10:50, not 11:10" in mcidesk("screen", "--clock", person / "clock.json")[0]
    read = json.loads(mcidesk("screen", "--clock", person / "clock.json", "--json")[0])["readings"]
    assert (read["clock"]["clock_time"], read["clock"]["clock_hands"]) == ("10:50", 0)
    assert [part["kind"] for part in read["clock"]["parts"]].count("numeral") == 12
    mcidesk("screen", person.parent, "--csv", "out.csv")
    row = rows_of(tmp_path / "out.csv")["one"]
    cells = {"clock_contour": "1", "clock_numbers": "1", "clock_hands": "0", "clock_shulman": "3"}
    cells |= {"cube_point": "1", "trail_point": "1", "clock_time": "10:50"}
    assert row.items() >= (cells | {"faults": "clock_hands_at_ten"}).items()
    assert row["band"] != "low"


def test_a_complex_figure_alone(mcidesk):
    result = json.loads(mcidesk("screen", "--rocf", sample_file("rocf"), "--json")[0])
    assert (result["probability"], result["band"], result["weights"]) == (None, None, None)
    assert 28 <= result["rocf"]["total"] <= 36
    assert len(result["rocf"]["elements"]) == 18
    assert sum(result["rocf"]["elements"]) == result["rocf"]["total"]


@pytest.mark.parametrize(
    ("make", "cause"),
    [
        (lambda path: Image.new("L", (300, 300), 255).save(path), "blank"),
        (lambda path: path.write_text("words"), "picture"),
        (lambda path: None, "No such file"),
        (lambda path: shutil.copy(sample_file("cube"), path), "looks like a cube"),
    ],
)
def test_a_bad_file_gets_one_line_and_no_number(mcidesk, tmp_path, make, cause):
    make(tmp_path / "bad.png")
    output, refusal = mcidesk("screen", *PERSON[1:], "--clock", "bad.png")
    assert output == ""
    assert refusal.startswith("mcidesk: bad.png: ")
    assert cause in refusal
    assert "\n" not in refusal


def test_a_folder_as_people_keep_it(mcidesk, tmp_path):
    people = tmp_path / "people"
    for name in ("5369451065768846145", "shouting", "broken", "twice", "=partial"):
        shutil.copytree(paths.resource("samples", "typical"), people / name)
    (people / "shouting/cube.png").rename(people / "shouting/COPY.JPG")
    (people / "shouting/clock.txt").write_text("a note")
    (people / "broken/trail.png").write_bytes(b"")
    shutil.copy(sample_file("cube"), people / "twice/copy.png")
    (people / "=partial/clock.png").unlink()
    (people / "empty").mkdir()
    assert mcidesk("screen", people, "--csv", "out.csv")[1] is None
    rows = rows_of(tmp_path / "out.csv")
    clean = rows["5369451065768846145"]
    assert (clean["band"], clean["problem"]) == ("low", "")
    assert float(clean["rocf_total"]) >= 28
    assert rows["shouting"] == clean | {"subject": "shouting"}
    assert (rows["'=partial"]["missing"], rows["'=partial"]["weight_clock"]) == ("clock", "")
    for name, cause in {"broken": "trail.png", "twice": "same test", "empty": "holds no"}.items():
        assert cause in rows[name]["problem"]
        assert rows[name]["probability"] == ""


def test_all_85_real_people_are_scored(mcidesk, real_data, tmp_path):
    mcidesk("screen", real_data / "triplets" / "images", "--csv", "out.csv")
    rows = rows_of(tmp_path / "out.csv").values()
    assert len(rows) == 85
    assert all(0 < float(row["probability"]) < 1 and not row["problem"] for row in rows)


def test_another_bundle_takes_the_shipped_ones_place(mcidesk, tmp_path):
    inkiness_bundle(tmp_path / "mine")
    result = json.loads(mcidesk("screen", *PERSON, "--json", "--model", "mine")[0])
    assert result["weights"] == {"clock": 0.25, "cube": 0.25, "trail": 0.5}


def test_doctor_names_the_device_and_finds_damage(mcidesk, tmp_path, home):
    report, refusal = mcidesk("doctor", "--device", "cpu")
    assert refusal is None
    assert "passes its known-answer self-test on CPU" in report
    assert not home.exists()
    (inkiness_bundle(tmp_path / "mine").path / "model.onnx").write_bytes(b"")
    assert "damaged" in mcidesk("doctor", "--model", "mine")[1]


@pytest.mark.skipif(sys.platform != "linux", reason="only Linux leaves these libraries to the user")
def test_a_missing_system_library_is_named_by_its_package(mcidesk, monkeypatch):
    monkeypatch.setenv("QT_QPA_PLATFORM", "xcb")
    monkeypatch.setattr(display, "_loads", lambda library: "cursor" not in library)
    assert mcidesk()[1].endswith("apt install libxcb-cursor0")


def test_a_whole_sheet_gives_what_its_drawings_give_and_any_doubt_gives_nothing(mcidesk, tmp_path):
    inks = {task: read_drawing(sample_file(task)) for task in TASKS}
    rng = np.random.default_rng(0)
    page = forms.form(inks, rng)
    (tmp_path / "one.pdf").write_bytes(printing.as_pdf([page[::-1, ::-1]]))
    (tmp_path / "no cube.pdf").write_bytes(
        printing.as_pdf([forms.form({"clock": inks["clock"]}, rng)])
    )
    apart = [f"--{task}={sample_file(task)}" for task in TASKS]
    whole, clean = (
        json.loads(mcidesk("screen", *a, "--json")[0]) for a in (["--page=one.pdf"], apart)
    )
    assert whole["missing"] == []
    assert whole["probability"] == pytest.approx(clean["probability"], abs=0.05)
    assert "more than one page" in mcidesk("screen", "--page=one.pdf", "--page=one.pdf")[1]
    assert "no copy was found" in mcidesk("screen", "--page=no cube.pdf")[1]


def test_blank_sheets_are_printed_drawn_on_and_screened(mcidesk, tmp_path):
    assert mcidesk("sheets", "--pdf=s.pdf", "--language=es", "--paper=letter", "--test=clock") == (
        "",
        None,
    )
    assert "no test called “house”" in mcidesk("sheets", "--pdf=t.pdf", "--test=house")[1]
    pages = [printing.printed((tmp_path / "s.pdf").read_bytes(), n, "Letter") for n in range(2)]
    clock = printing.fitted(read_drawing(sample_file("clock")), (50, 70), 110)
    (tmp_path / "blank.pdf").write_bytes(printing.as_pdf(pages))
    (tmp_path / "drawn.pdf").write_bytes(
        printing.as_pdf([pages[0], printing.drawn_on(pages[1], clock)])
    )
    assert "the page is blank" in mcidesk("screen", "--page=blank.pdf")[1]
    output, refusal = mcidesk("screen", "--page=drawn.pdf", "--json", "--pdf=report.pdf")
    assert (refusal, list(json.loads(output)["readings"])) == (None, ["clock"])
    assert (tmp_path / "report.pdf").exists()


def test_sound_drawings_are_not_called_low_beside_a_poor_figure(mcidesk, tmp_path):
    files = [f"--{task}={sample_file(task, 'typical')}" for task in TASKS]
    assert mcidesk("screen", *files)[0].startswith("Low.")
    [figure] = paths.resource("samples", "impaired").glob("rocf.*")
    text, _ = mcidesk("screen", *files, f"--rocf={figure}", "--pdf=report.pdf", "--appendix")
    report = " ".join(page_texts((tmp_path / "report.pdf").read_bytes()))
    for shown in (text, report):
        assert "Outweighed" in shown and "Concerns: Visuospatial" in shown
        assert "scored normally" not in shown
    assert "Technical appendix" in report
