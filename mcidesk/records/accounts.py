"""The people who can unlock the records, each with a passphrase of their own.

The database says whose passphrase is what. The key file is a copy of that, for use before the
database is open. A change goes into the file beside what it replaces, is committed in the database,
and only then leaves the file alone: wherever it stops, exactly one of the two passphrases works.
"""

import unicodedata
from contextlib import suppress
from pathlib import Path

from mcidesk.errors import Refusal
from mcidesk.language import tr
from mcidesk.records import keys
from mcidesk.records.audit import Audit
from mcidesk.records.database import Database
from mcidesk.records.events import Detail
from mcidesk.records.folder import KEY_FILE
from mcidesk.records.keys import Slot, Wrapped
from mcidesk.records.models import LONGEST_ACCOUNT_NAME, Account, Role
from mcidesk.records.refusals import WrongSecret


def tidy_name(name: str) -> str:
    name = " ".join(unicodedata.normalize("NFC", name).split())
    if not name:
        raise Refusal(tr("Please give a name. It goes on visits, signatures and the audit trail."))
    if len(name) > LONGEST_ACCOUNT_NAME:
        raise Refusal(
            tr(
                "A name can have at most {longest_account_name} characters.",
                longest_account_name=LONGEST_ACCOUNT_NAME,
            )
        )
    return name


def _with_own_passphrase(account: Account) -> Account:
    return account.model_copy(update={"shares_passphrase": False})


