import io
from concurrent.futures import ThreadPoolExecutor
from datetime import date, timedelta

import pypdfium2
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from PIL import Image

from mcidesk.errors import Refusal
from mcidesk.ink.strokes import Ink
from mcidesk.records.models import Clinic, Conclusion, OutsideScore, Patient, Signature, Visit
from mcidesk.reports.conclusion import STEPS
from mcidesk.reports.pdf.document import render_report
from mcidesk.scoring import wording
from mcidesk.scoring.results import Assessment, Finding
from mcidesk.tasks.catalog import TASKS
from mcidesk.tasks.faults import checklist
from tests.support.pdf import page_pictures, page_texts
from tests.support.visits import (
    CARD,
    FULL,
    MORNING,
    PAGE_MM,
    make_attempt,
    make_patient,
    make_score,
    make_visit,
)


@pytest.fixture(scope="module")
def full():
    return make_visit(FULL, probability=0.62, impairment=0.5, moca_total=23)


@pytest.fixture(scope="module")
def brief():
    return make_visit()


def changed(value, **changes):
    return value.model_copy(update=changes)


def before(visit, days):
    return changed(visit, id=visit.id + days, started_at=MORNING - timedelta(days=days))


def with_text(visit, text, name):
    """The same text wherever a person can type."""
    return changed(
        visit,
        patient=changed(visit.patient, name=name, record_number=name),
        examiner=name,
        note=text,
        version=2,
        amendment_reason=text,
        signature=Signature(by=name, at=MORNING),
        attempts=(
            changed(visit.attempts[0], status="repeated", reason=text, note=text),
            *(changed(attempt, note=text) for attempt in visit.attempts[:-1]),
            changed(visit.attempts[-1], status="not_testable", reason=text),
        ),
        scores={task: make_score(task, author=name, reason=text) for task in visit.scores},
        assessment=changed(visit.assessment, declined={"cube": f"{name}.png: blank"}),
    )


def assert_within_margins(pdf):
    for picture in page_pictures(pdf):
        inked = picture.min(axis=2) < 250
        assert not (inked[:, :42].any() or inked[:, -42:].any())
        assert not (inked[:14].any() or inked[-22:].any())


@pytest.mark.parametrize("paper", ["A4", "Letter"])
def test_the_worst_full_battery_takes_the_referrer_three_pages_without_jargon(full, paper):
    def gravest(task):
        codes = [
            code for code, kind in checklist(TASKS[task].kind).items() if kind.weight != "note"
        ]
        return make_score(task, faults=codes[:4], points=dict.fromkeys(make_score(task).points, 0))

    conclusion = Conclusion(impression="marked", impression_words="word " * 40, steps=tuple(STEPS))
    visit = changed(
        full,
        scores={task: gravest(task) for task in FULL},
        conclusion=conclusion,
        note="A note of some length. " * 30,
        patient=make_patient(confounds=("tremor",), language="es"),
    )
    earlier = [before(full, 365 * n) for n in range(1, 6)]
    pdf = render_report(visit, clinic=Clinic(paper=paper), earlier=earlier)
    pages = page_texts(pdf)
    text = " ".join(pages)
    assert len(pages) == 3 and "Language of testing Spanish" in pages[0]
    assert pages[0].index("Marked impairment likely") < pages[0].index("Elevated")
    for words in ("Clock: weight 33%", "Orange ink raised", "worse than 5 / 5", "Drawings"):
        assert words in text
    assert not any(word in text for word in ("log-odds", "interval", "AUC", "Brier", "ensitivity"))
    assert_within_margins(pdf)


def test_the_letter_is_one_page_of_large_type_that_teaches_no_test(full):
    conclusion = Conclusion(impression="mild", impression_words="Amnestic", steps=tuple(STEPS))
    pdf = render_report(changed(full, conclusion=conclusion), kind="letter")
    [text], page = page_texts(pdf), pypdfium2.PdfDocument(pdf)[0]
    assert "mild difficulty" in text and "Language of testing: English" in text
    for word in ("lock", "ube", "rail", "figure", "MoCA", "%", " / ", "Amnestic"):
        assert word not in text
    assert len(list(page.get_objects([pypdfium2.raw.FPDF_PAGEOBJ_PATH]))) == 1  # the rule
    letters = page.get_textpage()
    _, bottom, _, top = letters.get_charbox(letters.get_text_range().index("We advise"))
    assert top - bottom > 10
    with pytest.raises(Refusal, match="de-identified"):
        render_report(full, kind="letter", deidentified=True)


