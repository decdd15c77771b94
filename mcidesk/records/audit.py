"""Who did what, and when. Entries hold ids and codes, so they outlive a deletion."""

import json
from datetime import datetime

from mcidesk.language import tr
from mcidesk.records import chain
from mcidesk.records.database import Database
from mcidesk.records.events import EVENTS, Action, Detail, words
from mcidesk.records.models import AuditEntry, TrailCheck

_HERE = "details ->> 'tablet' IS NULL"
"""An entry that came from another tablet names it."""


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
        account, at = self._db.account, self._db.clock().isoformat()
        with self._db.held():
            [(patient_uid, visit_uid)] = self._db.rows(
                f"SELECT {_uid_of('patients')}, {_uid_of('visits')}", (patient_id, visit_id)
            )
            who = (account.name, account.uid)
            what = (action, code, json.dumps(details))
            row = chain.Row(at, *who, *what, patient_id, patient_uid, visit_id, visit_uid)
            chain.append(self._db, row)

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
        sql = f"SELECT 1 FROM audit WHERE visit_uid = {_uid_of('visits')} AND +code = ? LIMIT 1"
        return bool(self._db.rows(sql, (visit_id, code)))

    def latest(self, code: str | None = None) -> datetime | None:
        """The time of the newest entry, or of this tablet's newest with this code."""
        test, values = (f"code = ? AND {_HERE}", (code,)) if code else ("1", ())
        rows = self._db.rows(f"SELECT at FROM audit WHERE {test} ORDER BY id DESC LIMIT 1", values)
        return datetime.fromisoformat(rows[0][0]) if rows else None

    def changed_since(self, code: str) -> bool:
        """Whether the records have changed since the newest entry with this code."""
        sql = f"""SELECT 1 FROM audit WHERE action NOT IN ('view', 'export') AND +code != 'unlocked'
                  AND id > (SELECT coalesce(max(id), 0) FROM audit WHERE code = ? AND {_HERE})
                  LIMIT 1"""
        return bool(self._db.rows(sql, (code,)))

    def typed_names(self) -> list[str]:
        """From the last entries that were made before there were accounts, latest first."""
        rows = self._db.rows("SELECT user FROM audit WHERE code = '' ORDER BY id DESC LIMIT 2000")
        return list(dict.fromkeys(name for (name,) in rows if name))

    def check(self) -> TrailCheck:
        """Reads every entry."""
        return chain.check(self._db)

    def entries(
        self,
        *,
        patient_id: int | None = None,
        action: Action | None = None,
        before_id: int | None = None,
        limit: int = 500,
    ) -> list[AuditEntry]:
        """Newest first. For the next page, pass the last entry's id as `before_id`."""
        tests = {
            f"patient_uid = {_uid_of('patients')}": patient_id,
            "action = ?": action,
            "audit.id < ?": before_id,
        }
        given = {test: value for test, value in tests.items() if value is not None}
        rows = self._db.rows(
            f"""SELECT audit.id, at, user, action, code, coalesce(patients.id, patient_id),
                    coalesce((SELECT id FROM visits WHERE uid = visit_uid), visit_id),
                    coalesce(nullif(patients.details ->> 'name', ''),
                             patients.details ->> 'record_number',
                             ? || ' ' || patient_id, ''),
                    audit.details
                FROM audit LEFT JOIN patients ON patients.uid = patient_uid
                WHERE {" AND ".join(given) or 1} ORDER BY audit.id DESC LIMIT ?""",
            (tr("Deleted patient"), *given.values(), limit),
        )
        entries = []
        for *columns, details in rows:
            fields = dict(zip(AuditEntry.model_fields, columns, strict=False))
            about = json.loads(details)
            what = words(fields["code"], about)
            entries.append(AuditEntry(**fields, what=what, tablet=about.get("tablet", "")))
        return entries


def _uid_of(table: str) -> str:
    """Entries are matched by global id: a restore may bring in ones whose numbers meant others."""
    return f"(SELECT uid FROM {table} WHERE id = ?)"
