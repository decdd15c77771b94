"""The order of tests, their clocks, and what reaches the records."""

import threading
from datetime import timedelta

import numpy as np
import pytest

from mcidesk.errors import Refusal
from mcidesk.ink.strokes import Stroke
from mcidesk.records.refusals import DiskFull
from mcidesk.tasks.catalog import BATTERIES
from mcidesk.workflow.protocol import Protocol, next_wait_s
from mcidesk.workflow.sitting import Sitting
from tests.support.clinic_time import ClinicTime
from tests.support.visits import PAGE_MM, SCREEN, add_visit, make_drawing, make_patient

FIGURE = BATTERIES["Complex figure"]


@pytest.fixture
def time(store):
    return ClinicTime(store)


@pytest.fixture
def sit(store, time):
    def sit(battery=SCREEN, visit_id=None, **patient):
        if visit_id is None:
            person = make_patient(record_number=f"T-{store.patients.count()}", **patient)
            visit_id = add_visit(store, person, battery, drawn=()).id
        return Sitting(store, visit_id, monotonic_s=time.monotonic_s)

    return sit


def draw(sitting, x=10.0, samples=2, source="pen"):
    xy = np.full((samples, 2), x)
    sitting.add_stroke(Stroke(xy, np.full(samples, sitting.clock_ms())), source, source.title())


def give(sitting, *tasks):
    for task in tasks:
        sitting.begin(task, PAGE_MM)
        draw(sitting)
        sitting.finish()


def stored(store, sitting):
    assert sitting.outbox.flush()
    return store.visits.get(sitting.visit.id)


def test_practices_come_before_their_tests_unless_the_site_drops_them(store, sit):
    battery = ("clock", "trail_a", "trail_b")
    assert sit(battery).remaining() == [
        *("practice", "clock", "trail_a_practice", "trail_a", "trail_b_practice", "trail_b")
    ]
    store.settings.put(Protocol(pen_practice=False, trail_practice=False))
    assert sit(battery).remaining() == list(battery)


def test_a_skipped_practice_does_not_come_back(store, sit):
    first = sit(("clock", "trail_a", "cube"))
    first.skip("practice")
    give(first, "clock")
    first.not_testable("trail_a", "Cannot read numbers")
    assert first.remaining() == ["cube"]
    assert sit(visit_id=stored(store, first).id).remaining() == ["cube"]


def test_a_left_hander_gets_the_model_on_the_right(store, sit):
    sitting = sit(hand="left")
    give(sitting, "cube")
    lines = stored(store, sitting).attempt("cube").stimulus.lines_mm
    assert min(x for line in lines for x, _ in line) > PAGE_MM[0] / 2


def test_pauses_are_recorded_and_do_not_use_up_the_time_limit(store, sit, time):
    sitting = sit(("trail_a",))
    sitting.begin("trail_a", PAGE_MM)
    time.passes(100)
    sitting.pause()
    time.passes(500)
    assert sitting.drawing_s() == 100 and not sitting.out_of_time()
    sitting.resume()
    time.passes(49)
    assert not sitting.out_of_time()
    time.passes(1)
    assert sitting.out_of_time()
    attempt = stored(store, sitting).attempt("trail_a")
    assert (attempt.pauses_ms, attempt.time_limit_s) == (((100_000, 600_000),), 150)


def test_a_site_can_lift_a_time_limit(store, sit, time):
    store.settings.put(Protocol(time_limits_s={"trail_a": 0}))
    sitting = sit(("trail_a",))
    sitting.begin("trail_a", PAGE_MM)
    time.passes(10_000)
    assert not sitting.out_of_time()


@pytest.mark.parametrize(("paused", "since_ms"), [(False, 20_000), (True, 25_000)])
def test_a_restart_resumes_with_the_ink_and_counts_the_gap_as_a_pause(
    store, sit, time, paused, since_ms
):
    before = sit()
    before.begin("clock", PAGE_MM)
    time.passes(20)
    draw(before, 1)
    time.passes(5)
    if paused:
        before.pause()
    visit_id = stored(store, before).id
    time.passes(275)
    time.reboot()
    after = sit(visit_id=visit_id)
    assert after.remaining()[0] == "clock" and not after.running
    assert after.drawing_s() == since_ms / 1000
    after.resume()
    time.passes(1)
    draw(after, 2)
    after.finish()
    attempt = stored(store, after).attempt("clock")
    assert [stroke.t_ms[0] for stroke in attempt.ink.strokes] == [20_000, 301_000]
    assert attempt.pauses_ms == ((since_ms, 300_000),)


def test_the_strokes_clock_never_runs_backwards_when_the_wall_clock_does(store, sit, time):
    before = sit()
    before.begin("clock", PAGE_MM)
    time.passes(20)
    draw(before)
    time.now -= timedelta(hours=1)
    assert sit(visit_id=stored(store, before).id).clock_ms() == 20_000