class Accounts:
    def __init__(self, database: Database, audit: Audit) -> None:
        self._db = database
        self._audit = audit

    def all(self) -> list[Account]:
        """In the order in which they were added. None is ever removed."""
        return [account for account, _ in self._with_keys()]

    def named(self, name: str) -> Account | None:
        return next((each for each in self.all() if keys.same_name(each.name, name)), None)

    def holder(self, name: str, wrapped: Wrapped) -> Account | None:
        """The enabled account of this name, if this is its present passphrase."""
        named = (pair for pair in self._with_keys() if keys.same_name(pair[0].name, name))
        return next((each for each, key in named if key == wrapped and not each.disabled), None)

    def found(self, name: str, wrapped: Wrapped, *, shared: bool = False) -> None:
        """Make the first account, and put it at the desk."""
        account = Account(name=tidy_name(name), role="administrator", shares_passphrase=shared)
        self._db.account = account
        self._save(account, wrapped, "account_added", name=account.name, role=account.role)

    def admit(self, name: str, wrapped: Wrapped) -> None:
        """Put the owner of this passphrase at the desk.

        Records from before there were accounts take whoever opens them as their administrator.
        """
        if not self.all():
            self.found(name, wrapped, shared=True)
        elif account := self.holder(name, wrapped):
            self._db.account = account
            self.mend_key_file()
        else:
            raise WrongSecret(tr("That is not the passphrase."))

    def recover(self, name: str, passphrase: str) -> None:
        """For the holder of the recovery key. A name that is new becomes an administrator."""
        wrapped = keys.wrap(self._db.secret, passphrase)
        account = self.named(name) or Account(name=tidy_name(name), role="administrator")
        if account.disabled:
            raise Refusal(tr("{name}'s account is disabled.", name=account.name))
        self._db.account = account = _with_own_passphrase(account)
        self._save(account, wrapped, "recovered" if self.named(name) else "recovered_as_new")

    def add(self, name: str, role: Role, passphrase: str) -> Account:
        account = Account(name=tidy_name(name), role=role)
        wrapped = keys.wrap(self._db.secret, passphrase)
        self._save(account, wrapped, "account_added", name=account.name, role=role)
        return account

    def update(self, account: Account) -> None:
        """Its name, its role, and whether it is disabled."""
        account = account.model_copy(update={"name": tidy_name(account.name)})
        [before] = [each for each in self.all() if each.uid == account.uid]
        if account == before:
            return
        code = "account_changed"
        if account.disabled != before.disabled:
            code = "account_disabled" if account.disabled else "account_enabled"
        about = {"was": before.name, "name": account.name, "role": account.role}
        self._save(account, self._key(account), code, **about)

    def set_passphrase(self, uid: str, passphrase: str) -> None:
        [account] = [each for each in self.all() if each.uid == uid]
        code = "passphrase_changed" if uid == self._db.account.uid else "passphrase_reset"
        wrapped = keys.wrap(self._db.secret, passphrase)
        self._save(_with_own_passphrase(account), wrapped, code, name=account.name)

    def confirm(self, passphrase: str) -> None:
        """Refuse any passphrase but that of the account at the desk."""
        keys.unwrap(self._key(self._db.account), passphrase)

    def copy_from(self, other: "Accounts") -> None:
        """Have the people and passphrases of other records that share this secret."""
        with self._db.transaction():
            self._db.rows("DELETE FROM accounts")
            for account, wrapped in other._with_keys():
                self._write(account, wrapped)
        keys.write_key_file(self._key_file, self.slots())

    def take(self, account: Account, wrapped: Wrapped) -> None:
        """As another tablet left it. Call `mend_key_file` once the transaction has ended."""
        slots = keys.read_key_file(self._key_file) if self._key_file.exists() else []
        keys.write_key_file(self._key_file, [*slots, Slot(name=account.name, key=wrapped)])
        self._write(account, wrapped)
        if account.uid == self._db.account.uid:
            self._db.account = account

    def slots(self) -> list[Slot]:
        """What the key file should hold."""
        enabled = [pair for pair in self._with_keys() if not pair[0].disabled]
        return [Slot(name=account.name, key=wrapped) for account, wrapped in enabled]

    @property
    def _key_file(self) -> Path:
        if self._db.path is None:
            raise Refusal(tr("The demonstration keeps nothing, so it has no accounts."))
        return self._db.path.with_name(KEY_FILE)

    def _save(self, account: Account, wrapped: Wrapped, code: str, **about: Detail) -> None:
        with self._db.held():
            others = [each for each in self.all() if each.uid != account.uid]
            if any(keys.same_name(each.name, account.name) for each in others):
                raise Refusal(tr("There is an account called {name} already.", name=account.name))
            if not any(a.role == "administrator" and not a.disabled for a in [*others, account]):
                raise Refusal(tr("The records need an administrator. Make someone else one first."))
            # With no account yet, the slot has no name, so that any can still claim the records.
            new = Slot(name=account.name if self.all() else "", key=wrapped)
            try:
                keys.write_key_file(self._key_file, [*self.slots(), new])
                with self._db.transaction():
                    self._write(account, wrapped)
                    self._audit.record(code, None, None, **about)
            finally:
                self.mend_key_file()
            if account.uid == self._db.account.uid:
                self._db.account = account

    def mend_key_file(self) -> None:
        """A slot that the database does not know opens nothing, so this can wait if it must."""
        with suppress(Refusal):
            if (slots := self.slots()) and slots != keys.read_key_file(self._key_file):
                keys.write_key_file(self._key_file, slots)

    def _write(self, account: Account, wrapped: Wrapped) -> None:
        self._db.insert(
            """INSERT INTO accounts VALUES (?1, ?2, ?3)
               ON CONFLICT DO UPDATE SET details = ?2, wrapped = ?3""",
            (account.uid, account.model_dump_json(), wrapped.model_dump_json()),
        )

    def _key(self, account: Account) -> Wrapped:
        for each, wrapped in self._with_keys():
            if each.uid == account.uid:
                return wrapped
        raise Refusal(tr("That account is not in the records."))

    def _with_keys(self) -> list[tuple[Account, Wrapped]]:
        return [
            (Account.model_validate_json(details), Wrapped.model_validate_json(wrapped))
            for details, wrapped in self._db.rows(
                "SELECT details, wrapped FROM accounts ORDER BY rowid"
            )
        ]
