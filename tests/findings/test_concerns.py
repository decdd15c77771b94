import json
from datetime import timedelta

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from mcidesk.findings.base_rate import at_base_rate
from mcidesk.findings.derive import derive
from mcidesk.findings.rules import Rules
from mcidesk.findings.values import Findings
from mcidesk.ink.strokes import Ink
from mcidesk.records.models import Conclusion, OutsideScore
from mcidesk.reports import conclusion, summary, trends
from mcidesk.reports.fhir import fhir_bundle
from mcidesk.reports.note import clinical_note
from mcidesk.reports.pdf.document import render_case
from mcidesk.scoring.scorer import Scorer
from mcidesk.tasks.reading import Fault, Reading
from mcidesk.tasks.spec import Measured
from tests.support.pdf import page_texts
from tests.support.visits import FULL, MORNING, PAGE_MM, make_patient, make_score, make_visit


@pytest.fixture(scope="module")
def well():
    return make_visit(FULL, probability=0.06)


def changed(value, **changes):
    return value.model_copy(update=changes)


def scored(visit, **points):
    given = {task: make_score(task, points=each) for task, each in points.items()}
    return changed(visit, scores=visit.scores | given)


def figure(total):
    return {f"e{n}": 2 * (2 * n <= total) for n in range(1, 19)}


def moca(total, point=True):
    score = OutsideScore(test="moca", total=total, maximum=30, education_point=point)
    return {"outside_scores": (score,)}


def found(visit, **context):
    return derive(visit, measure=lambda *_: Measured(), **context)


def rules_of(visit, **context):
    return [(c.domain, c.rule) for c in found(visit, **context).concerns]


def outputs(case):
    pdfs = [render_case(case, kind=kind) for kind in ("referrer", "technical", "letter")]
    texts = [" ".join(page_texts(pdf)) for pdf in pdfs]
    return [
        *texts,
        clinical_note(case),
        fhir_bundle(case, b"", MORNING, "urn:x", match=True).decode(),
    ]


def test_a_well_person_has_no_concern_and_keeps_the_low_band(well):
    case = found(well)
    assert (case.concerns, case.findings.headline, summary.band_title(case)) == ((), "low", "Low")


@pytest.mark.parametrize(
    ("points", "concern"),
    [
        ({"word_recall": {"free": 2}}, ("memory", "total")),
        ({"word_recall": {"free": 3}}, None),
        ({"rocf_delayed": figure(2)}, ("memory", "total")),
        ({"rocf_delayed": figure(10)}, ("memory", "derived")),
        ({"rocf_delayed": figure(12)}, None),
        ({"cube": {"cube": 0}}, ("visuospatial", "total")),
        ({"trail": {"trail": 0}}, ("executive", "total")),
        ({"trail_b": {"time_s": 241}}, ("executive", "time")),
        ({"trail_b": {"time_s": 300}}, ("executive", "stopped")),
        ({"trail_a": {"time_s": 91}, "trail_b": {"time_s": 200}}, ("speed", "time")),
    ],
)
def test_the_default_rules(well, points, concern):
    assert rules_of(scored(well, **points)) == [concern] * bool(concern)


def test_a_site_moves_a_cut_off_or_switches_it_off(well):
    visit = scored(well, word_recall={"free": 3}, cube={"cube": 0})
    rules = Rules(cut_offs={"word_recall": 4, "cube": 0})
    assert rules_of(visit, rules=rules) == [("memory", "total")]


def test_a_fault_fails_a_drawing_unless_it_is_cleared_or_says_nothing(well):
    def read(code, visit=well):
        readings = {"clock": Reading(faults=(Fault(code=code),))}
        return changed(visit, assessment=changed(visit.assessment, readings=readings))

    [concern] = found(read("clock_no_hands")).concerns
    assert (concern.rule, concern.by_model) == ("fault", True)
    assert not rules_of(read("clock_no_hands"), rules=Rules(clear_faults=False))
    cleared = well.scores | {"clock": make_score("clock", cleared=("clock_no_hands",))}
    assert not rules_of(changed(read("clock_no_hands"), scores=cleared))
    lost = scored(well, clock={"contour": 1, "numbers": 0, "hands": 1})
    assert rules_of(lost) and not rules_of(read("clock_ticks_for_numerals", lost))


@pytest.mark.parametrize(("cause", "counts"), [("not_grasped", True), ("physical", False)])
def test_only_a_test_not_grasped_is_a_concern(well, cause, counts):
    failed = changed(well.attempt("trail_b"), status="not_testable", cause=cause)
    visit = changed(well, attempts=tuple(failed if a.id == failed.id else a for a in well.attempts))
    assert rules_of(visit) == [("executive", "not_grasped")] * counts


@pytest.mark.parametrize(
    ("total", "point", "years", "concern"),
    [(24, True, 8, True), (24, False, 8, False), (24, False, 16, True), (25, True, 8, False)],
)
def test_the_moca_is_judged_with_its_education_point(well, total, point, years, concern):
    visit = changed(well, patient=make_patient(education_years=years), **moca(total, point))
    assert bool(rules_of(visit)) == concern


