"""Giving a visit's tests. The state here runs ahead of the records, which an outbox updates."""

from collections import Counter
from collections.abc import Callable
from dataclasses import replace
from functools import partial
from typing import Any

from mcidesk.errors import Refusal
from mcidesk.ink.strokes import Ink, Point, Source, Stroke
from mcidesk.language import tr
from mcidesk.records import transitions
from mcidesk.records.models import Attempt, Cause, Setting, TimeEvent
from mcidesk.records.store import Store
from mcidesk.tasks.catalog import TASKS
from mcidesk.tasks.spec import Drawing
from mcidesk.tasks.trail.forms import ALTERNATES, in_form
from mcidesk.tasks.words import LEARNING, RECALL, Answer, WordTrial, points
from mcidesk.workflow import clocks, protocol, word_recall
from mcidesk.workflow.clocks import Elapsed, Moment
from mcidesk.workflow.outbox import Outbox
from mcidesk.workflow.protocol import Protocol
from mcidesk.workflow.recorder import Device, Recorder

TICK_MS = 100
_UNSAVED_ID = 0
_FINISHING_TIMES = ("finished_at", "finished_uptime", "finished_ms")
_SAVE_LINE_MS = 500
_STOOD_STILL_MS = 5000
"""With no tick for this long, the computer slept or hung, and the patient could not draw."""


