from dataclasses import replace
from datetime import date, timedelta
from typing import get_args

import pytest

from mcidesk.findings.change import compare
from mcidesk.findings.derive import derive
from mcidesk.findings.values import Findings
from mcidesk.ink.strokes import Ink
from mcidesk.records.models import TimeEvent
from mcidesk.reports import summary, trends
from mcidesk.scoring.results import Assessment
from mcidesk.tasks.reading import Reading
from tests.support.visits import (
    FULL,
    MORNING,
    PAGE_MM,
    make_attempt,
    make_patient,
    make_score,
    make_visit,
)


@pytest.fixture(scope="module")
def visit():
    """Without strokes, which only the pen's measures need."""
    whole = make_visit(FULL)
    bare = (a.model_copy(update={"ink": replace(a.ink, strokes=())}) for a in whole.attempts)
    return whole.model_copy(update={"attempts": tuple(bare)})


def scored(visit, **points):
    scores = {task: make_score(task, points=given) for task, given in points.items()}
    return visit.model_copy(update={"scores": scores})


def with_attempt(visit, task, **changes):
    attempts = [a.model_copy(update=changes) if a.task == task else a for a in visit.attempts]
    return visit.model_copy(update={"attempts": tuple(attempts)})


def finding(visit, task):
    return derive(visit).tests[task]


def limits(visit, **how):
    return summary.limit_texts(derive(visit).findings.limits, **how)


def derived(visit, task):
    return list(summary.derived_texts(finding(visit, task)).values())


def sheet(points):
    return {f"e{number}": points for number in range(1, 19)}


def test_a_partly_scored_test_has_no_total(visit):
    partly = scored(visit, clock={"contour": 1, "shulman": 3})
    assert finding(partly, "clock").score.total is None
    assert (
        summary.score_text(finding(partly, "clock")) == "Partly scored, Shulman 3 / 5 (5 is best)"
    )


def test_an_untestable_test_has_no_total_even_if_once_scored(visit):
    assert finding(with_attempt(visit, "cube", status="not_testable"), "cube").score.total is None


@pytest.mark.parametrize(("born", "age"), [(date(1950, 3, 9), 76), (date(1950, 3, 10), 75)])
def test_age_on_the_day_of_the_visit(visit, born, age):
    assert (
        derive(
            visit.model_copy(update={"patient": make_patient(birth_date=born)})
        ).findings.age_years
        == age
    )


def test_retention_never_mixes_the_clinicians_total_with_the_models(visit):
    both = scored(visit, rocf_copy=sheet(2), rocf_delayed=sheet(0.5))
    assert derived(both, "rocf_delayed") == ["25%"]
    one = scored(visit, rocf_copy=sheet(2))
    assert derived(one, "rocf_delayed") == ["60% (model)"]
    nothing = scored(visit, rocf_copy=sheet(0), rocf_delayed=sheet(0))
    assert derived(nothing, "rocf_delayed") == []


def test_trail_contrasts_are_withheld_at_a_time_limit(visit):
    timed = scored(visit, trail_a={"time_s": 40}, trail_b={"time_s": 100})
    assert derived(timed, "trail_b") == ["60 s", "2.5"]
    limited = with_attempt(timed, "trail_b", time_limit_s=100)
    assert derived(limited, "trail_b") == ["Withheld: a time limit was reached"] * 2
    assert summary.score_text(finding(limited, "trail_b")) == "100 s (time limit)"


def test_limits_on_validity(visit):
    assert limits(visit) == []
    visit = visit.model_copy(update={"patient": make_patient(education_years=3)})
    visit = with_attempt(visit, "cube", status="not_testable", reason="Ann refused")
    visit = with_attempt(visit, "clock", ink=Ink((), PAGE_MM, "mouse"))
    visit = with_attempt(visit, "rocf_delayed", delay_s=3600)
    assert limits(visit) == [
        "Drawing may be affected by little schooling.",
        "Could not be tested: Cube (Ann refused).",
        "Drawn with a mouse, not a pen: Clock.",
        "Complex figure delayed recall came 60 min after the copy, not 30 min.",
    ]
    assert "Ann" not in str(limits(visit, free_text=False))


@pytest.mark.parametrize(
    ("limit_s", "time_s", "text"),
    [(0, 320, "320 s"), (None, 320, "320 s"), (None, 300, "300 s (time limit)")],
    ids=["no limit", "on paper, let run", "on paper, cut off"],
)
def test_trails_b_is_held_only_to_the_limit_that_it_had(visit, limit_s, time_s, text):
    timed = scored(visit, trail_a={"time_s": 40}, trail_b={"time_s": time_s})
    timed = with_attempt(timed, "trail_b", time_limit_s=limit_s)
    assert summary.score_text(finding(timed, "trail_b")) == text
    assert (derived(timed, "trail_b")[0] == "280 s") == (time_s == 320)


