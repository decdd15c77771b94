"""Reading and writing the versions of a visit.

A version is the visit's JSON less its strokes, which never change and so are shared by all the
versions. An unsigned version shows the patient as they are now, a signed one as they were.
Either way, `patient.id` is of the record with which the visit is shown now.
"""

from collections import defaultdict
from dataclasses import replace

from mcidesk.errors import Refusal
from mcidesk.language import tr
from mcidesk.records import samples
from mcidesk.records.audit import Audit
from mcidesk.records.database import Database
from mcidesk.records.events import Detail
from mcidesk.records.models import Visit, VisitSummary
from mcidesk.records.refusals import Signed
from mcidesk.scoring.results import Assessment, Band


class Versions:
    def __init__(self, database: Database, audit: Audit) -> None:
        self._db = database
        self._audit = audit

    def outline(self, visit_id: int, version: int | None = None) -> Visit:
        """A version, the newest unless named, without its strokes and assessment."""
        return self._outline_and_band(visit_id, version)[0]

    def unsigned(self, visit_id: int) -> Visit:
        """The newest outline, for changing."""
        visit = self.outline(visit_id)
        if visit.signature:
            raise Signed(tr("This visit is signed. Amend it to make a change."))
        return visit

    def summary(self, visit_id: int) -> VisitSummary:
        visit, band = self._outline_and_band(visit_id, None)
        sealed = self._db.rows(
            "SELECT findings ->> 'headline' FROM seals WHERE visit_id = ? AND version = ?",
            (visit_id, visit.version),
        )
        return VisitSummary(
            id=visit.id,
            version=visit.version,
            started_at=visit.started_at,
            examiner=visit.examiner,
            battery=visit.battery,
            remaining=visit.remaining(),
            signed=visit.signature is not None,
            band=band,
            headline=(sealed[0][0] if sealed else visit.signature and band) or "",
            moved=visit.moved.reason if visit.moved else "",
        )

    def whole(self, visit_id: int, version: int | None, with_strokes: bool) -> Visit:
        with self._db.held():
            visit = self.outline(visit_id, version)
            [(assessment,)] = self._db.rows(
                "SELECT assessment FROM versions WHERE visit_id = ? AND version = ?",
                (visit_id, visit.version),
            )
            packed = self._db.rows(
                """SELECT attempt_id, samples FROM attempts JOIN strokes ON attempt_id = attempts.id
                   WHERE visit_id = ? AND ? ORDER BY attempts.id, strokes.id""",
                (visit_id, with_strokes),
            )
        strokes = defaultdict(list)
        for attempt_id, data in packed:
            strokes[attempt_id].append(data)
        attempts = tuple(
            a.model_copy(update={"ink": replace(a.ink, strokes=samples.unpack(strokes[a.id]))})
            for a in visit.attempts
        )
        assessed = Assessment.model_validate_json(assessment) if assessment else None
        return visit.model_copy(update={"attempts": attempts, "assessment": assessed})

    def write(self, visit: Visit, event: str | None, **about: Detail) -> None:
        """Save an outline, and audit it as `event`. Call it inside a transaction."""
        elsewhere = {"assessment"} if visit.signature else {"assessment", "patient"}
        details = visit.model_dump_json(exclude=elsewhere)
        self._db.insert(
            """INSERT INTO versions (visit_id, version, signed, details) VALUES (?1, ?2, ?3, ?4)
               ON CONFLICT DO UPDATE SET signed = ?3, details = ?4""",
            (visit.id, visit.version, visit.signature is not None, details),
        )
        self._db.rows(
            "UPDATE visits SET uid = ?, started_s = ?, under_way = ? WHERE id = ?",
            (
                visit.uid,
                visit.started_at.timestamp(),
                bool(visit.remaining() and not visit.signature),
                visit.id,
            ),
        )
        self.outline(visit.id)  # what could not be read back, such as a NaN, is not committed
        if event:
            self._audit.record(event, visit.patient.id, visit.id, **about)

    def write_assessment(self, visit: Visit, assessment: Assessment | None) -> None:
        band = assessment.screening.band if assessment and assessment.screening else None
        saved = assessment and assessment.model_dump_json()
        if saved:
            Assessment.model_validate_json(saved)  # as in `write`
        self._db.rows(
            "UPDATE versions SET assessment = ?, band = ? WHERE visit_id = ? AND version = ?",
            (saved, band, visit.id, visit.version),
        )

    def copy_assessment(self, visit_id: int, from_version: int) -> None:
        """To the next version, letter for letter, so that it keeps the form it was saved in."""
        self._db.rows(
            """UPDATE versions SET (assessment, band) =
                   (SELECT assessment, band FROM versions WHERE visit_id = ?1 AND version = ?2)
               WHERE visit_id = ?1 AND version = ?2 + 1""",
            (visit_id, from_version),
        )

    def _outline_and_band(self, visit_id: int, version: int | None) -> tuple[Visit, Band | None]:
        rows = self._db.rows(
            """SELECT json_set(json_insert(versions.details, '$.patient', json(patients.details)),
                               '$.patient.id', patient_id), band
               FROM versions JOIN visits ON visits.id = visit_id
                    JOIN patients ON patients.id = patient_id
               WHERE visit_id = ?1 AND version = coalesce(?2, version)
               ORDER BY version DESC LIMIT 1""",
            (visit_id, version),
        )
        if not rows:
            raise Refusal(tr("That visit is not in the records."))
        return Visit.model_validate_json(rows[0][0]), rows[0][1]