def test_the_letter_is_in_the_patients_language_and_the_report_in_the_examiners(brief):
    visit = changed(brief, patient=make_patient(language="th"))
    assert "2569" in page_texts(render_report(visit, kind="letter"))[0]
    assert "9 Mar 2026" in page_texts(render_report(visit))[0]


@pytest.mark.parametrize(("paper", "size"), [("A4", (595, 842)), ("Letter", (612, 792))])
def test_a_full_battery_with_its_appendix(full, paper, size):
    pdf = render_report(full, clinic=Clinic(name="Example Clinic", paper=paper), kind="technical")
    first, *later = pages = page_texts(pdf)
    screening = full.assessment.screening
    for words in (
        "Example Clinic",
        "9 Mar 2026, 09:30",
        wording.sentence(screening),
        wording.estimate(screening, plain=True),
        "Shulman 5 / 5 (5 is best)",
        "Trails B – A: 0 s",
        "Delayed retention: 100%",
        "MoCA, given separately 23 / 30",
        "Signed by Dr Test",
        wording.DISCLAIMER,
    ):
        assert words in first
    for number, text in enumerate(pages, start=1):
        for words in ("Testa Placeholder", "T-0001", "17 May 1948"):
            assert words in text
        assert f"Page {number} of {len(pages)}" in text
    rest = " ".join(later)
    for words in (
        "Clock 33% Lowered –0.4",
        wording.OVERLAY_LEGENDS["signed"],
        wording.OVERLAY_LEGENDS["attention"],
        "Parts found",
        "Mean pressure",
        "Delayed recall, after 30 min 20 s",
        "18. Square with diagonal 2 2 2 2 2 2",
        "Total, out of 36 36 30 36 24 36 18",
        CARD.population,
        "AUC 0.75",
    ):
        assert words in rest
    assert pypdfium2.PdfDocument(pdf)[0].get_size() == pytest.approx(size, abs=0.5)
    assert len(pdf) < 1_000_000
    assert_within_margins(pdf)


def test_ink_is_vector_and_the_logo_is_page_ones_only_picture(brief):
    logo = io.BytesIO()
    Image.new("RGBA", (3000, 1000), (255, 0, 0, 255)).save(logo, "PNG")
    pdf = render_report(brief, clinic=Clinic(logo_png=logo.getvalue()))
    page = pypdfium2.PdfDocument(pdf)[0]
    (picture,) = page.get_objects([pypdfium2.raw.FPDF_PAGEOBJ_IMAGE])
    left, bottom, right, top = picture.get_bounds()
    assert (right - left) / (top - bottom) == pytest.approx(3, rel=0.02)
    assert max(picture.get_px_size()) < 600


def test_drawings_from_files_with_no_patient_scores_or_signature(brief):
    attempts = tuple(changed(a, imported=True, stimulus=None) for a in brief.attempts)
    visit = changed(
        brief, patient=Patient(), attempts=attempts, scores={}, signature=None, examiner=""
    )
    pages = page_texts(render_report(visit))
    assert "Imported, not drawn in the app" in pages[0]
    assert all("Name not recorded" in text and "Not signed" in text for text in pages)
    assert not any(word in " ".join(pages) for word in ("None", "Born", "mm/s"))


def test_a_visit_with_nothing_in_it_is_one_page():
    visit = Visit(id=1, patient=Patient(), started_at=MORNING, battery=FULL)
    (text,) = page_texts(render_report(visit))
    assert "No screening estimate" in text
    assert "Not given" in text


def test_an_untestable_test_is_never_a_zero_and_a_blank_page_is_shown(brief):
    attempts = (
        make_attempt("clock", status="not_testable", reason="Arm in plaster"),
        make_attempt("cube", ink=Ink((), PAGE_MM)),
    )
    assessment = Assessment(declined={"cube": "the page is blank"})
    first = page_texts(render_report(changed(brief, attempts=attempts, assessment=assessment)))[0]
    assert "Could not be tested: Clock (Arm in plaster)" in first
    assert "Cube (the page is blank)" in first
    assert "/ 3" not in first