def test_no_output_reassures_beside_a_concern(well):
    case = found(changed(scored(well, rocf_delayed=figure(2)), **moca(19)))
    assert conclusion.headline(case) == "Concerns: Memory, MoCA"
    assert case.findings.headline == "concern"
    referrer, technical, letter, note, fhir = texts = outputs(case)
    for text in texts:
        assert not any(
            w in text for w in ("normally", "Low ", "Low.", '"Low"', ': "low"', "no sign")
        )
    for text in (referrer, technical, note, fhir):
        assert "The model disagrees" in text and "Clock, Cube and Short trail" in text
    assert "19" not in letter and "concern-memory" in json.dumps(json.loads(fhir))


def test_a_clinician_and_the_model_may_disagree_either_way(well):
    assert found(changed(well, conclusion=Conclusion(impression="mild"))).outweighed
    raised = found(make_visit(probability=0.7))
    assert "The model disagrees" in " ".join(summary.warning_texts(raised))
    overruled = found(changed(well, conclusion=Conclusion(impression="none_found"), **moca(19)))
    assert "despite the concerns" in conclusion.headline(overruled)
    assert "no sign" not in page_texts(render_case(overruled, kind="letter"))[0]


def test_an_estimate_that_is_withheld_or_off_is_nowhere():
    first = make_visit(probability=0.85)
    withheld = changed(first, version=2, conclusion=Conclusion(withheld_because="Severe tremor"))
    context = {"earlier": [found(changed(first, id=2))], "previous": found(first)}
    cases = found(withheld, **context), found(first, rules=Rules(show_estimate=False), **context)
    for case in cases:
        assert case.screening is None and case.findings.headline == ""
        assert not any(w in text for text in outputs(case) for w in ("85%", "Elevated", "Weight"))
    assert "Withheld by the clinician: Severe tremor" in clinical_note(cases[0])
    assert "tremor" not in " ".join(page_texts(render_case(cases[0], deidentified=True)))


def test_the_base_rate_scales_the_odds(well):
    screening = changed(well.assessment.screening, probability=0.2, prevalence=0.2)
    assert at_base_rate(screening, 0.5).probability == pytest.approx(0.5)
    assert at_base_rate(screening, 0.5).band == "indeterminate"
    case = found(well, rules=Rules(base_rate=0.5))
    assert "Assumes that 50%" in clinical_note(case)
    assert Findings.model_validate_json(case.findings.model_dump_json()) == case.findings


@settings(max_examples=60, derandomize=True)
@given(chance=st.floats(0.001, 0.999), rate=st.floats(0.01, 0.95))
def test_at_any_base_rate_the_band_is_where_the_estimate_lies(well, chance, rate):
    def band(value, cuts):
        return ("low", "indeterminate", "elevated")[sum(value >= cut - 1e-12 for cut in cuts)]

    model = well.assessment.screening
    moved = at_base_rate(
        changed(model, probability=chance, band=band(chance, model.thresholds)), rate
    )
    assert moved.band == band(moved.probability, moved.thresholds)


@pytest.mark.parametrize(
    ("points", "words"),
    [
        ({"trail_a": {"time_s": 4}}, "Trail A took 4 s"),
        ({"trail_a": {"time_s": 80}}, "B is seldom much quicker"),
    ],
)
def test_impossible_times_are_queried(well, points, words):
    [text] = summary.limit_texts(found(scored(well, **points)).findings.doubts)
    assert words in text


def test_change_is_told_from_error_where_that_is_known(well):
    before = changed(well, id=2, started_at=MORNING - timedelta(days=365), **moca(28))
    unscored = {task: score for task, score in well.scores.items() if "rocf" not in task}
    figures = well.assessment.rocf
    totals = {"rocf_copy": 28, "rocf_delayed": 6}
    lower = {t: changed(figures[t], total=n, interval=(n - 4, n + 4)) for t, n in totals.items()}
    now = changed(well, scores=unscored, assessment=changed(well.assessment, rocf=lower))
    now = changed(scored(now, word_recall={"free": 1}), **moca(27, point=False))
    texts = trends.change_texts(found(now, earlier=[found(before)]))
    when = "(9 Mar 2025)"
    assert {
        f"Word recall: 1 / 5, worse than 5 / 5 {when}. Its measurement error is not known.",
        "Complex figure copy, model's estimate: 28 / 36, "
        f"within measurement error of 30 / 36 {when}.",
        "Complex figure delayed recall, model's estimate: 6 / 36, "
        f"a decline from 18 / 36 {when}, beyond measurement error.",
        f"Clock: 3 / 3, the same as 3 / 3 {when}.",
        f"MoCA, given separately: 27 / 30, not comparable with 28 / 30 {when}.",
    } <= set(texts)
    assert not any("36 / 36" in text or "Screening estimate" in text for text in texts)


def test_a_recall_left_blank_is_a_memory_concern(well):
    blank = changed(well.attempt("rocf_delayed"), ink=Ink((), PAGE_MM))
    attempts = (well.attempt("rocf_copy"), blank)
    visit = changed(well, battery=("rocf_copy", "rocf_delayed"), attempts=attempts, scores={})
    visit = changed(visit, assessment=Scorer().assess(visit.drawings()))
    assert [domain for domain, _ in rules_of(visit)] == ["memory"]
