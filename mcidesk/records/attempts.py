"""Attempts and their strokes. Ink is only ever added."""

import io
from collections.abc import Sequence
from dataclasses import replace
from datetime import datetime

import numpy as np
from numpy.typing import NDArray

from mcidesk.errors import Refusal
from mcidesk.ink.strokes import Source, Stroke
from mcidesk.language import later, tr
from mcidesk.records import samples, transitions
from mcidesk.records.database import Database
from mcidesk.records.models import Attempt, Cause, TimeEvent, Uptime, Visit, new_uid
from mcidesk.records.versions import Versions
from mcidesk.tasks.spec import Drawing
from mcidesk.tasks.words import WordTrial


class Attempts:
    """When the drawing that counts for a test changes, what was said of the old one is dropped:
    the visit's assessment, and the clinician's score for that test (see `Visits.scores_given`).
    """

    def __init__(self, database: Database, versions: Versions) -> None:
        self._db = database
        self._versions = versions

    def begin(
        self,
        visit_id: int,
        task: str,
        page: Drawing,
        *,
        started_at: datetime | None = None,
        delay_s: float | None = None,
        planned_delay_s: int | None = None,
        time_limit_s: int | None = None,
        time_events: tuple[TimeEvent, ...] = (),
        words: WordTrial | None = None,
    ) -> Attempt:
        """Open an attempt on a page: its size, device and stimulus, and any ink already on it."""
        with self._db.transaction():
            visit = self._versions.unsigned(visit_id)
            transitions.require_untried(visit, task)
            uid, sql = new_uid(), "INSERT INTO attempts (visit_id, uid) VALUES (?, ?)"
            attempt_id = self._db.insert(sql, (visit_id, uid))
            attempt = Attempt(
                id=attempt_id,
                uid=uid,
                task=task,
                status="drawing",
                ink=replace(page.ink, strokes=()),
                stimulus=page.stimulus,
                started_at=started_at or self._db.clock(),
                delay_s=delay_s,
                planned_delay_s=planned_delay_s,
                time_limit_s=time_limit_s,
                time_events=time_events,
                words=words,
            )
            begun = visit.model_copy(update={"attempts": (*visit.attempts, attempt)})
            self._versions.write(begun, None)
            for stroke in page.ink.strokes:
                self.add_stroke(attempt_id, stroke)
        return attempt.model_copy(update={"ink": page.ink})

    def add_stroke(self, attempt_id: int, stroke: Stroke, *, continues: bool = False) -> None:
        """The stroke is on disk when this returns. After a Refusal it is not: offer it again.

        With `continues`, it is the next part of the stroke that was added last.
        """
        with self._db.transaction():
            added = self._db.rows(
                """INSERT INTO strokes (attempt_id, samples)
                   SELECT id, ? FROM attempts WHERE id = ? AND takes_strokes RETURNING id""",
                (samples.pack(stroke, continues=continues), attempt_id),
            )
        if not added:
            raise Refusal(tr("This attempt has ended, and takes no more ink."))

    def update(
        self,
        attempt_id: int,
        *,
        source: Source | None = None,
        device: str | None = None,
        calibrated: bool | None = None,
        pauses_ms: Sequence[tuple[float, float]] | None = None,
        time_events: Sequence[TimeEvent] | None = None,
        note: str | None = None,
        words: WordTrial | None = None,
    ) -> None:
        """Change what is given, such as the device, once the first stroke has shown it."""
        with self._db.transaction():
            visit, attempt = self._find(attempt_id)
            ink = replace(
                attempt.ink,
                source=source or attempt.ink.source,
                device=device or attempt.ink.device,
                calibrated=attempt.ink.calibrated if calibrated is None else calibrated,
            )
            self._change(
                visit,
                attempt,
                None if note in (None, attempt.note) else "attempt_note_changed",
                ink=ink,
                pauses_ms=attempt.pauses_ms if pauses_ms is None else pauses_ms,
                time_events=attempt.time_events if time_events is None else time_events,
                note=attempt.note if note is None else note,
                words=words or attempt.words,
            )

    def finish(
        self,
        attempt_id: int,
        *,
        finished_at: datetime | None = None,
        finished_uptime: Uptime | None = None,
        finished_ms: float | None = None,
    ) -> None:
        with self._db.transaction():
            visit, attempt = self._find(attempt_id)
            at = finished_at or self._db.clock()
            ended = transitions.finished(attempt, at, finished_uptime, finished_ms)
            self._end(visit, ended, "attempt_finished")

    def repeat(self, visit_id: int, task: str, reason: str) -> None:
        """Set a test's attempt aside, ink and all, so that another can begin."""
        with self._db.transaction():
            visit = self._versions.unsigned(visit_id)
            attempt = transitions.attempt_to_repeat(visit, task)
            ended = transitions.repeated(attempt, self._db.clock(), reason)
            self._end(visit, ended, "attempt_set_aside")

    def not_testable(
        self, visit_id: int, task: str, reason: str = "", *, cause: Cause = "other"
    ) -> Attempt:
        """Record that a test could not be given. Any ink so far is kept, and is not scored."""
        with self._db.transaction():
            attempt = self._versions.unsigned(visit_id).attempt(task)
            attempt = attempt or self.begin(visit_id, task, transitions.NO_PAGE)
            visit, attempt = self._find(attempt.id)
            ended = transitions.not_testable(attempt, self._db.clock(), cause, reason)
            self._end(visit, ended, "attempt_not_testable")
        return ended

    def import_drawing(
        self,
        visit_id: int,
        task: str,
        drawing: Drawing | None,
        picture: NDArray[np.uint8] | None = None,
        words: WordTrial | None = None,
    ) -> Attempt:
        """Add a drawing from a file, setting aside any attempt that the test has.

        The cleaned picture is taken as pixels, so that no metadata can come with it. With no
        drawing, the attempt is one that has scores alone.
        """
        png = None if picture is None else _png(picture)
        kind = {"imported": True, "scores_only": drawing is None}
        drawing = drawing or transitions.NO_PAGE
        with self._db.transaction():
            if self._versions.unsigned(visit_id).attempt(task):
                self.repeat(visit_id, task, later("Replaced by an imported drawing"))
            visit, attempt = self._find(self.begin(visit_id, task, drawing, words=words).id)
            self._db.rows("UPDATE attempts SET picture_png = ? WHERE id = ?", (png, attempt.id))
            if task not in visit.battery:
                visit = visit.model_copy(update={"battery": (*visit.battery, task)})
            attempt = attempt.model_copy(update=kind)
            self._end(visit, transitions.finished(attempt, self._db.clock()), "attempt_imported")
            return self._find(attempt.id)[1].model_copy(update={"ink": drawing.ink})

    def set_delay(self, visit_id: int, task: str, delay_s: float | None, planned_s: int) -> None:
        with self._db.transaction():
            visit = self._versions.unsigned(visit_id)
            if (attempt := visit.attempt(task)) is None or not attempt.imported:
                raise Refusal(tr("Only a recall on paper has its delay entered by hand."))
            self._change(
                visit, attempt, "delay_entered", delay_s=delay_s, planned_delay_s=planned_s
            )

    def picture_png(self, attempt_id: int) -> bytes | None:
        """The cleaned picture that an imported attempt was traced from."""
        rows = self._db.rows("SELECT picture_png FROM attempts WHERE id = ?", (attempt_id,))
        return rows[0][0] if rows else None

    def _find(self, attempt_id: int) -> tuple[Visit, Attempt]:
        rows = self._db.rows("SELECT visit_id FROM attempts WHERE id = ?", (attempt_id,))
        if not rows:
            raise Refusal(tr("That attempt is not in the records."))
        visit = self._versions.unsigned(rows[0][0])
        return visit, next(attempt for attempt in visit.attempts if attempt.id == attempt_id)

    def _end(self, visit: Visit, ended: Attempt, what: str) -> None:
        self._db.rows("UPDATE attempts SET takes_strokes = 0 WHERE id = ?", (ended.id,))
        before = visit.attempt(ended.task)
        if _is_evidence(ended) or (before and _is_evidence(before)):
            self._versions.write_assessment(visit, None)
        if ended.status != "finished":
            scores = {task: score for task, score in visit.scores.items() if task != ended.task}
            visit = visit.model_copy(update={"scores": scores})
        self._change(visit, ended, what)

    def _change(self, visit: Visit, attempt: Attempt, what: str | None, **changes: object) -> None:
        changed = Attempt.model_validate(dict(attempt) | changes)
        attempts = tuple(changed if other.id == attempt.id else other for other in visit.attempts)
        self._versions.write(
            visit.model_copy(update={"attempts": attempts}), what, task=attempt.task
        )


def _is_evidence(attempt: Attempt) -> bool:
    return attempt.status == "finished" or (
        attempt.status == "not_testable" and attempt.cause == "not_grasped"
    )


def _png(picture: NDArray[np.uint8]) -> bytes:
    from PIL import Image  # kept off the start-up path

    buffer = io.BytesIO()
    Image.fromarray(picture).save(buffer, "PNG")
    return buffer.getvalue()
