"""Whose visit is whose: merging two records of one person, and moving a misfiled visit.

A merge rewrites no visit. Each stays filed under the record that it was made for, and is shown with
that record's home: the one at the end of its merges. So a merge can always be undone.
"""

from mcidesk.errors import Refusal
from mcidesk.language import tr
from mcidesk.records.audit import Audit
from mcidesk.records.database import Database
from mcidesk.records.models import Move, Patient
from mcidesk.records.patients import Patients
from mcidesk.records.versions import Versions
from mcidesk.records.visits import Visits


class Filing:
    def __init__(
        self,
        database: Database,
        audit: Audit,
        versions: Versions,
        patients: Patients,
        visits: Visits,
    ) -> None:
        self._db, self._audit = database, audit
        self._versions, self._patients, self._visits = versions, patients, visits

    def merge(self, patient_id: int, into_id: int) -> None:
        """The second record's details are used from now on. Research consent takes both's."""
        with self._db.transaction():
            patient, into = self._patients.home(patient_id), self._patients.home(into_id)
            if patient.id == into.id:
                raise Refusal(tr("These are one record already."))
            self._db.rows(
                "UPDATE patients SET merged_into = iif(id = ?1, ?2, NULL) WHERE id IN (?1, ?3)",
                (patient.id, into.uid, into.id),
            )
            self.refile()
            self._audit.record("patient_merged", patient.id)
            self._audit.record("patient_took_in", into.id)
            if not patient.research_consent:
                self.withdraw_consent(into)

    def unmerge(self, patient_id: int) -> None:
        """The record is its own again, with the visits that were made for it."""
        with self._db.transaction():
            home = self._patients.home(patient_id)
            self._db.rows("UPDATE patients SET merged_into = NULL WHERE id = ?", (patient_id,))
            self.refile()
            for each in {home.id, patient_id}:
                self._audit.record("patient_unmerged", each)
            if not home.research_consent:  # it may have been withdrawn while they were one
                self.withdraw_consent(self._patients.get(patient_id))

    def withdraw_consent(self, patient: Patient) -> None:
        if patient.research_consent:
            self._patients.update(patient.model_copy(update={"research_consent": False}))

    def tell_apart(self, patient_id: int, other_id: int) -> None:
        """Two records that look alike are two people."""
        with self._db.transaction():
            self._db.rows(
                "UPDATE patients SET apart = json_insert(apart, '$[#]', ?) WHERE id = ?",
                (self._patients.get(other_id).uid, patient_id),
            )
            self._audit.record("patient_told_apart", patient_id)

    def look_alikes(self, *, limit: int) -> list[tuple[Patient, Patient]]:
        """Pairs that `Patients.duplicates` would name, and that nobody has told apart."""
        rows = self._db.rows(
            """WITH pairs AS (
                   SELECT a.id AS a_id, b.id AS b_id FROM patients a JOIN patients b
                   ON a.number_key = b.number_key AND a.id < b.id WHERE a.number_key != ''
                   UNION
                   SELECT a.id, b.id FROM patients a JOIN patients b
                   ON a.name_key = b.name_key AND a.id < b.id WHERE a.name_key != ''
                   AND coalesce(a.details ->> 'birth_date' = b.details ->> 'birth_date', 1))
               SELECT a_id, b_id FROM pairs
                   CROSS JOIN patients a ON a.id = a_id CROSS JOIN patients b ON b.id = b_id
               WHERE a.home_id IS NULL AND b.home_id IS NULL
                   AND NOT instr(a.apart, b.uid) AND NOT instr(b.apart, a.uid)
               ORDER BY b_id DESC LIMIT ?""",
            (limit,),
        )
        return [(self._patients.get(one), self._patients.get(other)) for one, other in rows]

    def move(self, visit_id: int, patient_id: int, reason: str) -> None:
        """A signed version names its patient, so its successor is opened, to be signed again."""
        if not (reason := reason.strip()):
            raise Refusal(tr("Please give a reason."))
        with self._db.transaction():
            visit, to = self._versions.outline(visit_id), self._patients.home(patient_id)
            if visit.patient.id == to.id:
                raise Refusal(tr("The visit is filed under that patient already."))
            if visit.signature:
                self._visits.amend(visit_id, reason)
            self._audit.record("visit_moved_out", visit.patient.id, visit_id)
            [(filed,)] = self._db.rows("SELECT filed_uid FROM visits WHERE id = ?", (visit_id,))
            first = visit.moved.first_uid if visit.moved else filed
            self._db.rows(
                "UPDATE visits SET patient_id = ?, filed_uid = ? WHERE id = ?",
                (to.id, to.uid, visit_id),
            )
            moved = Move(first_uid=first, to_uid=to.uid, reason=reason)
            draft = self._versions.unsigned(visit_id)
            self._versions.write(draft.model_copy(update={"moved": moved}), "visit_moved_in")

    def refile(self) -> None:
        """After any change to `merged_into`."""
        rows = self._db.rows(
            """SELECT uid, home_id, (SELECT uid FROM patients WHERE uid = each.merged_into)
               FROM patients each WHERE merged_into IS NOT NULL OR home_id IS NOT NULL"""
        )
        into = {uid: target for uid, _, target in rows if target}
        for uid, was_id, _ in rows:
            [(home_id,)] = self._db.rows(
                "SELECT iif(uid = ?, NULL, id) FROM patients WHERE uid = ?", (uid, _home(uid, into))
            )
            if home_id != was_id:
                [(shown_with,)] = self._db.rows(
                    """UPDATE patients SET home_id = ? WHERE uid = ?
                       RETURNING coalesce(home_id, id)""",
                    (home_id, uid),
                )
                self._db.rows(
                    "UPDATE visits SET patient_id = ? WHERE filed_uid = ?", (shown_with, uid)
                )


def _home(uid: str, into: dict[str, str]) -> str:
    """Two tablets may each merge a pair the other way round: all then choose the same home."""
    trail = [uid]
    while (uid := into.get(uid, "")) and uid not in trail:
        trail.append(uid)
    return min(trail[trail.index(uid) :]) if uid else trail[-1]
