"""The patient list."""

import re
import unicodedata

from mcidesk.errors import Refusal
from mcidesk.language import tr
from mcidesk.records.audit import Audit
from mcidesk.records.database import Database
from mcidesk.records.models import LONGEST_TEXT, Patient, PatientListing, new_uid
from mcidesk.records.versions import Versions

_EARLIEST_BIRTH_YEAR = 1880
_MOST_SEARCH_WORDS = 12
_PLAIN_LETTERS = str.maketrans("øłđıħ", "oldih")
"""Letters whose stroke Unicode does not treat as an accent."""


def search_words(text: str) -> list[str]:
    """Words without case, accents or punctuation, with the digits of any script as 0 to 9.

    Thai and Indic vowel marks are spelling, and stay.
    """
    letters = unicodedata.normalize("NFKD", text).casefold().translate(_PLAIN_LETTERS)
    letters = re.sub("[\u0300-\u036f'’]", "", letters)
    letters = re.sub(r"\d", lambda digit: str(int(digit[0])), letters)
    return "".join(c if unicodedata.category(c)[0] in "LMN" else " " for c in letters).split()


def number_key(patient: Patient) -> str:
    """The same for "ab-0012" and "AB 0012", and for "0012" and a spreadsheet's "12"."""
    key = "".join(search_words(patient.record_number))
    return key.lstrip("0") or key


def name_key(patient: Patient) -> str:
    """The same for "Núñez, Ana" and "ana nunez"."""
    return " ".join(sorted(search_words(patient.name)))