def test_the_recall_timer_outlasts_another_visit_and_a_restart(store, sit, time):
    first = sit(FIGURE)
    give(first, "practice", "rocf_copy")
    time.passes(12)
    give(first, "rocf_immediate")
    visit_id = stored(store, first).id
    time.passes(600)
    other = sit(FIGURE)
    give(other, "rocf_copy")
    stored(store, other)
    time.reboot()
    assert next_wait_s(store.visits.get(visit_id), Protocol(), store.now()) == 1800 - 612
    again = sit(visit_id=visit_id)
    assert again.wait_s("rocf_delayed") == 1800 - 612
    time.passes(1500)
    assert again.wait_s("rocf_delayed") == 0
    give(again, "rocf_delayed")
    recalls = [stored(store, again).attempt(task) for task in FIGURE[1:]]
    assert [(a.delay_s, a.planned_delay_s, a.stimulus) for a in recalls] == [
        (12, 0, None),
        (2112, 1800, None),
    ]


def test_tests_that_are_due_go_ahead_of_a_recall_that_is_not(store, sit):
    store.settings.put(Protocol(pen_practice=False, delays_s={"rocf_immediate": 180}))
    sitting = sit((*FIGURE, "clock"))
    give(sitting, "rocf_copy")
    assert sitting.remaining() == ["clock", "rocf_immediate", "rocf_delayed"]


def test_a_recall_cannot_come_before_its_copy(sit):
    with pytest.raises(Refusal, match="copy has to come"):
        sit(FIGURE).begin("rocf_delayed", PAGE_MM)


def test_no_delay_is_made_up_for_a_copy_drawn_on_paper(store, sit):
    visit_id = sit(FIGURE).visit.id
    store.attempts.import_drawing(visit_id, "rocf_copy", make_drawing("rocf_copy"))
    sitting = sit(visit_id=visit_id)
    give(sitting, "rocf_delayed")
    assert stored(store, sitting).attempt("rocf_delayed").delay_s is None


def test_a_repeated_attempt_is_kept_with_its_reason(store, sit):
    sitting = sit()
    sitting.begin("clock", PAGE_MM)
    draw(sitting, 1)
    with pytest.raises(Refusal, match="reason"):
        sitting.repeat("clock", " ")
    sitting.repeat("clock", "Dropped the pen")
    give(sitting, "clock")
    attempts = stored(store, sitting).attempts
    assert [(a.status, a.reason, a.ink.points_mm[0, 0]) for a in attempts] == [
        ("repeated", "Dropped the pen", 1),
        ("finished", "", 10),
    ]


def test_not_testable_closes_the_tests_open_practice_and_takes_a_note(store, sit):
    sitting = sit(("trail_b",))
    sitting.begin("trail_b_practice", PAGE_MM)
    sitting.not_testable("trail_b", "Does not know the alphabet")
    sitting.set_note("trail_b", "Tried twice")
    visit = stored(store, sitting)
    assert sitting.remaining() == [] and "trail_b" not in visit.drawings()
    assert visit.attempt("trail_b").note == "Tried twice"
    assert store.visits.sign(visit.id).signature


def test_a_stray_click_does_not_make_it_a_mouse_drawing(store, sit):
    sitting = sit()
    sitting.begin("clock", PAGE_MM)
    draw(sitting, source="mouse")
    assert stored(store, sitting).attempt("clock").ink.source == "mouse"
    draw(sitting, samples=50)
    draw(sitting, source="mouse")
    ink = stored(store, sitting).attempt("clock").ink
    assert (ink.source, ink.device) == ("pen", "Pen")


def test_a_slow_disk_does_not_hold_up_the_pen_or_change_the_order(store, sit, monkeypatch):
    sitting, disk_ready, add = sit(), threading.Event(), store.attempts.add_stroke
    monkeypatch.setattr(
        store.attempts, "add_stroke", lambda *a, **k: disk_ready.wait(30) and add(*a, **k)
    )
    sitting.begin("clock", PAGE_MM)
    for x in range(20):
        draw(sitting, x)
    assert sitting.outbox.unsaved >= 20
    disk_ready.set()
    strokes = stored(store, sitting).attempt("clock").ink.strokes
    assert [stroke.xy_mm[0, 0] for stroke in strokes] == list(range(20))


@pytest.mark.parametrize("fault", [DiskFull("the disk is full"), ValueError("Testa Placeholder")])
def test_failed_saves_wait_and_then_arrive_with_their_true_times(
    store, sit, time, monkeypatch, fault
):
    def fail(*_, **__):
        raise fault

    sitting = sit(FIGURE)
    with monkeypatch.context() as patch:
        patch.setattr(store.attempts, "begin", fail)
        give(sitting, "rocf_copy")
        ended = store.now()
        assert not sitting.outbox.flush()
        assert sitting.outbox.problem and "Testa" not in sitting.outbox.problem
    time.passes(300)
    attempt = stored(store, sitting).attempt("rocf_copy")
    assert (attempt.finished_at, len(attempt.ink.strokes)) == (ended, 1)
    assert not sitting.outbox.problem


def test_a_signed_visit_takes_no_more_tests(store, sit):
    with pytest.raises(Refusal, match="signed"):
        sit(visit_id=add_visit(store, signed=True).id)
