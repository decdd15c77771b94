from mcidesk.findings.derive import derive
from mcidesk.reports.note import clinical_note
from mcidesk.scoring.wording import DISCLAIMER
from tests.support.visits import FULL, make_attempt, make_visit


def test_the_note_says_who_what_and_who_signed():
    note = clinical_note(
        derive(make_visit(FULL, probability=0.62, scores={}, note="<b>Anxious</b>"))
    )
    for words in (
        "Testa Placeholder, record T-0001, born 17 May 1948",
        "Screening band: Elevated.",
        "about 60%",
        "Model's total: 18 / 36",
        ", after 30 min 20 s",
        "Delayed retention: 60% (model)",
        "Note: <b>Anxious</b>",
        "Signed by Dr Test, 9 Mar 2026, 10:30.",
        DISCLAIMER,
    ):
        assert words in note


def test_a_draft_without_results_says_so():
    untested = make_attempt("cube", status="not_testable", reason="Too tired")
    note = clinical_note(
        derive(make_visit(("cube",), attempts=(untested,), assessment=None, signature=None))
    )
    assert "Cube: Could not be tested" in note and "Too tired" in note and "DRAFT" in note
    assert "band" not in note
