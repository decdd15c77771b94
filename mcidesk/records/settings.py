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

    def get(self, group: type[Group], name: str = "") -> Group:
        """Some groups are stored several times over, each time under a `name`."""
        rows = self._db.rows("SELECT value FROM settings WHERE name = ?", (_key(group, name),))
        return group.model_validate_json(rows[0][0]) if rows else group()

    def has(self, key: str) -> bool:
        return bool(self._db.rows("SELECT 1 FROM settings WHERE name = ?", (key,)))

    def names(self, group: type[Setting]) -> list[str]:
        rows = self._db.rows("SELECT name FROM settings WHERE name GLOB ?", (_key(group, "*"),))
        return [name.partition("/")[2] for (name,) in rows]

    def each(self, group: type[Group]) -> dict[str, Group]:
        return {name: self.get(group, name) for name in self.names(group)}

    def remove(self, group: type[Setting]) -> None:
        self._db.rows("DELETE FROM settings WHERE name = ?", (group.key,))

    def put(self, value: Setting, *, audited: bool = True, name: str = "") -> None:
        with self._db.transaction():
            changed = self._db.rows(
                """INSERT INTO settings VALUES (?1, ?2)
                   ON CONFLICT DO UPDATE SET value = ?2 WHERE value != ?2 RETURNING name""",
                (_key(type(value), name), value.model_dump_json()),
            )
            if changed and audited:
                self._audit.record("settings_changed", group=value.key)


def _key(group: type[Setting], name: str) -> str:
    return f"{group.key}/{name}" if name else group.key
