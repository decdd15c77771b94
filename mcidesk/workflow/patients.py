"""Finding, adding, correcting and deleting patients."""

from mcidesk.records.models import Patient, PatientListing, Visit, VisitSummary
from mcidesk.workflow.area import Area


class PatientRules(Area):
    def get(self, patient_id: int) -> Patient:
        return self._store.patients.get(patient_id)

    def view(self, patient_id: int) -> Patient:
        """`get`, for showing to someone: it is audited."""
        return self._store.patients.view(patient_id)

    def count(self) -> int:
        return self._store.patients.count()

    def search(self, text: str, *, limit: int) -> list[PatientListing]:
        return self._store.patients.search(text, limit=limit)

    def visits(self, patient_id: int) -> list[VisitSummary]:
        """Oldest first."""
        return self._store.visits.summaries(patient_id)

    def to_sign(self, *, limit: int) -> list[Visit]:
        """Unsigned visits with no test left to give, newest first, without ink or results."""
        return self._store.visits.to_sign(limit=limit)

    def count_to_sign(self) -> int:
        return self._store.visits.count_to_sign()

    @property
    def has_set_aside(self) -> bool:
        """Whether records that a restore replaced, which may hold a patient too, still exist."""
        return self._store.has_set_aside

    def new_duplicates(self, patient: Patient) -> list[Patient]:
        """Refuse impossible details; then say whom they match that the stored ones did not."""
        patients = self._store.patients
        patients.check(patient)
        known = patients.duplicates(patients.get(patient.id)) if patient.id else []
        return [other for other in patients.duplicates(patient) if other not in known]

    def save(self, patient: Patient, was: Patient | None = None) -> Patient:
        """Given what the form `was` filled from, only what differs from that is changed."""
        patients = self._store.patients
        if not patient.id:
            return patients.add(patient)
        with self._store.together():
            stored = patients.get(patient.id)
            edits = {name: new for name, new in patient if new != getattr(was or stored, name)}
            return patients.update(stored.model_copy(update=edits))

    def known_as(self, uid: str) -> Patient | None:
        return self._store.patients.known_as(uid)

    def duplicates(self, patient: Patient) -> list[Patient]:
        return self._store.patients.duplicates(patient)

    def delete(self, patient_id: int, *, with_set_aside: bool = False) -> None:
        """`with_set_aside` also erases, whole, any records that a restore replaced."""
        self._require("delete")
        if with_set_aside:
            self._store.erase_set_aside()
        self._store.patients.delete(patient_id)
        if self._store.database.has_ledger:  # which holds their details too
            from mcidesk.sharing.ledger import Ledger

            Ledger(self._store).take_all()

    def home(self, patient_id: int) -> Patient:
        """The record into which this one was merged, or else itself."""
        return self._store.patients.home(patient_id)

    def merged(self, patient_id: int) -> list[Patient]:
        return self._store.patients.merged(patient_id)

    def look_alikes(self, *, limit: int) -> list[tuple[Patient, Patient]]:
        return self._store.filing.look_alikes(limit=limit)

    def merge(self, patient_id: int, into_id: int) -> None:
        self._require("refile")
        self._store.filing.merge(patient_id, into_id)

    def unmerge(self, patient_id: int) -> None:
        self._require("refile")
        self._store.filing.unmerge(patient_id)

    def tell_apart(self, patient_id: int, other_id: int) -> None:
        self._require("refile")
        self._store.filing.tell_apart(patient_id, other_id)

    def move_visit(self, visit_id: int, patient_id: int, reason: str) -> None:
        """One that is signed is amended, and has to be signed again."""
        self._require("refile")
        self._store.filing.move(visit_id, patient_id, reason)