class Sitting:
    """At most one attempt is open. One found open in the records starts out paused."""

    def __init__(
        self, store: Store, visit_id: int, saved: Callable[[], object] = lambda: None
    ) -> None:
        self.visit = store.visits.get(visit_id)
        if self.visit.signature:
            raise Refusal(tr("This visit is signed. Amend it to give another test."))
        self.protocol = store.settings.get(Protocol)
        self.outbox = Outbox(saved)
        self._store = store
        self._ids = {a.task: a.id for a in self.visit.attempts if a.status != "repeated"}
        """By task. Only saves use them, because only a save learns a new attempt's id."""
        self._earlier = list(word_recall.earlier_attempts(store, self.visit))
        self.held = False
        """Whether the open page is on show with its clock yet to start."""
        self._skipped: set[str] = set()
        self._samples: Counter[tuple[Source, str]] = Counter()
        self._origin_s = 0.0
        self._paused_at_ms: float | None = None
        self._ticked: tuple[float, Moment] | None = None
        """The running attempt's last tick, by the strokes' clock and by the computer's."""
        self._line_saved = 0
        """How many samples of the stroke in progress."""
        self._line_saved_at_ms = 0.0
        if attempt := self.open:
            self._recover(attempt)

    @property
    def open(self) -> Attempt | None:
        return next((a for a in self.visit.attempts if a.status == "drawing"), None)

    @property
    def running(self) -> bool:
        return self.open is not None and self._paused_at_ms is None

    def steps(self) -> list[str]:
        return [t for t in protocol.steps(self.visit, self.protocol) if t not in self._skipped]

    def remaining(self) -> list[str]:
        """The open attempt's test first, then the others by when they are due."""
        if not self.visit.remaining() and not self.open:
            return []
        untried = [task for task in self.steps() if self.visit.attempt(task) is None]
        return ([self.open.task] if self.open else []) + sorted(untried, key=self.wait_s)

    def wait_s(self, task: str) -> float:
        return protocol.wait_s(self.visit, task, self.protocol, self._now())

    def since_copy(self, task: str) -> Elapsed:
        return protocol.since_copy(self.visit, task, self._now())

    def is_late(self, task: str) -> bool:
        """Whether a recall that was begun now would be listed as late."""
        since_s, planned_s = self.since_copy(task).s or 0, self.protocol.delay_s(task)
        return since_s > planned_s and not TASKS[task].is_on_time(since_s, planned_s)

    def clock_ms(self) -> float:
        """The strokes' clock: since the open attempt's page was first shown, pauses included."""
        return (clocks.uptime_s() - self._origin_s) * 1000

    def drawing_s(self) -> float:
        """How long the patient has had the open page, pauses left out."""
        if self.held:
            return 0.0
        pauses_ms = self._attempt().pauses_ms
        until_ms = self.clock_ms() if self._paused_at_ms is None else self._paused_at_ms
        return (until_ms - sum(end - start for start, end in pauses_ms)) / 1000

    def out_of_time(self) -> bool:
        limit_s = self.open.time_limit_s if self.open else None
        return self.running and 0 < (limit_s or 0) <= self.drawing_s()

    def tick(self, pen: Recorder) -> None:
        """Call every `TICK_MS`. It saves the line in progress, and watches the clocks."""
        self._watch_clocks()
        if self.held or not self.running:
            return
        now_ms = self.clock_ms()
        self._ticked = now_ms, self._now()
        if now_ms - self._line_saved_at_ms >= _SAVE_LINE_MS and (
            part := pen.so_far(self._line_saved)
        ):
            self._save_part(*part)
            self._line_saved_at_ms = now_ms

    def usual_form(self, task: str) -> str:
        """The one that this patient had last, so that visits compare; or by setting, the next."""
        spec, attempts = TASKS[task], (*self._earlier, *self.visit.attempts)
        had = [spec.form_of(a.stimulus) for a in attempts if a.task == task and a.stimulus]
        if had and spec.time_limit_s and self.protocol.rotate_trails:
            turns = ["", *ALTERNATES, ""]
            return turns[turns.index(had[-1]) + 1]
        return had[-1] if had else ""

    def begin(
        self,
        task_id: str,
        page_mm: Point,
        *,
        calibrated: bool = False,
        form: str = "",
        hold: bool = False,
    ) -> None:
        """With `hold`, a page that the protocol times from go waits for `go`."""
        if self.open:
            raise Refusal(tr("Finish or repeat the attempt in hand first."))
        transitions.require_untried(self.visit, task_id)
        task = TASKS[task_id]
        if task.recall_of in self.visit.remaining():
            raise Refusal(tr("The copy has to come before its recall."))
        left_handed = self.visit.patient.hand == "left"
        stimulus = task.stimulus(page_mm, left_handed) if task.stimulus else None
        if stimulus and form:
            stimulus = in_form(stimulus, form, page_mm)
        page = Drawing(Ink((), page_mm, calibrated=calibrated), stimulus)
        delay = self.since_copy(task_id)
        details: dict[str, Any] = {
            "started_at": self._store.now(),
            "delay_s": delay.s,
            "time_events": delay.events,
            "planned_delay_s": self.protocol.delay_s(task_id) if task.recall_of else None,
            "time_limit_s": self.protocol.time_limit_s(task_id),
            "words": None if task.drawn else self._words_for(task_id),
        }
        self._add(task=task_id, status="drawing", ink=page.ink, stimulus=stimulus, **details)
        self._samples.clear()
        self.held = hold and self._is_held(task_id)
        self._origin_s, self._paused_at_ms = clocks.uptime_s(), None
        self._ticked, self._line_saved, self._line_saved_at_ms = None, 0, 0.0

        def save() -> None:
            begun = self._store.attempts.begin(self.visit.id, task_id, page, **details)
            self._ids[task_id] = begun.id

        self.outbox.put(save)

    def page_appeared(self) -> None:
        """A window can take a second to fill the screen, which is not the patient's time."""
        attempt = self.open
        if attempt and self.running and not (attempt.ink.strokes or attempt.pauses_ms):
            self._origin_s, self._ticked = clocks.uptime_s(), None

    def go(self) -> None:
        """Start the clock of a page that was held."""
        if self.held:
            self.held, self._paused_at_ms = False, None
            self._origin_s, self._ticked = clocks.uptime_s(), None

    def answer(self, place: int, answer: Answer) -> None:
        attempt = self._attempt()
        assert attempt.words
        trial = self._change(attempt, words=attempt.words.answered(place, answer)).words
        self._save(attempt.task, self._store.attempts.update, words=trial)

    def add_stroke(self, stroke: Stroke, device: Device) -> None:
        """The whole of it, however much was saved while it was drawn."""
        if len(stroke.xy_mm) > self._line_saved:
            self._save_part(stroke.after(self._line_saved), device)
        self._line_saved, attempt = 0, self._attempt()
        self._change(attempt, ink=replace(attempt.ink, strokes=(*attempt.ink.strokes, stroke)))

    def doubt_scale(self) -> None:
        """The open page is no longer shown at a measured, true size."""
        attempt = self._attempt()
        if attempt.ink.calibrated:
            self._change(attempt, ink=replace(attempt.ink, calibrated=False))
            self._save(attempt.task, self._store.attempts.update, calibrated=False)

    def pause(self) -> None:
        self._watch_clocks()
        if self.held:
            self._paused_at_ms = 0.0
        elif self.running:
            self._pause_at(self.clock_ms())

    def resume(self) -> None:
        if self.held:
            self._paused_at_ms = None
        elif (since_ms := self._paused_at_ms) is not None:
            earlier = [
                pause for pause in self._attempt().pauses_ms if pause != (since_ms, since_ms)
            ]
            self._set_pauses(*earlier, (since_ms, self.clock_ms()))
            self._paused_at_ms = None

    def finish(self) -> Attempt:
        if (trial := self._attempt().words) and not trial.complete:
            raise Refusal(tr("Tick an answer for each word."))
        self._watch_clocks()
        self.go()
        self.resume()
        now, attempt = self._now(), self._attempt()
        ended = transitions.finished(attempt, now.wall, now.uptime, self.clock_ms())
        times = {name: getattr(ended, name) for name in _FINISHING_TIMES}
        counts = points(self._learnt(), trial) if trial and attempt.task == RECALL.id else {}

        def save() -> None:
            with self._store.together():
                self._store.attempts.finish(self._ids[attempt.task], **times)
                if counts:
                    word_recall.keep_score(self._store, self.visit.id, counts)

        self.outbox.put(save)
        return self._replace(attempt, ended)

    def skip(self, practice: str) -> None:
        if self.open and self.open.task == practice:
            self.finish()
        else:
            self._skipped.add(practice)

    def repeat(self, task: str, reason: str) -> None:
        """Set a test's attempt aside, so that the test is due again."""
        attempt, self.held = transitions.attempt_to_repeat(self.visit, task), False
        self._replace(attempt, transitions.repeated(attempt, self._store.now(), reason))
        self.outbox.put(partial(self._store.attempts.repeat, self.visit.id, task, reason))

    def not_testable(self, task: str, cause: Cause, reason: str = "") -> None:
        """Words that could not be learnt cannot be recalled."""
        if task == LEARNING.id and not self.visit.attempt(RECALL.id):
            self.not_testable(RECALL.id, cause, reason)
        now, self.held = self._store.now(), False
        attempt = self.visit.attempt(task) or self._add(
            task=task, status="drawing", ink=transitions.NO_PAGE.ink, started_at=now
        )
        self._replace(attempt, transitions.not_testable(attempt, now, cause, reason))
        if (practice := TASKS[task].practice) and self.open and self.open.task == practice:
            self.finish()

        def save() -> None:
            marked = self._store.attempts.not_testable(self.visit.id, task, reason, cause=cause)
            self._ids[task] = marked.id

        self.outbox.put(save)

    def set_note(self, task: str, note: str) -> None:
        if (attempt := self.visit.attempt(task)) and note != attempt.note:
            self._change(attempt, note=note)
            self._save(task, self._store.attempts.update, note=note)

    def add_to_visit_note(self, line: str) -> None:
        note = f"{self.visit.note}\n{line}".strip()
        self.visit = self.visit.model_copy(update={"note": note})
        self.outbox.put(partial(self._store.visits.edit, self.visit.id, note=note))

    def keep_setting(self, value: Setting) -> None:
        """One that is changed in mid-sitting, when the disk must not hold up the pen."""
        self.outbox.put(partial(self._store.settings.put, value))

    def _words_for(self, task: str) -> WordTrial:
        if task == RECALL.id:
            return self._learnt().afresh()
        heard = [*self._earlier, *self.visit.attempts]
        return word_recall.freshest(self.visit.patient.language, heard)

    def _learnt(self) -> WordTrial:
        learning = self.visit.attempt(LEARNING.id)
        if not (learning and learning.words and learning.status == "finished"):
            raise Refusal(tr("The words have to be learnt before they are recalled."))
        return learning.words

    def _is_held(self, task: str) -> bool:
        return bool(self.protocol.point_before_go and TASKS[task].time_limit_s)

    def _now(self) -> Moment:
        return clocks.moment(self._store.now())

    def _watch_clocks(self) -> None:
        ticked, self._ticked = self._ticked, None
        if ticked is None or not self.running:
            return
        at_ms, moment = ticked
        for event in clocks.elapsed(moment, self._now()).events:
            self._record(event)
        if self.clock_ms() - at_ms > _STOOD_STILL_MS:
            self._record("suspended")
            self._pause_at(at_ms)

    def _record(self, event: TimeEvent) -> None:
        attempt = self._attempt()
        if event not in attempt.time_events:
            events = self._change(attempt, time_events=(*attempt.time_events, event)).time_events
            self._save(attempt.task, self._store.attempts.update, time_events=events)

    def _pause_at(self, at_ms: float) -> None:
        self._paused_at_ms = at_ms
        # Saved now, with no length, so that a restart knows when the drawing stopped.
        self._set_pauses(*self._attempt().pauses_ms, (at_ms, at_ms))

    def _save_part(self, part: Stroke, by: Device) -> None:
        attempt, add = self._attempt(), self._store.attempts.add_stroke
        self._save(attempt.task, add, stroke=part, continues=self._line_saved > 0)
        self._line_saved += len(part.xy_mm)
        # The device on record is the one that drew most, so that a stray click changes nothing.
        self._samples[by.source, by.name] += len(part.xy_mm)
        [((source, device), _)] = self._samples.most_common(1)
        if (source, device) != (attempt.ink.source, attempt.ink.device):
            self._change(attempt, ink=replace(attempt.ink, source=source, device=device))
            self._save(attempt.task, self._store.attempts.update, source=source, device=device)

    def _recover(self, attempt: Attempt) -> None:
        """Count all the time since the last known moment as a pause."""
        known_ms = [end for _, end in attempt.pauses_ms]
        known_ms += [float(s.t_ms[-1]) for s in attempt.ink.strokes if s.t_ms is not None]
        self._paused_at_ms = max(known_ms, default=0.0)
        self.held = self._is_held(attempt.task) and not known_ms
        if (
            not self.held
            and not attempt.words
            and not any(start == end for start, end in attempt.pauses_ms[-1:])
        ):
            self._record("interrupted")  # not paused but cut off, at a moment that is unknown
        by_wall_s = self._store.now().timestamp() - attempt.started_at.timestamp()
        self._origin_s = clocks.uptime_s() - max(by_wall_s, self._paused_at_ms / 1000)
        self._samples[attempt.ink.source, attempt.ink.device] = len(attempt.ink.points_mm)

    def _attempt(self) -> Attempt:
        if self.open is None:
            raise Refusal(tr("No test is under way."))
        return self.open

    def _set_pauses(self, *pauses_ms: tuple[float, float]) -> None:
        attempt = self._change(self._attempt(), pauses_ms=pauses_ms)
        self._save(attempt.task, self._store.attempts.update, pauses_ms=pauses_ms)

    def _save(self, task: str, action: Callable[..., object], **details: object) -> None:
        self.outbox.put(lambda: action(self._ids[task], **details))

    def _add(self, **details: Any) -> Attempt:
        added = Attempt(id=_UNSAVED_ID, **details)
        self.visit = self.visit.model_copy(update={"attempts": (*self.visit.attempts, added)})
        return added

    def _change(self, attempt: Attempt, **changes: object) -> Attempt:
        return self._replace(attempt, attempt.model_copy(update=changes))

    def _replace(self, attempt: Attempt, changed: Attempt) -> Attempt:
        attempts = tuple(changed if other is attempt else other for other in self.visit.attempts)
        self.visit = self.visit.model_copy(update={"attempts": attempts})
        return changed
