"""The order of tests, their clocks, and what reaches the records."""

import threading

import numpy as np
import pytest

from mcidesk.errors import Refusal
from mcidesk.ink.strokes import Stroke
from mcidesk.records.refusals import DiskFull
from mcidesk.tasks.catalog import BATTERIES
from mcidesk.workflow.protocol import Protocol
from mcidesk.workflow.recorder import Device, Recorder, Sample
from tests.support.clinic_time import ClinicTime
from tests.support.visits import PAGE_MM, SCREEN, add_visit, make_drawing, make_patient

FIGURE = BATTERIES["Complex figure"]


@pytest.fixture
def time(store, monkeypatch):
    return ClinicTime(store, monkeypatch)


@pytest.fixture
def sit(store, door, time):
    def sit(battery=SCREEN, visit_id=None, **patient):
        if visit_id is None:
            person = make_patient(record_number=f"T-{store.patients.count()}", **patient)
            visit_id = add_visit(store, person, battery, drawn=()).id
        return door.sittings.open(visit_id)

    return sit


def draw(sitting, x=10.0, samples=2, source="pen"):
    xy = np.full((samples, 2), x)
    device = Device(1, source.title(), source)
    sitting.add_stroke(Stroke(xy, np.full(samples, sitting.clock_ms())), device)


class Pen:
    """Draws on a sitting as its page does, ticks included."""

    DEVICE = Device(1, "Pen", "pen", has_pressure=True)

    def __init__(self, sitting):
        self.sitting, self.recorder, self.sent = sitting, Recorder(self), []

    def goes_on(self, pressure=0.5):
        sample = Sample(len(self.sent) / 10, 5, self.sitting.clock_ms(), 0, pressure)
        self.sent.append(sample)
        if self.recorder.drawing:
            self.recorder.move(self.DEVICE, sample, touching=True)
        else:
            self.recorder.press(self.DEVICE, sample)
        self.tick()

    def tick(self):
        self.sitting.tick(self.recorder)

    def sampled(self, sample, first):
        pass

    def finished(self, stroke, device):
        self.sitting.add_stroke(stroke, device)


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
    first.not_testable("trail_a", "other", "Cannot read numbers")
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
    assert stored(store, sitting).attempt("trail_a").time_limit_s == 0
    imported = store.attempts.import_drawing(sitting.visit.id, "trail_a", make_drawing("trail_a"))
    assert imported.time_limit_s is None


def test_a_line_is_on_disk_while_it_is_drawn_and_comes_back_as_one_stroke(store, sit, time):
    sitting = sit(("trail_a",))
    sitting.begin("trail_a", PAGE_MM)
    pen = Pen(sitting)
    for number in range(1, 41):
        time.passes(0.1)
        # The first parts are saved before the pen has shown that it senses pressure.
        pen.goes_on(pressure=0.5 if number > 12 else 0)
        strokes = stored(store, sitting).attempt("trail_a").ink.strokes
        assert len(strokes) <= 1 and number - sum(len(s.xy_mm) for s in strokes) <= 6
    pen.recorder.end()
    draw(sitting)
    line, dot = stored(store, sitting).attempt("trail_a").ink.strokes
    kept = np.column_stack([line.xy_mm, line.t_ms, line.event_ms, line.pressure])
    assert kept.tolist() == [list(sample[:5]) for sample in pen.sent]
    assert len(dot.xy_mm) == 2


def test_sleep_in_a_trail_pauses_it_and_is_not_counted(store, sit, time):
    sitting = sit(("trail_a",))
    sitting.begin("trail_a", PAGE_MM)
    pen = Pen(sitting)
    time.passes(20, pen.tick)
    time.passes(900)
    pen.tick()
    assert not sitting.running and not sitting.out_of_time()
    sitting.resume()
    time.passes(15, pen.tick)
    sitting.finish()
    attempt = stored(store, sitting).attempt("trail_a")
    assert (attempt.drawing_s, attempt.time_events) == (35, ("suspended",))


@pytest.mark.parametrize(
    ("hours", "events"), [(0, ()), (-1, ("clock_changed",)), (3, ("clock_changed",))]
)
def test_setting_the_clock_changes_neither_a_trails_time_nor_a_recalls_delay(
    store, sit, time, hours, events
):
    sitting = sit((*FIGURE, "trail_a"))
    give(sitting, "rocf_copy")
    sitting.begin("trail_a", PAGE_MM)
    pen = Pen(sitting)
    time.passes(20, pen.tick)
    time.clock_is_set(hours=hours)
    time.passes(20, pen.tick)
    sitting.finish()
    again = sit(visit_id=stored(store, sitting).id)
    assert again.wait_s("rocf_delayed") == 1760
    time.passes(1760)
    give(again, "rocf_delayed")
    trail, recall = map(stored(store, again).attempt, ("trail_a", "rocf_delayed"))
    assert (trail.drawing_s, trail.time_events) == (40, events)
    assert (recall.delay_s, recall.time_events) == (1800, events)


def test_no_delay_is_made_up_after_a_restart_with_the_clock_set_back(store, sit, time):
    before = sit(FIGURE)
    give(before, "rocf_copy")
    visit_id = stored(store, before).id
    time.passes(600)
    time.reboot()
    time.clock_is_set(hours=-1)
    after = sit(visit_id=visit_id)
    give(after, "rocf_delayed")
    recall = stored(store, after).attempt("rocf_delayed")
    assert (recall.delay_s, recall.time_events) == (None, ("clock_changed",))


@pytest.mark.parametrize(("after_s", "late"), [(60, False), (2400, False), (2401, True)])
def test_a_recall_is_late_past_a_third_of_its_delay(sit, time, after_s, late):
    sitting = sit(FIGURE)
    give(sitting, "rocf_copy")
    time.passes(after_s)
    assert sitting.is_late("rocf_delayed") == late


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
    assert attempt.time_events == (() if paused else ("interrupted",))


def test_the_strokes_clock_never_runs_backwards_when_the_wall_clock_does(store, sit, time):
    before = sit()
    before.begin("clock", PAGE_MM)
    time.passes(20)
    draw(before)
    time.clock_is_set(hours=-1)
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
    again = sit(visit_id=visit_id)
    assert again.wait_s("rocf_delayed") == 1800 - 612
    time.passes(1500)
    assert again.wait_s("rocf_delayed") == 0
    give(again, "rocf_delayed")
    recalls = [stored(store, again).attempt(task) for task in FIGURE[1:]]
    assert [(a.delay_s, a.planned_delay_s, a.time_events) for a in recalls] == [
        (12, 0, ()),
        (2112, 1800, ("restarted",)),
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
    sitting.not_testable("trail_b", "other", "Does not know the alphabet")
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
