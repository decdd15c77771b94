"""Settings kept with the records, so that a backup carries them."""

from typing import TypeVar

from mcidesk.records.audit import Audit
from mcidesk.records.database import Database
from mcidesk.records.models import Setting

Group = TypeVar("Group", bound=Setting)


class Settings:
    def __init__(self, database: Database, audit: Audit) -> None:
        self._db = database
        self._audit = audit

    def get(self, group: type[Group]) -> Group:
        rows = self._db.rows("SELECT value FROM settings WHERE name = ?", (group.key,))
        return group.model_validate_json(rows[0][0]) if rows else group()

    def put(self, value: Setting, *, audited: bool = True) -> None:
        with self._db.transaction():
            changed = self._db.rows(
                """INSERT INTO settings VALUES (?1, ?2)
                   ON CONFLICT DO UPDATE SET value = ?2 WHERE value != ?2 RETURNING name""",
                (value.key, value.model_dump_json()),
            )
            if changed and audited:
                self._audit.record("settings_changed", group=value.key)
