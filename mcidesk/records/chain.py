"""The audit trail's rows, each tied by a hash to all that came before it."""

import hashlib
import json
from collections.abc import Iterator
from typing import NamedTuple

from mcidesk.records.database import Database
from mcidesk.records.models import TrailCheck

_ROWS_AT_A_TIME = 2000
"""Few enough that other threads hardly wait for the records."""


class Row(NamedTuple):
    at: str
    user: str
    account_uid: str
    action: str
    code: str
    details: str
    patient_id: int | None
    patient_uid: str | None
    visit_id: int | None
    visit_uid: str | None


_COLUMNS = ", ".join(Row._fields)


def append(database: Database, row: Row) -> int:
    """The head is kept apart from the rows, so that cutting off the newest ones shows too."""
    with database.transaction():
        [(count, link)] = database.rows("SELECT entries, link FROM audit_head")
        count, link = count + 1, _link(link, count + 1, row)
        database.insert(
            f"INSERT INTO audit (id, link, {_COLUMNS}) VALUES (?, ?{', ?' * len(row)})",
            (count, link, *row),
        )
        database.rows("UPDATE audit_head SET entries = ?, link = ?", (count, link))
    return count


def rows(database: Database) -> Iterator[Row]:
    """Oldest first."""
    return (row for _, _, row in _linked(database, _head(database)[0]))


def fingerprint(row: Row) -> str:
    """The same wherever in a trail the row stands."""
    return _link("", 0, row)


def check(database: Database) -> TrailCheck:
    count, head = _head(database)
    last_id, last_link, fault = 0, "", None
    for id_, link, row in _linked(database, count):
        if id_ != last_id + 1:
            fault = "gap"
        elif link != _link(last_link, id_, row):
            fault = "edit"
        if fault:
            break
        last_id, last_link = id_, link
    else:
        beyond = "SELECT 1 FROM audit WHERE id > (SELECT entries FROM audit_head)"
        if last_id != count:
            fault = "gap"
        elif last_link != head or database.rows(beyond):
            fault = "edit"
    return TrailCheck(sound_entries=last_id, fault=fault, seal=head[:16])


def _head(database: Database) -> tuple[int, str]:
    [(count, link)] = database.rows("SELECT entries, link FROM audit_head")
    return count, link


def _linked(database: Database, last_id: int) -> Iterator[tuple[int, str, Row]]:
    after = 0
    while batch := database.rows(
        f"SELECT id, link, {_COLUMNS} FROM audit WHERE id > ? AND id <= ? ORDER BY id LIMIT ?",
        (after, last_id, _ROWS_AT_A_TIME),
    ):
        yield from ((id_, link, Row(*columns)) for id_, link, *columns in batch)
        after = batch[-1][0]


def _link(before: str, id_: int, row: Row) -> str:
    return hashlib.sha256(json.dumps([before, id_, *row]).encode()).hexdigest()
