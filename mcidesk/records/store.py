"""The clinic's records: one encrypted store, and the way in to each part of it."""

from collections.abc import Callable
from contextlib import AbstractContextManager
from datetime import datetime
from pathlib import Path
from typing import Self

from filelock import BaseFileLock

from mcidesk import paths
from mcidesk.errors import Refusal
from mcidesk.language import tr
from mcidesk.records import backup, folder, keys, schema
from mcidesk.records.accounts import Accounts, tidy_name
from mcidesk.records.attempts import Attempts
from mcidesk.records.audit import Audit
from mcidesk.records.database import Database
from mcidesk.records.filing import Filing
from mcidesk.records.models import Account, Sealed, Visit
from mcidesk.records.patients import Patients
from mcidesk.records.progress import Progress, unwatched
from mcidesk.records.refusals import Damaged, WrongSecret
from mcidesk.records.settings import Settings
from mcidesk.records.versions import Versions
from mcidesk.records.visits import Visits

SealReleased = Callable[["Store", Visit], Sealed]
"""Says what the first release showed for a version that it signed, which stored no findings."""
_FIRST_NAME = "Administrator"


class Store:
    """Starts locked: call `create`, `unlock` or `recover`. Any thread may use it."""

    def __init__(self, records: Path | None, seal_released: SealReleased | None = None) -> None:
        """Use `Store.at` or `Store.in_memory`."""
        self._folder, self._seal_released = records, seal_released
        self._claim: BaseFileLock | None = None
        self.database = database = Database(records / folder.DATABASE if records else None)
        self.audit = Audit(database)
        self.accounts = Accounts(database, self.audit)
        versions = Versions(database, self.audit)
        self.patients = Patients(database, self.audit, versions)
        self.visits = Visits(database, self.audit, versions, self.patients)
        self.attempts = Attempts(database, versions)
        self.filing = Filing(database, self.audit, versions, self.patients, self.visits)
        self.settings = Settings(database, self.audit)

    @classmethod
    def at(cls, home: Path | None = None, seal_released: SealReleased | None = None) -> Self:
        """The store in the app's folder, or another. A second copy of the app gets `InUse`."""
        home = home or paths.home()
        store = cls(home / folder.RECORDS, seal_released)
        store._claim = folder.claim(home)
        return store

    @classmethod
    def in_memory(cls, user: str = "Nobody") -> Self:
        """An unlocked store that touches no file, has no passphrase, and is gone once closed."""
        store = cls(None)
        store.act_as(Account(name=user, role="administrator"))
        store.connect(keys.new_secret(), new=True)
        return store

    def like(self, records: Path) -> "Store":
        """A locked store of the files in a folder that this one's claim covers."""
        other = Store(records, self._seal_released)
        other.use_clock(self.database.clock)
        return other

    @property
    def throwaway(self) -> bool:
        return self._folder is None

    @property
    def folder(self) -> Path:
        if self._folder is None:
            raise Refusal(
                tr("The demonstration keeps no records, so it has no passphrase or backup.")
            )
        return self._folder

    @property
    def exists(self) -> bool:
        """False at the first run."""
        return self.throwaway or folder.has_records(self.folder)

    @property
    def locked(self) -> bool:
        return not self.database.connected

    @property
    def account(self) -> Account:
        """Who is at the desk."""
        return self.database.account

    def act_as(self, account: Account) -> None:
        self.database.account = account

    def now(self) -> datetime:
        return self.database.clock()

    def use_clock(self, clock: Callable[[], datetime]) -> None:
        self.database.clock = clock

    def together(self) -> AbstractContextManager[None]:
        """Changes made inside this block are all saved, or none is."""
        return self.database.transaction()

    def names(self) -> list[str]:
        """Of those who can unlock. None for records that have no accounts yet."""
        slots = keys.read_key_file(self.folder / folder.KEY_FILE)
        return list(dict.fromkeys(slot.name for slot in slots if slot.name))

    def create(self, passphrase: str, name: str = _FIRST_NAME) -> str:
        """Make empty records, unlock them, and return the recovery key for printing."""
        if self.exists:
            raise Refusal(tr("{folder}: there are records here already", folder=self.folder))
        secret = keys.new_secret()
        with folder.staging(self.folder.parent, folder.INCOMING) as staged:
            with self.like(staged) as new:
                new.connect(secret, new=True)
                new.accounts.found(name, keys.wrap(secret, passphrase))
                new.audit.record("records_created")
            folder.put_in_place(staged)
        self.connect(secret)
        self.act_as(new.account)
        return keys.recovery_key(secret)

    def unlock(
        self, passphrase: str, name: str | None = None, progress: Progress = unwatched
    ) -> None:
        """The name can be left out where there is one account. `progress` is of a migration."""
        if name is None:
            names = self.names() or [_FIRST_NAME]
            name = names[0] if len(names) == 1 else ""
        slots = keys.read_key_file(self.folder / folder.KEY_FILE)
        secret, wrapped = keys.open_slot(slots, tidy_name(name), passphrase)
        self.connect(secret, progress)
        with self.database.shut_on_failure():
            self.accounts.admit(name, wrapped)
            self.audit.record("unlocked")

    def recover(
        self, recovery_key: str, name: str, new_passphrase: str, progress: Progress = unwatched
    ) -> None:
        """Unlock without a passphrase, and give this person a new one."""
        keys.check_passphrase(new_passphrase)
        name = tidy_name(name)
        self.connect_by_recovery_key(recovery_key, progress)
        with self.database.shut_on_failure():
            self.accounts.recover(name, new_passphrase)

    def connect(self, secret: bytes, progress: Progress = unwatched, *, new: bool = False) -> None:
        """Open the database and bring it up to date, wholly or not at all."""
        if not (new or self.database.is_written):
            raise Damaged(
                tr(
                    "{folder}: the records' database is missing. Restore a backup.",
                    folder=self.folder,
                )
            )
        self.database.connect(secret)
        with self.database.shut_on_failure(), self.together():
            if schema.migrate(self.database, new=new) == 1:
                self.patients.index_again()
                self.database.rows(
                    "CREATE TABLE unsealed AS SELECT visit_id, version FROM versions WHERE signed"
                )
            self._seal_first_release(progress)

    def connect_by_recovery_key(self, recovery_key: str, progress: Progress) -> None:
        secret = keys.secret_from_recovery_key(recovery_key)
        try:
            self.connect(secret, progress)
        except Damaged:
            if not self.database.is_written:
                raise
            raise WrongSecret(
                tr(
                    "That recovery key does not open these records: it is for others, or they are "
                    "damaged."
                )
            ) from None

    def lock(self) -> None:
        """Close the database and forget its key. Other copies of the app stay shut out."""
        if self.throwaway:
            raise Refusal(tr("The demonstration has no passphrase, so it cannot be locked."))
        self.database.disconnect()

    def verify(self, progress: Progress = unwatched) -> None:
        """Read and check every page, while other threads go on working; raises `Damaged`."""
        with self.database.snapshot() as snapshot:
            snapshot.verify(progress)

    def back_up(
        self, path: Path, *, overwrite: bool = False, progress: Progress = unwatched
    ) -> None:
        """Write one encrypted file, which today's passphrases or the recovery key open."""
        _ = self.folder  # the demonstration has none, and says so
        backup.write_backup(self.database, self.accounts.slots(), path, overwrite, progress)
        self.audit.record("backed_up")

    @property
    def is_shared(self) -> bool:
        return self.settings.has("sharing")

    @property
    def has_set_aside(self) -> bool:
        """Whether records that a restore replaced still lie beside these."""
        return bool(self._folder and folder.set_aside(self._folder.parent))

    def erase_set_aside(self) -> None:
        folder.erase_set_aside(self.folder.parent)
        self.audit.record("set_aside_erased")

    def close(self) -> None:
        self.database.disconnect()
        if self._claim:
            self._claim.release()

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *_: object) -> None:
        self.close()

    def _seal_first_release(self, progress: Progress) -> None:
        """Only the door knows how, so in a store that was opened without it they wait."""
        if not (self._seal_released and self.database.rows("PRAGMA table_info(unsealed)")):
            return
        signed = self.database.rows("SELECT visit_id, version FROM unsealed NATURAL JOIN versions")
        self.database.rows("DROP TABLE unsealed")
        for done, (visit_id, version) in enumerate(signed):
            progress(done / len(signed))
            visit = self.visits.get(visit_id, version)
            self.visits.seal(visit, self._seal_released(self, visit))
