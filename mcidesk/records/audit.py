"""Who did what, and when. Entries hold ids and codes, so they outlive a deletion."""

import json

from mcidesk.records.database import Database
from mcidesk.records.events import EVENTS, Action, Detail, words
from mcidesk.records.models import AuditEntry


class Audit:
    def __init__(self, database: Database) -> None:
        self._db = database

    def record(
        self,
        code: str,
        patient_id: int | None = None,
        visit_id: int | None = None,
        **details: Detail,
    ) -> None:
        """`code` is one of `EVENTS`, and `details` fill in its words."""
        action, sentence = EVENTS[code]
        sentence.format_map(details)  # an entry that could not be shown is not stored
        at, user = self._db.clock().isoformat(), self._db.account.name
        self._db.insert(
            """INSERT INTO audit (at, user, action, code, details, patient_id, visit_id)
               VALUES (?, ?, ?, ?, ?, ?, ?)""",
            (at, user, action, code, json.dumps(details), patient_id, visit_id),
        )

    def record_view(
        self, code: str, patient_id: int | None, visit_id: int | None = None, **details: Detail
    ) -> None:
        """A view, unless it only repeats the last entry, as a page that refreshes itself does."""
        with self._db.held():
            last = self._db.rows(
                """SELECT user, code, details, patient_id, visit_id FROM audit
                   ORDER BY id DESC LIMIT 1"""
            )
            if last != [(self._db.account.name, code, json.dumps(details), patient_id, visit_id)]:
                self.record(code, patient_id, visit_id, **details)

    def has(self, code: str, visit_id: int) -> bool:
        """Whether this ever happened to the visit."""
        sql = "SELECT 1 FROM audit WHERE visit_id = ? AND code = ? LIMIT 1"
        return bool(self._db.rows(sql, (visit_id, code)))

    def entries(
        self,
        *,
        patient_id: int | None = None,
        action: Action | None = None,
        before_id: int | None = None,
        limit: int = 500,
    ) -> list[AuditEntry]:
        """Newest first. For the next page, pass the last entry's id as `before_id`."""
        tests = {"patient_id = ?": patient_id, "action = ?": action, "audit.id < ?": before_id}
        given = {test: value for test, value in tests.items() if value is not None}
        rows = self._db.rows(
            f"""SELECT audit.id, at, user, action, code, patient_id, visit_id,
                    coalesce(nullif(patients.details ->> 'name', ''),
                             patients.details ->> 'record_number',
                             'Deleted patient ' || patient_id, ''),
                    audit.details
                FROM audit LEFT JOIN patients ON patients.id = patient_id
                WHERE {" AND ".join(given) or 1} ORDER BY audit.id DESC LIMIT ?""",
            (*given.values(), limit),
        )
        entries = []
        for *columns, details in rows:
            fields = dict(zip(AuditEntry.model_fields, columns, strict=False))
            entries.append(AuditEntry(**fields, what=words(fields["code"], json.loads(details))))
        return entries