@pytest.mark.parametrize("task", ["clock", "rocf_copy"])
def test_a_sites_own_model_is_shown_with_its_overlay_and_card(full, task):
    heat = changed(full.assessment.screening.overlays["clock"][1], kind="heat")
    card = changed(CARD, name="Our own")
    finding = Finding(
        label="Distance", value=0.3, text="0.30 away", overlay=heat, model=card, device="CPU"
    )
    visit = changed(full, assessment=changed(full.assessment, findings={task: (finding,)}))
    assert "0.30 away" in " ".join(page_texts(render_report(visit)))
    text = " ".join(page_texts(render_report(visit, kind="technical")))
    for words in ("0.30 away", wording.OVERLAY_LEGENDS["heat"], "Our own Version 1"):
        assert words in text


def test_change_since_earlier_visits(brief):
    old = before(brief, 365)
    screening = changed(old.assessment.screening, probability=0.1, model=changed(CARD, version="0"))
    old = changed(old, assessment=Assessment(screening=screening))
    later = before(brief, -30)
    text = " ".join(page_texts(render_report(brief, earlier=[later, brief, old], kind="technical")))
    assert "9 Mar 2025 This visit" in text and "estimate (lower is better) 10% 20%" in text
    assert "model differed" in text and "20%, not comparable with 10% (9 Mar 2025)" in text
    assert "Apr 2026" not in text


def test_many_earlier_visits_keep_the_baseline_and_fit(brief):
    pdf = render_report(
        brief, earlier=[before(brief, 365 * n) for n in range(1, 13)], kind="technical"
    )
    assert "Mar 2014" in " ".join(page_texts(pdf))
    assert_within_margins(pdf)


def test_very_long_text_is_printed_whole_and_leaves_page_one_whole(brief):
    words = [f"word{number}" for number in range(1500)]
    visit = with_text(brief, " ".join(words) + " " + "x" * 400, "Wolfeschlegelstein" * 12)
    pdf = render_report(visit, clinic=Clinic(name="Long name " * 40, paper="Letter"))
    first, *later = page_texts(pdf)
    assert "Signed by" in first and "in full overleaf" in first
    assert set(words) <= set(" ".join(later).split())
    assert_within_margins(pdf)


def test_markup_stays_text(brief):
    markup = '<img src="logo.png"/> <b>a & b</b> &amp; (\\) {x} </para'
    assert markup in page_texts(render_report(with_text(brief, markup, "<i>Ann")))[0]


@settings(max_examples=12)
@given(text=st.text(max_size=60), name=st.text(max_size=20))
def test_any_text_can_be_printed(brief, text, name):
    visit = changed(brief, note=text, patient=make_patient(name=name), attempts=())
    assert "Signed by" in page_texts(render_report(visit))[0]


@pytest.mark.parametrize("kind", ["referrer", "technical"])
def test_the_deidentified_variant(brief, kind):
    visit = with_text(brief, "Lives in Secretville", "Secretname")
    typed = Conclusion(impression_words="Secretname is well", steps_words="See Dr Secret")
    score = OutsideScore(test="mmse", total=29, maximum=30, version="Secret", day=MORNING.date())
    visit = changed(visit, conclusion=typed, outside_scores=(score,))
    visit = changed(visit, patient=changed(visit.patient, birth_date=date(1931, 5, 17)))
    options = {"clinic": Clinic(name="Secret Clinic"), "earlier": [before(visit, 365)]}
    assert "Secretville" in page_texts(render_report(visit, **options))[0]
    pdf = render_report(visit, **options, deidentified=True, kind=kind)
    text = " ".join(page_texts(pdf) + list(pypdfium2.PdfDocument(pdf).get_metadata_dict().values()))
    for secret in ("Secret", "1931", "May", "Mar ", "2025", "2026", "09:30", "Age 94"):
        assert secret not in text
    assert str(date.today().year) not in text
    for kept in ("Age over 89", "12 mo earlier", wording.sentence(visit.assessment.screening)):
        assert kept in text


def test_the_files_properties_never_name_the_patient(brief):
    assert "Testa" not in str(pypdfium2.PdfDocument(render_report(brief)).get_metadata_dict())


def test_reports_can_be_made_on_several_threads(brief):
    names = ["Анна", "Ελένη", "สมศรี"]
    visits = [changed(brief, patient=make_patient(name=name)) for name in names]
    with ThreadPoolExecutor() as pool:
        pdfs = list(pool.map(render_report, visits))
    assert all(name in page_texts(pdf)[0] for name, pdf in zip(names, pdfs, strict=True))


def test_a_visit_on_paper_has_a_day_but_no_time_of_day(brief):
    on_paper = changed(brief, attempts=tuple(changed(a, imported=True) for a in brief.attempts))
    text = page_texts(render_report(on_paper))[0]
    assert "9 Mar 2026" in text and "09:30" not in text