@pytest.mark.parametrize("event", get_args(TimeEvent))
def test_whatever_befell_the_timing_is_a_limit(visit, event):
    [limit] = limits(with_attempt(visit, "trail_a", time_events=(event,)))
    assert limit.endswith(": Trail A.")


def test_a_recall_far_better_than_its_copy_is_in_doubt(visit):
    mixed_up = scored(visit, rocf_copy=sheet(1), rocf_delayed=sheet(2))
    assert derived(mixed_up, "rocf_delayed") == ["200%, in doubt"]
    [doubt] = summary.limit_texts(derive(mixed_up).findings.doubts)
    assert doubt.startswith("Delayed retention is 200%") and "mixed up" in doubt


def test_only_the_elements_that_were_drawn_are_marked_and_never_by_a_line(visit):
    one_rectangle = scored(visit, rocf_delayed=sheet(0) | {"e2": 2})
    [mark] = finding(one_rectangle, "rocf_delayed").marks
    assert (mark.label, len(mark.points_mm)) == ("2", 1)


def test_findings_come_back_from_storage_unchanged(visit):
    findings = derive(make_visit(FULL), earlier=[derive(visit)], previous=derive(visit)).findings
    assert Findings.model_validate_json(findings.model_dump_json()) == findings


def test_the_models_totals_and_the_clinicians_never_share_a_series(visit):
    change = compare([derive(visit), derive(scored(visit, cube={"cube": 0}))])
    series = {(one.of, one.task): one for one in change.series}
    cube = series["total", "cube"]
    assert [trends.value_text(cube, value) for value in cube.values] == ["1 / 1", "0 / 1"]
    assert series["total", "rocf_copy"].values == (36, None)
    assert series["model_total", "rocf_copy"].values == (30, 30)


def test_a_change_of_device_is_named(visit):
    assert compare([derive(visit)] * 2).unlike == ()
    moused = with_attempt(visit, "cube", ink=Ink((), PAGE_MM, "mouse"))
    (sentence,) = trends.unlike_texts(compare([derive(visit), derive(moused)]))
    assert "device differed" in sentence


@pytest.mark.parametrize(
    ("lasted_s", "paused_s", "points", "text"),
    [
        (300.1, 0, {"errors": 0}, "Stopped at the 300 s limit, 0 errors"),
        (300.1, 0, {}, "Stopped at the 300 s limit"),
        (400, 200, {"errors": 0}, "No time recorded, 0 errors"),
        (300.1, 0, {"errors": 0, "time_s": 280}, "280 s, 0 errors"),
    ],
)
def test_a_trail_without_a_time_does_not_read_as_a_clean_run(lasted_s, paused_s, points, text):
    attempt = make_attempt(
        "trail_b",
        time_limit_s=300,
        finished_at=MORNING + timedelta(seconds=lasted_s),
        pauses_ms=((0, 1000 * paused_s),),
    )
    scores = {"trail_b": make_score("trail_b", points=points)}
    visit = make_visit(("trail_b",), attempts=(attempt,), scores=scores)
    assert summary.score_text(finding(visit, "trail_b")) == text
    stopped = "Stopped at the time limit: Trail B." in limits(visit)
    assert stopped == text.startswith("Stopped")


@pytest.mark.parametrize(
    ("first", "second", "repeated"), [(True, True, False), (True, False, True), (False, True, True)]
)
def test_importing_a_page_again_is_not_a_second_try_by_the_patient(first, second, repeated):
    attempts = (
        make_attempt("cube", 1, status="repeated", imported=first),
        make_attempt("cube", 2, imported=second),
    )
    listed = limits(make_visit(("cube",), attempts=attempts))
    assert any("practice may have helped" in limit for limit in listed) == repeated


@pytest.mark.parametrize(
    ("task", "imported", "turned_deg"),
    [("clock", True, 270), ("clock", False, 0), ("cube", True, 0)],
)
def test_only_a_scan_that_has_a_top_is_turned_and_only_by_quarters(
    visit, task, imported, turned_deg
):
    assessment = Assessment(readings={task: Reading(turned_deg=-80)})
    read = with_attempt(visit, task, imported=imported).model_copy(
        update={"assessment": assessment}
    )
    assert finding(read, task).turned_deg == turned_deg
