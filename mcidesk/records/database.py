"""The encrypted connection: transactions, snapshots, and faults put into plain words."""

import shutil
import threading
from collections.abc import Callable, Iterator, Sequence
from contextlib import contextmanager, suppress
from datetime import datetime
from pathlib import Path
from typing import Any

import sqlcipher3

from mcidesk.errors import Refusal
from mcidesk.language import tr
from mcidesk.records import keys
from mcidesk.records.models import Account
from mcidesk.records.progress import Progress
from mcidesk.records.refusals import Damaged, DiskFull, Locked

Row = tuple[Any, ...]

_ROOM_FOR_A_VISIT_MB = 50
_PAGES_AT_A_TIME = 500
_PATIENCE_S = 0.05
"""Only emptying the log ever waits for a snapshot, and the snapshot does that when it ends."""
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
        self._secret = b""
        self._met_bad_page = False
        self._turn = threading.RLock()
        self._one_snapshot = threading.Lock()

    @property
    def connected(self) -> bool:
        return self._connection is not None

    @property
    def is_written(self) -> bool:
        return self.path is not None and self.path.is_file() and self.path.stat().st_size > 0

    @property
    def secret(self) -> bytes:
        with self.held():
            return self._secret

    @property
    def has_ledger(self) -> bool:
        """Whether the records are shared or ever were, and so have the tables for it."""
        return bool(self.rows("SELECT 1 FROM sqlite_schema WHERE name = 'shared'"))

    def connect(self, secret: bytes) -> None:
        with self._turn:
            self.disconnect()
            with self._plain_faults():
                self._connection = sqlcipher3.connect(
                    self.path or ":memory:",
                    timeout=_PATIENCE_S,
                    isolation_level=None,
                    check_same_thread=False,
                )
            self._secret = secret
            with self.shut_on_failure():
                self._set_up()

    def disconnect(self) -> None:
        with self._turn:
            if self._connection is not None:
                self._connection.close()
            self._connection, self._secret, self._met_bad_page = None, b"", False

    @contextmanager
    def shut_on_failure(self) -> Iterator[None]:
        try:
            yield
        except BaseException:
            self.disconnect()
            raise

    def rows(self, sql: str, values: Sequence[object] = ()) -> list[Row]:
        with self._checked() as connection:
            return connection.execute(sql, values).fetchall()

    def insert(self, sql: str, values: Sequence[object]) -> int:
        with self._checked() as connection:
            return connection.execute(sql, values).lastrowid

    @contextmanager
    def held(self) -> Iterator[sqlcipher3.Connection]:
        """Keep other threads out, so that several reads see one state."""
        with self._turn, self._plain_faults():
            if self._met_bad_page and self._connection and not self._connection.in_transaction:
                self.connect(self._secret)  # so that the sound pages can still be used
            if self._connection is None:
                raise Locked(tr("The records are locked."))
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

    @contextmanager
    def snapshot(self) -> Iterator["Database"]:
        """The database as it is now, to read at length while other threads go on changing it.

        It begins on an empty log, so SQLite leaves the main file untouched until it ends.
        """
        if self.path is None:
            yield self
            return
        reader = Database(self.path)
        with self._one_snapshot:
            try:
                with self.held():
                    self.empty_log()
                    reader.connect(self._secret)
                    reader.rows("BEGIN")
                    reader.rows("PRAGMA user_version")
                yield reader
            finally:
                reader.disconnect()
                with suppress(Refusal):
                    self.empty_log()

    def verify(self, progress: Progress) -> None:
        """On a snapshot: check every page's authentication code, then the structure."""
        progress(0)
        if self.path is not None and self.rows("PRAGMA cipher_integrity_check"):
            raise self.damaged()
        progress(0.5)
        if self.rows("PRAGMA integrity_check") != [("ok",)]:
            raise self.damaged()
        progress(1)

    def copy_to(self, path: Path, progress: Progress) -> None:
        """Into a new file, under the same key."""
        copy = Database(path)
        copy.connect(self._secret)
        try:
            copy.rows("PRAGMA journal_mode = OFF")
            with self.held() as source, copy.held() as target:
                source.backup(
                    target,
                    pages=_PAGES_AT_A_TIME,
                    progress=lambda _, left, pages: progress(1 - left / pages),
                )
        finally:
            copy.disconnect()

    def require_room(self) -> None:
        """Better to hear of a full disk before the patient has the pen in hand."""
        if self.path and shutil.disk_usage(self.path).free < _ROOM_FOR_A_VISIT_MB * 1e6:
            raise DiskFull(
                tr(
                    "{path}: the disk has under {least} MB free. Make room before "
                    "starting a visit.",
                    path=self.path,
                    least=_ROOM_FOR_A_VISIT_MB,
                )
            )

    def damaged(self) -> Damaged:
        return Damaged(tr("{path}: the records are damaged. Restore a backup.", path=self.path))

    def _set_up(self) -> None:
        with self.held() as connection:
            connection.execute("PRAGMA cipher_log_level = NONE")
            connection.execute(f"PRAGMA key = \"x'{keys.database_key(self._secret).hex()}'\"")
        for setting in (
            "journal_mode = WAL",
            "synchronous = FULL",
            "fullfsync = ON",
            "secure_delete = ON",
            "temp_store = MEMORY",
            "foreign_keys = ON",
        ):
            self.rows(f"PRAGMA {setting}")

    @contextmanager
    def _checked(self) -> Iterator[sqlcipher3.Connection]:
        """SQLCipher hands on a page that fails its check as zeros, and only notes that it did.

        At the end of a long value, such as a stroke, SQLite cannot tell those from data.
        """
        with self.held() as connection:
            try:
                yield connection
            finally:
                if self.path and connection.execute("PRAGMA cipher_status").fetchall() == [("0",)]:
                    self._met_bad_page = True
                    raise self.damaged()

    @contextmanager
    def _plain_faults(self) -> Iterator[None]:
        try:
            yield
        except sqlcipher3.Error as error:
            code = getattr(error, "sqlite_errorcode", 0) & 0xFF
            if code == _FULL:
                raise DiskFull(
                    tr(
                        "{path}: the disk is full, so the last change was not saved. Everything "
                        "before it is safe. Make room and try again.",
                        path=self.path,
                    )
                ) from error
            if code in (_CORRUPT, _NOT_A_DATABASE):
                raise self.damaged() from error
            if code in (_READ_ONLY, _IO_ERROR, _CANNOT_OPEN):
                raise Refusal(
                    tr(
                        "{path}: cannot be read or written ({error}). Check that the disk is "
                        "connected, writable and not full.",
                        path=self.path,
                        error=error,
                    )
                ) from error
            raise
