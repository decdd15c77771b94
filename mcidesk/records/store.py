"""The clinic's records: one encrypted store, and the way in to each part of it."""

from collections.abc import Callable
from contextlib import AbstractContextManager
from datetime import datetime
from pathlib import Path
from typing import Self

from mcidesk import paths
from mcidesk.errors import Refusal
from mcidesk.records import backup, folder, keys
from mcidesk.records.attempts import Attempts
from mcidesk.records.audit import Audit
from mcidesk.records.database import Database
from mcidesk.records.models import Account
from mcidesk.records.patients import Patients
from mcidesk.records.refusals import Damaged
from mcidesk.records.settings import Settings
from mcidesk.records.versions import Versions
from mcidesk.records.visits import Visits


class Store:
    """Starts locked: call `create`, `unlock`, `recover` or `restore`. Any thread may use it."""

    def __init__(self, home: Path | None) -> None:
        """Use `Store.at` or `Store.in_memory`."""
        self._home = home
        self._claim = folder.claim(home) if home else None
        self._db = Database(home / folder.RECORDS / folder.DATABASE if home else None)
        self.audit = Audit(self._db)
        versions = Versions(self._db, self.audit)
        self.patients = Patients(self._db, self.audit, versions)
        self.visits = Visits(self._db, self.audit, versions, self.patients)
        self.attempts = Attempts(self._db, versions)
        self.settings = Settings(self._db, self.audit)

    @classmethod
    def at(cls, home: Path | None = None) -> Self:
        """The store in the app's folder, or another. A second copy of the app gets `InUse`."""
        return cls(home or paths.home())

    @classmethod
    def in_memory(cls, user: str = "Nobody") -> Self:
        """An unlocked store that touches no file, has no passphrase, and is gone once closed."""
        store = cls(None)
        store.act_as(Account(name=user, role="administrator"))
        store._db.connect(keys.database_key(keys.new_secret()), new=True)
        return store

    @property
    def throwaway(self) -> bool:
        return self._home is None

    @property
    def folder(self) -> Path:
        if self._home is None:
            raise Refusal("The demonstration keeps no records, so it has no passphrase or backup.")
        return self._home / folder.RECORDS

    @property
    def exists(self) -> bool:
        """False at the first run."""
        return self.throwaway or any(self.folder.glob("*"))

    @property
    def locked(self) -> bool:
        return not self._db.connected

    @property
    def account(self) -> Account:
        """Who is at the desk."""
        return self._db.account

    def act_as(self, account: Account) -> None:
        self._db.account = account

    def now(self) -> datetime:
        return self._db.clock()

    def use_clock(self, clock: Callable[[], datetime]) -> None:
        self._db.clock = clock

    def together(self) -> AbstractContextManager[None]:
        """Changes made inside this block are all saved, or none is."""
        return self._db.transaction()

    def create(self, passphrase: str) -> str:
        """Make empty records, unlock them, and return the recovery key for printing."""
        if self.exists:
            raise Refusal(f"{self.folder}: there are records here already")
        secret = keys.new_secret()
        with folder.staging(self.folder.parent) as staged:
            keys.write_key_file(staged / folder.KEY_FILE, secret, passphrase)
            database = Database(staged / folder.DATABASE)
            database.connect(keys.database_key(secret), new=True)
            database.disconnect()
            folder.put_in_place(staged)
        self._db.connect(keys.database_key(secret))
        self.audit.record("records_created")
        return keys.recovery_key(secret)

    def unlock(self, passphrase: str) -> None:
        secret = self._secret(passphrase)
        self._require_database()
        self._db.connect(keys.database_key(secret))
        try:
            self.audit.record("unlocked")
        except Refusal:
            self._db.disconnect()
            raise

    def lock(self) -> None:
        """Close the database and forget its key. Other copies of the app stay shut out."""
        if self.throwaway:
            raise Refusal("The demonstration has no passphrase, so it cannot be locked.")
        self._db.disconnect()

    def recover(self, recovery_key: str, new_passphrase: str) -> None:
        """Unlock without the passphrase, and set a new one."""
        keys.check_passphrase(new_passphrase)
        self._require_database()
        secret = backup.connect_by_recovery_key(self._db, recovery_key)
        keys.write_key_file(self.folder / folder.KEY_FILE, secret, new_passphrase)
        self.audit.record("recovered")

    def change_passphrase(self, old: str, new: str) -> None:
        """The recovery key stays the same, and earlier backups keep the old passphrase."""
        with self.together():
            self.audit.record("passphrase_changed")
            keys.write_key_file(self.folder / folder.KEY_FILE, self._secret(old), new)

    def recovery_key(self, passphrase: str) -> str:
        """For printing it again."""
        key = keys.recovery_key(self._secret(passphrase))
        self.audit.record("recovery_key_shown")
        return key

    def verify(self) -> None:
        """Read and check every page; raises `Damaged`."""
        self._db.verify()

    def back_up(self, path: Path, *, overwrite: bool = False) -> None:
        """Write one encrypted file, which today's passphrase or the recovery key opens."""
        backup.write_backup(self._db, self.folder, path, overwrite=overwrite)
        self.audit.record("backed_up")

    def restore(
        self, path: Path, passphrase: str, *, recovery_key: str | None = None
    ) -> Path | None:
        """Replace the records, even damaged or locked ones, with a backup that passes every check.

        `passphrase` is the backup's; with `recovery_key`, it is the new one to set. Returns the
        folder to which the replaced records were moved, if there were any.
        """
        with folder.staging(self.folder.parent) as staged:
            secret = backup.unpack_backup(path, staged, passphrase, recovery_key, self.account)
            self._db.disconnect()
            replaced = folder.put_in_place(staged)
        self._db.connect(keys.database_key(secret))
        return replaced

    @property
    def has_set_aside(self) -> bool:
        """Whether records that a restore replaced still lie beside these."""
        return bool(self._home and folder.set_aside(self._home))

    def erase_set_aside(self) -> None:
        folder.erase_set_aside(self.folder.parent)
        self.audit.record("set_aside_erased")

    def close(self) -> None:
        self._db.disconnect()
        if self._claim:
            self._claim.release()

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *_: object) -> None:
        self.close()

    def _secret(self, passphrase: str) -> bytes:
        return keys.secret_from_key_file(self.folder / folder.KEY_FILE, passphrase)

    def _require_database(self) -> None:
        if not (self.folder / folder.DATABASE).is_file():
            raise Damaged(f"{self.folder}: the records' database is missing. Restore a backup.")
