"""The encrypted connection: transactions, migrations, and faults put into plain words."""

import shutil
import threading
from collections.abc import Callable, Iterator, Sequence
from contextlib import contextmanager
from datetime import datetime
from pathlib import Path
from typing import Any

import sqlcipher3

from mcidesk.errors import Refusal
from mcidesk.records import schema
from mcidesk.records.models import Account
from mcidesk.records.refusals import Damaged, DiskFull, Locked, TooNew

Row = tuple[Any, ...]

_ROOM_FOR_A_VISIT_MB = 50
_READ_ONLY, _IO_ERROR, _CORRUPT, _FULL, _CANNOT_OPEN, _NOT_A_DATABASE = 8, 10, 11, 13, 14, 26


def local_time() -> datetime:
    return datetime.now().astimezone()


class Database:
    """One connection, which threads take turns to use. Without a path it lives in memory."""

    def __init__(self, path: Path | None) -> None:
        self.path = path
        self.clock: Callable[[], datetime] = local_time
        self.account = Account(name="", role="administrator")
        """Who the changes are made by."""
        self._connection: sqlcipher3.Connection | None = None
        self._turn = threading.RLock()

    @property
    def connected(self) -> bool:
        return self._connection is not None

    def connect(self, key: bytes, *, new: bool = False) -> None:
        with self._turn:
            self.disconnect()
            with self._plain_faults():
                self._connection = sqlcipher3.connect(
                    self.path or ":memory:", isolation_level=None, check_same_thread=False
                )
            try:
                self._set_up(key, new)
            except BaseException:
                self.disconnect()
                raise

    def disconnect(self) -> None:
        with self._turn:
            if self._connection is not None:
                self._connection.close()
                self._connection = None

    def rows(self, sql: str, values: Sequence[object] = ()) -> list[Row]:
        with self.held() as connection:
            return connection.execute(sql, values).fetchall()

    def insert(self, sql: str, values: Sequence[object]) -> int:
        with self.held() as connection:
            return connection.execute(sql, values).lastrowid

    @contextmanager
    def held(self) -> Iterator[sqlcipher3.Connection]:
        """Keep other threads out, so that several reads see one state."""
        with self._turn, self._plain_faults():
            if self._connection is None:
                raise Locked("The records are locked.")
            yield self._connection

    @contextmanager
    def transaction(self) -> Iterator[None]:
        """All on disk when the outermost block ends, or none of it."""
        with self.held() as connection:
            outermost = not connection.in_transaction
            connection.execute("SAVEPOINT step")
            try:
                yield
                connection.execute("RELEASE step")
            except BaseException:
                # SQLite has rolled back by itself after some faults, such as a full disk.
                if connection.in_transaction and outermost:
                    connection.execute("ROLLBACK")
                elif connection.in_transaction:
                    connection.execute("ROLLBACK TO step")
                    connection.execute("RELEASE step")
                raise

    def empty_log(self) -> None:
        """Move everything into the main file, so that the log keeps no old pages."""
        self.rows("PRAGMA wal_checkpoint(TRUNCATE)")

    def verify(self) -> None:
        """Check every page's authentication code, then the structure."""
        with self.held():
            self.empty_log()
            forged = self.path is not None and self.rows("PRAGMA cipher_integrity_check")
            if forged or self.rows("PRAGMA integrity_check") != [("ok",)]:
                raise self.damaged()

    def require_room(self) -> None:
        """Better to hear of a full disk before the patient has the pen in hand."""
        if self.path and shutil.disk_usage(self.path).free < _ROOM_FOR_A_VISIT_MB * 1e6:
            raise DiskFull(
                f"{self.path}: the disk has under {_ROOM_FOR_A_VISIT_MB} MB free. "
                "Make room before starting a visit."
            )

    def damaged(self) -> Damaged:
        return Damaged(f"{self.path}: the records are damaged. Restore a backup.")

    def _set_up(self, key: bytes, new: bool) -> None:
        self.rows("PRAGMA cipher_log_level = NONE")
        self.rows(f"PRAGMA key = \"x'{key.hex()}'\"")
        [(version,)] = self.rows("PRAGMA user_version")
        if version > len(schema.MIGRATIONS):
            raise TooNew(f"{self.path}: written by a newer version of MCI Desk. Update the app.")
        if version == 0 and not new:
            raise self.damaged()
        for setting in (
            "journal_mode = WAL",
            "synchronous = FULL",
            "fullfsync = ON",
            "secure_delete = ON",
            "temp_store = MEMORY",
            "foreign_keys = ON",
        ):
            self.rows(f"PRAGMA {setting}")
        if steps := schema.MIGRATIONS[version:]:
            with self.held() as connection:
                connection.executescript(
                    f"BEGIN; {';'.join(steps)}; "
                    f"PRAGMA user_version = {len(schema.MIGRATIONS)}; COMMIT;"
                )

    @contextmanager
    def _plain_faults(self) -> Iterator[None]:
        try:
            yield
        except sqlcipher3.Error as error:
            code = getattr(error, "sqlite_errorcode", 0) & 0xFF
            if code == _FULL:
                raise DiskFull(
                    f"{self.path}: the disk is full, so the last change was not saved. "
                    "Everything before it is safe. Make room and try again."
                ) from error
            if code in (_CORRUPT, _NOT_A_DATABASE):
                raise self.damaged() from error
            if code in (_READ_ONLY, _IO_ERROR, _CANNOT_OPEN):
                raise Refusal(
                    f"{self.path}: cannot be read or written ({error}). "
                    "Check that the disk is connected, writable and not full."
                ) from error
            raise
