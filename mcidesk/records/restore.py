"""Putting a backup in place of the records, without undoing what they know must stay done.

The present records lend the backup their audit trail, their counters and their accounts, and it
loses the patients and consents that they have seen deleted or withdrawn.
"""

from collections import Counter
from collections.abc import Callable, Iterable
from contextlib import ExitStack
from pathlib import Path
from threading import Lock
from typing import TypeVar

from mcidesk.errors import Refusal
from mcidesk.language import tr
from mcidesk.records import backup, chain, folder, keys
from mcidesk.records.accounts import tidy_name
from mcidesk.records.keys import Wrapped
from mcidesk.records.models import Account, Patient, RestorePreview, Withdrawals
from mcidesk.records.progress import Progress, share, unwatched
from mcidesk.records.refusals import Damaged, TooNew
from mcidesk.records.store import Store

T = TypeVar("T")

_COUNTERS = "SELECT name, seq FROM sqlite_sequence"
_ABOUT_THE_COMPUTER = ("backups", "screens", "sharing")
"""Settings that must not go back in time: the disk or the screen may have been changed since."""
_ABOUT_THE_CLINIC = ("sharing", "tablet")
"""Settings that mean nothing to the backup of another clinic's records."""


class Restore:
    """A backup that is unpacked and has passed every check. Call `finish` or `discard`."""

    def __init__(
        self,
        store: Store,
        path: Path,
        name: str,
        passphrase: str,
        recovery_key: str | None = None,
        progress: Progress = unwatched,
    ) -> None:
        """`passphrase` was `name`'s when the backup was made; with the key, it is their new one."""
        self._store, self._name, self._passphrase = store, tidy_name(name), passphrase
        self._key: Wrapped | None = None
        self._partly_read = False
        self._trail_fault: str | None = None
        self._decided = Lock()
        """Taken, and never given back, by the first of `finish` and `discard`."""
        with ExitStack() as held:
            staged = held.enter_context(folder.staging(store.folder.parent, folder.INCOMING))
            backup.unpack_backup(path, staged, share(progress, 0, 0.2))
            self._backup = held.enter_context(store.like(staged))
            try:
                self._open_backup(recovery_key, share(progress, 0.2, 0.8))
            except Damaged as error:
                raise backup.damaged_backup(path) from error
            except TooNew as error:
                message = tr(
                    "{path}: made by a newer version of MCI Desk. Update the app.", path=path
                )
                raise TooNew(message) from error
            self._present: Store | None = store
            try:
                if store.locked:
                    self._present = held.enter_context(store.like(store.folder))
                    self._present.connect(self._backup.database.secret, share(progress, 0.8, 1))
                self.preview = self._compare()
            except (Damaged, TooNew):
                self._present = None
                self.preview = self._compare()
            self._held = held.pop_all()

    @property
    def account(self) -> Account | None:
        """Who is restoring, as the newest records know them; None if they would not be let in."""
        if not self._store.locked:
            return self._store.account
        accounts = (self._with_present_accounts or self._backup).accounts
        if not accounts.all():
            return Account(name=self._name, role="administrator")
        return accounts.holder(self._name, self._key) if self._key else accounts.named(self._name)

    def finish(self) -> Path | None:
        """Returns the folder to which the replaced records were moved, if there were any."""
        if not self._decided.acquire(blocking=False):
            raise Refusal(tr("Nothing was restored. Cancel, and choose the backup again."))
        store, database = self._store, self._backup.database
        with self._held:
            database.account = self.account or Account(name=self._name, role="administrator")
            if self._present:
                self._carry_over(self._present)
            self._settle_accounts()
            self._backup.audit.record("restored")
            secret, account = database.secret, database.account
            was_open = None if store.locked else store.database.secret
            for each in filter(None, (self._backup, self._present, store)):
                each.database.disconnect()
            try:
                replaced = folder.put_in_place(self._backup.folder)
            except OSError:
                if was_open and store.exists:
                    store.connect(was_open)
                raise
        store.connect(secret)
        store.act_as(account)
        return replaced

    def discard(self) -> None:
        """It does nothing once `finish` has begun, on whatever thread."""
        if self._decided.acquire(blocking=False):
            self._held.close()

    def _open_backup(self, recovery_key: str | None, progress: Progress) -> None:
        if recovery_key is None:
            slots = keys.read_key_file(self._backup.folder / folder.KEY_FILE)
            secret, self._key = keys.open_slot(slots, self._name, self._passphrase)
            self._backup.connect(secret, share(progress, 0, 0.5))
        else:
            keys.check_passphrase(self._passphrase)
            self._backup.connect_by_recovery_key(recovery_key, share(progress, 0, 0.5))
        self._backup.verify(share(progress, 0.5, 1))

    @property
    def _with_present_accounts(self) -> Store | None:
        """The present records, if their people and passphrases can serve for the backup's."""
        present = self._present
        related = present and present.database.secret == self._backup.database.secret
        return present if present and related and present.accounts.all() else None

    def _settle_accounts(self) -> None:
        accounts = self._backup.accounts
        if present := self._with_present_accounts:
            accounts.copy_from(present.accounts)
        if self._key is None:
            accounts.recover(self._name, self._passphrase)
        elif not (present and present is self._store):
            accounts.admit(self._name, self._key)

    def _compare(self) -> RestorePreview:
        made_at = self._backup.audit.latest() or self._store.now()
        sizes = {
            "patients": self._backup.patients.count(),
            "visits": len(self._backup.visits.ids()),
        }
        if (present := self._present) is None:
            return RestorePreview(made_at=made_at, **sizes, unreadable=self._store.exists)
        present.accounts.all()  # damage to these must show now, and not half-way through
        present.database.rows(_COUNTERS)
        self._trail_fault = chain.check(present.database).fault
        later = self._later_entries(present)
        kept = {patient.uid for patient in self._backup.patients.all()}
        patients = self._if_sound(present.patients.all)
        had, has = _visits(self._backup), dict(self._if_sound(lambda: _visits(present).items()))
        differing = [uid for uid, state in has.items() if had.get(uid) != state]
        edited = {row.patient_uid for row in later if row.code == "patient_changed"}
        return RestorePreview(
            made_at=made_at,
            **sizes,
            lost_patients=tuple(p for p in patients if p.uid not in kept),
            lost_visits=sum(uid not in had for uid in differing),
            lost_signatures=sum(max(0, has[u][0] - had.get(u, (0,))[0]) for u in differing),
            changed_visits=sum(uid in had for uid in differing),
            changed_patients=len(edited & kept & {p.uid for p in patients}),
            deletions=len(self._deleted(later)),
            withdrawals=len(self._withdrawn(present, later)),
            partly_read=self._partly_read,
        )

    def _if_sound(self, read: Callable[[], Iterable[T]]) -> list[T]:
        """Damage is the usual reason to restore. While the trail is whole, it alone will do."""
        try:
            return list(read())
        except Damaged:
            self._partly_read = True
            return []

    def _later_entries(self, present: Store) -> list[chain.Row]:
        """The present trail's entries that the backup's lacks."""
        known, later = Counter(map(chain.fingerprint, chain.rows(self._backup.database))), []
        for row in chain.rows(present.database):
            known[mark := chain.fingerprint(row)] -= 1
            if known[mark] < 0:
                later.append(row)
        return later

    def _deleted(self, later: list[chain.Row]) -> list[Patient]:
        gone = {row.patient_uid for row in later if row.code == "patient_deleted"}
        return [patient for patient in self._backup.patients.all() if patient.uid in gone]

    def _withdrawn(self, present: Store, later: list[chain.Row]) -> list[Patient]:
        """The trail answers for someone whom an earlier restore took out of the present records."""
        consents = {
            row.patient_uid: False
            for row in later
            if row.code == "patient_changed" and "research_consent" in row.details
        }
        consents |= {p.uid: p.research_consent for p in self._if_sound(present.patients.all)}
        deleted = self._deleted(later)
        return [
            patient
            for patient in self._backup.patients.all()
            if patient.research_consent
            and not consents.get(patient.uid, True)
            and patient not in deleted
        ]

    def _carry_over(self, present: Store) -> None:
        restored, database = self._backup, self._backup.database
        later = self._later_entries(present)
        with restored.together():
            for row in later:
                chain.append(database, row)
            if self._trail_fault:
                restored.audit.record("replaced_trail_broken")
            for patient in self._withdrawn(present, later):
                restored.patients.update(patient.model_copy(update={"research_consent": False}))
            for patient in self._deleted(later):
                restored.audit.record("patient_deleted", patient.id)
                restored.patients.remove(patient.uid)
            restored.filing.refile()
            for row in later:
                if row.code == "visit_deleted":
                    database.rows(
                        """DELETE FROM visits WHERE uid = ? AND NOT EXISTS
                           (SELECT 1 FROM versions WHERE visit_id = visits.id AND signed)""",
                        (row.visit_uid,),
                    )
            highest: Counter[str] = Counter(dict(database.rows(_COUNTERS)))
            highest |= Counter(dict(present.database.rows(_COUNTERS)))
            database.rows("DELETE FROM sqlite_sequence")
            for counter in highest.items():
                database.insert("INSERT INTO sqlite_sequence VALUES (?, ?)", counter)
            # Any that the backup lacks come too, such as the secret behind research ids.
            settings = "SELECT name, value FROM settings"
            for name, value in self._if_sound(lambda: present.database.rows(settings)):
                if name.startswith(_ABOUT_THE_CLINIC) and not self._with_present_accounts:
                    continue
                clash = "REPLACE" if name in _ABOUT_THE_COMPUTER else "IGNORE"
                database.insert(f"INSERT OR {clash} INTO settings VALUES (?, ?)", (name, value))
            if restored.is_shared:
                uids = self._if_sound(lambda: _unsent_withdrawals(present, later))
                uids += restored.settings.get(Withdrawals).uids
                restored.settings.put(Withdrawals(uids=uids), audited=False)


def _unsent_withdrawals(present: Store, later: list[chain.Row]) -> list[str]:
    """The server would otherwise give these patients back with their consent."""
    if not present.database.has_ledger:
        return []
    sql = "SELECT key FROM touched UNION SELECT key FROM flagged WHERE flag = 'unsent'"
    unsent = {key.removeprefix("patient/") for (key,) in present.database.rows(sql)}
    changed = {row.patient_uid for row in later if "research_consent" in row.details}
    patients = (present.patients.known_as(uid) for uid in unsent & changed)
    return [patient.uid for patient in patients if patient and not patient.research_consent]


def _visits(store: Store) -> dict[str, tuple[int, int]]:
    """Each visit's number of signed versions, and of the changes that the trail records."""
    rows = store.database.rows(
        """SELECT uid, (SELECT sum(signed) FROM versions WHERE visit_id = visits.id),
                  (SELECT count(*) FROM audit WHERE visit_uid = uid AND action IN ('edit', 'sign'))
           FROM visits"""
    )
    return {uid: (signed, changes) for uid, signed, changes in rows}
