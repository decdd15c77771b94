"""Getting in as someone, and who can."""

from contextlib import suppress

from mcidesk.errors import Refusal
from mcidesk.files import write_atomically
from mcidesk.language import tr
from mcidesk.records import keys
from mcidesk.records.models import Account, Role
from mcidesk.records.progress import Progress, unwatched
from mcidesk.workflow import export_journal
from mcidesk.workflow.area import Area

_LAST_USER_FILE = "last-user.txt"


class People(Area):
    def names(self) -> list[str]:
        """Of those who can unlock; none before there are accounts, or without the key file."""
        try:
            return self._store.names()
        except Refusal:
            return []

    def last_name(self) -> str:
        """Kept outside the records, because it is offered before they are unlocked."""
        try:
            return self._store.folder.with_name(_LAST_USER_FILE).read_text(encoding="utf-8")
        except (OSError, UnicodeError):
            return ""

    def create_records(self, name: str, passphrase: str) -> str:
        """With this person as their administrator. Returns the recovery key, for printing."""
        return self._store.create(passphrase, name)

    def unlock(self, name: str | None, passphrase: str, progress: Progress = unwatched) -> None:
        """`progress` is told only of bringing an earlier release's records up to date."""
        self._store.unlock(passphrase, name, progress)
        self._tidy()

    def recover(
        self, name: str, recovery_key: str, new_passphrase: str, progress: Progress = unwatched
    ) -> None:
        self._store.recover(recovery_key, name, new_passphrase, progress)
        self._tidy()

    def remember_name(self) -> None:
        with suppress(Refusal):  # the demonstration has no folder, and a full disk is no matter
            path = self._store.folder.with_name(_LAST_USER_FILE)
            if (name := self._store.account.name) != self.last_name():
                write_atomically(path, name.encode(), overwrite=True)

    def change_passphrase(self, old: str, new: str) -> None:
        """The recovery key stays the same, and earlier backups keep the old passphrase."""
        self._store.accounts.confirm(old)
        self._store.accounts.set_passphrase(self._store.account.uid, new)

    def recovery_key(self, passphrase: str) -> str:
        """For printing it again."""
        self._require("manage")
        self._store.accounts.confirm(passphrase)
        self._store.audit.record("recovery_key_shown")
        return keys.recovery_key(self._store.database.secret)

    def all(self) -> list[Account]:
        return self._store.accounts.all()

    def still_sharing(self) -> list[str]:
        """Those who worked here under the passphrase that this account has kept, and can use it."""
        account = self._store.account
        if not account.shares_passphrase:
            return []
        names = [each.name for each in self.all()]
        for typed in self._store.audit.typed_names():
            if not any(keys.same_name(typed, name) for name in names):
                names.append(typed)
        return [name for name in names if name != account.name]

    def add(self, name: str, role: Role, passphrase: str) -> Account:
        self._require("manage")
        return self._store.accounts.add(name, role, passphrase)

    def update(self, account: Account) -> None:
        """Its name, its role, and whether it is disabled. What it signed keeps the old name."""
        self._require("manage")
        if account.disabled and account.uid == self._store.account.uid:
            raise Refusal(tr("You cannot disable your own account."))
        self._store.accounts.update(account)

    def reset_passphrase(self, account: Account, passphrase: str) -> None:
        """For someone else, who has forgotten theirs."""
        self._require("manage")
        if account.uid == self._store.account.uid:
            raise Refusal(tr("Changing your own passphrase takes the present one."))
        self._store.accounts.set_passphrase(account.uid, passphrase)

    def _tidy(self) -> None:
        with suppress(Refusal):  # it is tried again at the next unlocking
            export_journal.tidy(self._store)
