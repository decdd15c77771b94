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

    def save(self, patient: Patient) -> Patient:
        patients = self._store.patients
        return patients.update(patient) if patient.id else patients.add(patient)

    def delete(self, patient_id: int, *, with_set_aside: bool = False) -> None:
        """`with_set_aside` also erases, whole, any records that a restore replaced."""
        self._require("delete")
        if with_set_aside:
            self._store.erase_set_aside()
        self._store.patients.delete(patient_id)
