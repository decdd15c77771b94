"""Visits: starting, reading, scoring, signing and amending them."""

import math
from collections.abc import Sequence
from datetime import datetime
from typing import TypedDict, Unpack

from mcidesk.errors import Refusal
from mcidesk.language import tr
from mcidesk.records.audit import Audit
from mcidesk.records.database import Database
from mcidesk.records.models import (
    ClinicianScore,
    Conclusion,
    OutsideScore,
    Sealed,
    Signature,
    Visit,
    VisitSummary,
)
from mcidesk.records.patients import Patients
from mcidesk.records.versions import Versions
from mcidesk.scoring.results import Assessment
from mcidesk.tasks.catalog import TASKS

_TO_SIGN = """FROM versions CROSS JOIN visits ON id = visit_id
    WHERE NOT signed AND (NOT under_way OR version > 1)"""
_DISPUTED = """SELECT 1 FROM flagged WHERE flag = 'disputed'
    AND key IN ('visit/' || ?, 'patient/' || ?)"""


class VisitChanges(TypedDict, total=False):
    started_at: datetime
    battery: tuple[str, ...]
    moca_total: int | None
    outside_scores: tuple[OutsideScore, ...]
    conclusion: Conclusion
    note: str


class Visits:
    """Every method that changes a visit raises `Signed` if its newest version is signed."""

    def __init__(
        self, database: Database, audit: Audit, versions: Versions, patients: Patients
    ) -> None:
        self._db = database
        self._audit = audit
        self._versions = versions
        self._patients = patients

    def start(
        self,
        patient_id: int,
        battery: Sequence[str],
        *,
        examiner: str = "",
        started_at: datetime | None = None,
    ) -> Visit:
        """`started_at` is for a test that was given on paper in the past."""
        self._db.require_room()
        now = self._db.clock()
        with self._db.transaction():
            patient = self._patients.home(patient_id)
            visit_id = self._db.insert(
                "INSERT INTO visits (patient_id, filed_uid, started_s) VALUES (?, ?, 0)",
                (patient.id, patient.uid),
            )
            visit = Visit(
                id=visit_id,
                patient=patient,
                started_at=_with_zone(started_at or now),
                examiner=examiner,
                battery=tuple(battery),
            )
            self._versions.write(visit, "visit_started")
            self._db.rows(
                "UPDATE patients SET active_s = ? WHERE id = ?", (now.timestamp(), patient.id)
            )
        return visit

    def get(self, visit_id: int, version: int | None = None, *, strokes: bool = True) -> Visit:
        """The newest version, or any from 1 to the newest."""
        return self._versions.whole(visit_id, version, strokes)

    def by_uid(self, uid: str) -> Visit | None:
        """The newest version, without its strokes."""
        rows = self._db.rows("SELECT id FROM visits WHERE uid = ?", (uid,))
        return self.get(rows[0][0], strokes=False) if rows else None

    def view(self, visit_id: int, version: int | None = None) -> Visit:
        """`get`, for showing to someone: it is audited."""
        visit = self.get(visit_id, version)
        self._audit.record_view("visit_opened", visit.patient.id, visit_id, version=visit.version)
        return visit

    def ids(self, patient_id: int | None = None) -> list[int]:
        """A patient's visits, or everyone's, oldest first."""
        test, values = ("1", ()) if patient_id is None else ("patient_id = ?", (patient_id,))
        rows = self._db.rows(f"SELECT id FROM visits WHERE {test} ORDER BY started_s, id", values)
        return [visit_id for (visit_id,) in rows]

    def summaries(self, patient_id: int) -> list[VisitSummary]:
        """Oldest first, without reading any ink."""
        with self._db.held():
            return [self._versions.summary(visit_id) for visit_id in self.ids(patient_id)]

    def history(self, patient_id: int) -> list[Visit]:
        """Oldest first, whole."""
        return [self.get(visit_id) for visit_id in self.ids(patient_id)]

    def earlier(self, visit: Visit) -> list[Visit]:
        """The same patient's visits before this one, oldest first, whole."""
        ids = self.ids(visit.patient.id)
        return [self.get(visit_id) for visit_id in ids[: ids.index(visit.id)]]

    def under_way(self, *, limit: int = 50) -> list[Visit]:
        """Unsigned visits with a test still to give, such as a recall; newest first.

        They come without strokes or assessment, and cost the same however large the store is.
        """
        with self._db.held():
            rows = self._db.rows(
                "SELECT id FROM visits WHERE under_way ORDER BY started_s DESC LIMIT ?", (limit,)
            )
            return [self._versions.outline(visit_id) for (visit_id,) in rows]

    def to_sign(self, *, limit: int) -> list[Visit]:
        """Unsigned visits with no test left to give, as `under_way` gives them."""
        with self._db.held():
            rows = self._db.rows(f"SELECT id {_TO_SIGN} ORDER BY started_s DESC LIMIT ?", (limit,))
            return [self._versions.outline(visit_id) for (visit_id,) in rows]

    def count_to_sign(self) -> int:
        return self._db.rows(f"SELECT count(*) {_TO_SIGN}")[0][0]

    def edit(self, visit_id: int, **changes: Unpack[VisitChanges]) -> None:
        if "started_at" in changes:
            changes["started_at"] = _with_zone(changes["started_at"])
        if "outside_scores" in changes:
            mocas = (
                round(score.total) for score in changes["outside_scores"] if score.test == "moca"
            )
            changes["moca_total"] = next(mocas, None)
        if changes.get("moca_total") not in (None, *range(31)):
            raise Refusal(tr("A MoCA total is a whole number from 0 to 30."))
        with self._db.transaction():
            visit = self._versions.unsigned(visit_id)
            if changes.get("moca_total", visit.moca_total) != visit.moca_total:
                others = tuple(score for score in visit.outside_scores if score.test != "moca")
                changes.setdefault("outside_scores", others)
            if changed := [
                name for name, value in changes.items() if value != getattr(visit, name)
            ]:
                edited = Visit.model_validate(dict(visit) | changes)
                self._versions.write(edited, "visit_changed", fields=changed)

    def score(self, visit_id: int, task: str, score: ClinicianScore) -> None:
        """Set the clinician's points for a test. The ones they replace stay in `scores_given`."""
        _check_points(task, score)
        with self._db.transaction():
            visit = self._versions.unsigned(visit_id)
            attempt = visit.attempt(task)
            if attempt and attempt.status == "not_testable":
                raise Refusal(tr("A test that could not be given has no score."))
            self._db.insert(
                "INSERT INTO scores (visit_id, task, details) VALUES (?, ?, ?)",
                (visit_id, task, score.model_dump_json()),
            )
            scored = visit.model_copy(update={"scores": visit.scores | {task: score}})
            self._versions.write(scored, "visit_scored", task=task)

    def scores_given(self, visit_id: int, task: str) -> list[ClinicianScore]:
        """Every score that a test has had, oldest first."""
        rows = self._db.rows(
            "SELECT details FROM scores WHERE visit_id = ? AND task = ? ORDER BY id",
            (visit_id, task),
        )
        return [ClinicianScore.model_validate_json(details) for (details,) in rows]

    def save_assessment(self, assessed: Visit, assessment: Assessment) -> bool:
        """Keep what the models said of `assessed.drawings()`.

        False, with nothing saved, if the visit's drawings changed while the models were running.
        """
        with self._db.transaction():
            visit = self._versions.unsigned(assessed.id)
            if _evidence(visit) != _evidence(assessed):
                return False
            self._versions.write_assessment(visit, assessment)
            self._audit.record("visit_assessed", visit.patient.id, visit.id)
        return True

    def sign(self, visit_id: int) -> Visit:
        """Freeze the newest version, with the patient's details and the models' results."""
        account = self._db.account
        with self._db.transaction():
            visit = self._versions.unsigned(visit_id)
            if any(attempt.status == "drawing" for attempt in visit.attempts):
                raise Refusal(tr("A test is still open. Finish it, or mark it as not testable."))
            if self._db.has_ledger and self._db.rows(_DISPUTED, (visit.uid, visit.patient.uid)):
                raise Refusal(
                    tr("Two tablets made different changes. Settle them first, under Patients.")
                )
            for task, score in visit.scores.items():  # the first release stored any points
                _check_points(task, score)
            signature = Signature(by=account.name, at=self._db.clock(), account_uid=account.uid)
            signed = visit.model_copy(update={"signature": signature})
            self._versions.write(signed, "visit_signed", version=visit.version)
            return self.get(visit_id)

    def seal(self, signed: Visit, sealed: Sealed) -> None:
        """Keep what was said of a version, once, in the transaction that signs it."""
        self._db.insert(
            "INSERT INTO seals VALUES (?, ?, ?, ?)",
            (signed.id, signed.version, sealed.findings_json, sealed.pdf),
        )

    def sealed(self, visit_id: int, version: int, *, with_pdf: bool = True) -> Sealed | None:
        rows = self._db.rows(
            "SELECT findings, iif(?, pdf, NULL) FROM seals WHERE visit_id = ? AND version = ?",
            (with_pdf, visit_id, version),
        )
        return Sealed(findings_json=rows[0][0], pdf=rows[0][1]) if rows else None

    def keep_pdf(self, visit_id: int, version: int, pdf: bytes) -> None:
        """For a version that was sealed without its report. One that has a report keeps it."""
        self._db.rows(
            "UPDATE seals SET pdf = ? WHERE visit_id = ? AND version = ? AND pdf IS NULL",
            (pdf, visit_id, version),
        )

    def amend(self, visit_id: int, reason: str) -> Visit:
        """Open the next version of a signed visit, as a copy of it."""
        if not reason.strip():
            raise Refusal(tr("An amendment needs a reason."))
        with self._db.transaction():
            visit = self._versions.outline(visit_id)
            if not visit.signature:
                raise Refusal(tr("This visit is not signed, so it can be changed as it is."))
            version = visit.version + 1
            amended = visit.model_copy(
                update={"version": version, "signature": None, "amendment_reason": reason.strip()}
            )
            self._versions.write(amended, "visit_amended", version=version)
            self._versions.copy_assessment(visit_id, visit.version)
            return self.get(visit_id)

    def delete(self, visit_id: int) -> None:
        """Overwrite a visit that was never signed, such as one begun for the wrong patient."""
        with self._db.held():
            with self._db.transaction():
                visit = self._versions.outline(visit_id, 1)
                if visit.signature:
                    raise Refusal(tr("A signed visit is deleted only with its patient."))
                self._audit.record("visit_deleted", visit.patient.id, visit_id)
                self._db.rows("DELETE FROM visits WHERE id = ?", (visit_id,))
            self._db.empty_log()


def _check_points(task: str, score: ClinicianScore) -> None:
    if task not in TASKS:
        raise Refusal(tr("There is no test called {task}.", task=task))
    title, rubric = tr(TASKS[task].title), {item.key: item for item in TASKS[task].rubric}
    for key, points in score.points.items():
        if (item := rubric.get(key)) is None:
            raise Refusal(tr("{title} has no item called {key}.", title=title, key=key))
        if not (points in item.choices if item.choices else 0 <= points < math.inf):
            allowed = ", ".join(f"{choice:g}" for choice in item.choices) or tr("0 or more")
            raise Refusal(
                tr(
                    "{title}: {points:g} is not on the scale of “{label}” ({allowed}).",
                    title=title,
                    points=points,
                    label=tr(item.label),
                    allowed=allowed,
                )
            )
    if why := TASKS[task].impossible(score.points):
        raise Refusal(why)


def _evidence(visit: Visit) -> tuple[set[int], tuple[str, ...]]:
    finished = {attempt.id for attempt in visit.attempts if attempt.status == "finished"}
    return finished, visit.not_grasped()


def _with_zone(moment: datetime) -> datetime:
    return moment if moment.tzinfo else moment.astimezone()