class Patients:
    def __init__(self, database: Database, audit: Audit, versions: Versions) -> None:
        self._db = database
        self._audit = audit
        self._versions = versions

    def add(self, patient: Patient) -> Patient:
        """Store a new patient and return them with their id. Ask `duplicates` first."""
        with self._db.transaction():
            patient_id = self._db.insert(
                """INSERT INTO patients (details, number_key, name_key, search_key, active_s)
                   VALUES ('', '', '', '', ?)""",
                (self._db.clock().timestamp(),),
            )
            stored = self._write(patient.model_copy(update={"id": patient_id, "uid": new_uid()}))
            self._audit.record("patient_added", patient_id)
        return stored

    def update(self, patient: Patient) -> Patient:
        """Signed visits keep the details that they were signed with."""
        with self._db.transaction():
            before = self.get(patient.id or 0)
            stored = self._write(patient.model_copy(update={"uid": before.uid}))
            if changed := [name for name, value in stored if value != getattr(before, name)]:
                self._audit.record("patient_changed", patient.id, fields=changed)
        return stored

    def get(self, patient_id: int) -> Patient:
        found = self._where("id = ?", patient_id)
        if not found:
            raise Refusal(tr("That patient is not in the records."))
        return found[0]

    def known_as(self, uid: str) -> Patient | None:
        return next(iter(self._where("uid = ?", uid)), None)

    def home(self, patient_id: int) -> Patient:
        """The record into which this one was merged, or else itself."""
        rows = self._db.rows("SELECT home_id FROM patients WHERE id = ?", (patient_id,))
        return self.get(rows[0][0] if rows and rows[0][0] else patient_id)

    def merged(self, patient_id: int) -> list[Patient]:
        """The records whose home is this one."""
        return self._where("home_id = ?", patient_id)

    def view(self, patient_id: int) -> Patient:
        """`get`, for showing to someone: it is audited."""
        patient = self.get(patient_id)
        self._audit.record_view("patient_opened", patient_id)
        return patient

    def all(self, *, merged: bool = True) -> list[Patient]:
        return self._where("? OR home_id IS NULL", merged)

    def count(self) -> int:
        merged = "SELECT count(*) FROM patients WHERE home_id IS NOT NULL"
        return self._db.rows(f"SELECT (SELECT count(*) FROM patients) - ({merged})")[0][0]

    def search(self, text: str = "", *, limit: int = 100) -> list[PatientListing]:
        """Those whose name, record number or birth date has every word; latest seen first."""
        words = search_words(text)[:_MOST_SEARCH_WORDS]
        matches = " AND ".join(["1", *["instr(search_key, ?)"] * len(words)])
        with self._db.held():
            rows = self._db.rows(
                f"""SELECT details,
                        (SELECT count(*) FROM visits WHERE patient_id = patients.id),
                        (SELECT id FROM visits WHERE patient_id = patients.id
                         ORDER BY started_s DESC, id DESC LIMIT 1)
                    FROM patients WHERE ({matches} OR id IN (
                        SELECT home_id FROM patients WHERE home_id IS NOT NULL AND {matches}
                    )) AND id NOT IN (SELECT id FROM patients WHERE home_id IS NOT NULL)
                    ORDER BY active_s DESC LIMIT ?""",
                (*words, *words, limit),
            )
            return [
                PatientListing(
                    patient=Patient.model_validate_json(details),
                    visit_count=count,
                    last_visit=self._versions.summary(last_id) if last_id else None,
                )
                for details, count, last_id in rows
            ]

    def duplicates(self, patient: Patient) -> list[Patient]:
        """Others with this record number, or with this name and no different birth date."""
        number, name = number_key(patient), name_key(patient)
        alike = (
            self.home(other.id or 0)
            for other in self._where("number_key = ? OR name_key = ?", number or None, name or None)
            if (number and number_key(other) == number)
            or len({other.birth_date, patient.birth_date} - {None}) < 2
        )
        return list({other.id: other for other in alike if other.id != patient.id}.values())

    def delete(self, patient_id: int) -> None:
        """Overwrite the patient, with their visits, ink and pictures. Backups still have them."""
        with self._db.held():
            self.erase(patient_id)
            self._db.empty_log()

    def erase(self, patient_id: int) -> None:
        """`delete`, as part of a transaction. The log keeps the old pages until it is emptied.

        Records that were merged into this one are the same person's, and go with it.
        """
        with self._db.transaction():
            for each in (*self.merged(patient_id), self.get(patient_id)):
                self._audit.record("patient_deleted", each.id)
                self.remove(each.uid)

    def remove(self, uid: str) -> None:
        """One record and the visits filed under it, and none that was merged into it."""
        self._db.rows("DELETE FROM visits WHERE filed_uid = ?", (uid,))
        self._db.rows(
            """UPDATE visits SET patient_id = (SELECT id FROM patients WHERE uid = filed_uid)
               WHERE patient_id = (SELECT id FROM patients WHERE uid = ?)""",
            (uid,),
        )
        self._db.rows("DELETE FROM patients WHERE uid = ?", (uid,))

    def index_again(self) -> None:
        """After a change to what counts as the same word."""
        for patient in self.all():
            self.index(patient)

    def check(self, patient: Patient) -> None:
        """Refuse details that cannot be right."""
        if not (patient.name.strip() or patient.record_number.strip()):
            raise Refusal(tr("A patient needs a name or a record number."))
        if max(len(patient.name), len(patient.record_number)) > LONGEST_TEXT:
            raise Refusal(
                tr(
                    "A name or record number can have at most {longest_text} characters.",
                    longest_text=LONGEST_TEXT,
                )
            )
        born = patient.birth_date
        if born and (born.year < _EARLIEST_BIRTH_YEAR or born > self._db.clock().date()):
            raise Refusal(
                tr(
                    "A birth date lies between {earliest_birth_year} and today.",
                    earliest_birth_year=_EARLIEST_BIRTH_YEAR,
                )
            )

    def _where(self, test: str, *values: object) -> list[Patient]:
        rows = self._db.rows(f"SELECT details FROM patients WHERE {test} ORDER BY id", values)
        return [Patient.model_validate_json(details) for (details,) in rows]

    def _write(self, patient: Patient) -> Patient:
        self.check(patient)
        tidied = {
            field: " ".join(unicodedata.normalize("NFC", getattr(patient, field)).split())
            for field in ("name", "record_number")
        }
        patient = Patient.model_validate(dict(patient) | tidied)
        self.index(patient)
        return patient

    def index(self, patient: Patient) -> None:
        """Store the details as they are, unchecked and unaudited."""
        number = "".join(search_words(patient.record_number))
        search_key = f"{name_key(patient)} {number} {patient.birth_date or ''}"
        self._db.rows(
            """UPDATE patients
               SET uid = ?, details = ?, number_key = ?, name_key = ?, search_key = ?
               WHERE id = ?""",
            (
                patient.uid,
                patient.model_dump_json(),
                number_key(patient),
                name_key(patient),
                search_key,
                patient.id,
            ),
        )
