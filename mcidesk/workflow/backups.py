"""Checking the records, backing them up by hand or by themselves, and restoring them."""

import hashlib
import secrets
from contextlib import suppress
from dataclasses import dataclass
from datetime import datetime, timedelta
from pathlib import Path
from threading import Event

from mcidesk.errors import Refusal
from mcidesk.language import tr
from mcidesk.records.models import BACKUP_SUFFIX, Setting, TrailCheck
from mcidesk.records.progress import Progress, share, unwatched
from mcidesk.records.refusals import Locked, NotAllowed
from mcidesk.records.restore import Restore
from mcidesk.records.store import Store
from mcidesk.workflow.area import Area, may

HOURS_BETWEEN = 2
DAYS_KEPT = 14
_OVERDUE = timedelta(days=7)


class BackupPlan(Setting):
    key = "backups"
    folder: str = ""
    """Empty for no automatic backups."""
    tag: str = ""
    """Shapes the files' names, so that two clinics that share a folder leave each other's alone."""


@dataclass(frozen=True)
class BackupState:
    folder: Path | None
    last_at: datetime | None
    problem: str
    """Why the last automatic backup failed, if it did."""
    overdue: bool
    """There are changes to lose, and no backup from the last week."""


class Backups(Area):
    def __init__(self, store: Store) -> None:
        super().__init__(store)
        self._problem = ""
        self._stopping = Event()

    @property
    def records_folder(self) -> Path:
        return self._store.folder

    def verify(self, progress: Progress = unwatched) -> TrailCheck:
        """Raises `Damaged` for a bad page; what it returns says whether the trail is sound."""
        self._store.verify(share(progress, 0, 0.8))
        self._store.audit.record("verified")
        return self._store.audit.check()

    def state(self) -> BackupState:
        store = self._store
        folder, last_at = store.settings.get(BackupPlan).folder, store.audit.latest("backed_up")
        overdue = (
            not (store.throwaway or self._is_within(last_at, _OVERDUE))
            and store.audit.latest("visit_started") is not None
            and store.audit.changed_since("backed_up")
        )
        return BackupState(Path(folder) if folder else None, last_at, self._problem, overdue)

    def back_up(
        self, path: Path, *, overwrite: bool = False, progress: Progress = unwatched
    ) -> None:
        self._store.back_up(path, overwrite=overwrite, progress=progress)

    def use_folder(self, folder: Path | None, progress: Progress = unwatched) -> None:
        """For automatic backups. The first is made at once, so a bad folder is never accepted."""
        self._require("manage")
        tag = self._store.settings.get(BackupPlan).tag or secrets.token_hex(2)
        plan = BackupPlan(folder=str(folder.absolute()) if folder else "", tag=tag)
        if folder:
            self._back_up_by(plan, progress)
        self._store.settings.put(plan)
        self._problem = ""

    def is_due(self) -> bool:
        audit = self._store.audit
        return (
            bool(self._store.settings.get(BackupPlan).folder)
            and not self._is_within(audit.latest("backed_up"), timedelta(hours=HOURS_BETWEEN))
            and audit.changed_since("backed_up")
        )

    def run_automatic(self) -> None:
        """Any failure is kept for `state`, as nobody is waiting for this."""

        def go_on(_done: float) -> None:
            if self._stopping.is_set():
                raise Locked(tr("The records are locked."))

        self._stopping.clear()
        try:
            self._back_up_by(self._store.settings.get(BackupPlan), go_on)
            self._problem = ""
        except Locked:
            pass
        except Refusal as refusal:
            self._problem = str(refusal)

    def stop_automatic(self) -> None:
        """Before locking. The backup is made after the next unlocking instead."""
        self._stopping.set()

    def prepare_restore(
        self,
        path: Path,
        name: str,
        passphrase: str,
        recovery_key: str | None = None,
        progress: Progress = unwatched,
    ) -> Restore:
        """Check a backup and work out what restoring it would lose. Nothing is replaced yet."""
        if not self._store.locked:
            self._require("manage")
        self.stop_automatic()
        restore = Restore(self._store, path, name, passphrase, recovery_key, progress)
        account = restore.account
        if recovery_key is None and not (account and may(account, "manage")):
            restore.discard()
            raise NotAllowed(
                tr(
                    "Only an administrator can restore a backup. If your passphrase has changed "
                    "since it was made, unlock first and restore from Settings, or use the "
                    "recovery key."
                )
            )
        return restore

    def _back_up_by(self, plan: BackupPlan, progress: Progress) -> None:
        """One file for each day, replaced as the day goes on.

        A restore begins a new series: the files from before it may hold the only copy of what it
        lost, or be those of another computer that is still in use.
        """
        series = f"{plan.tag} {self._store.audit.latest('restored')}".encode()
        folder, start = Path(plan.folder), f"mcidesk-auto-{hashlib.sha256(series).hexdigest()[:6]}-"
        if not folder.is_dir():
            raise Refusal(
                tr("{folder}: the folder is not there. Is its disk connected?", folder=folder)
            )
        path = folder / f"{start}{self._store.now():%Y-%m-%d}{BACKUP_SUFFIX}"
        self._store.back_up(path, overwrite=True, progress=progress)
        earlier = sorted(p for p in folder.glob(f"{start}????-??-??{BACKUP_SUFFIX}") if p < path)
        for old in earlier[: 1 - DAYS_KEPT]:
            with suppress(OSError):
                old.unlink()

    def _is_within(self, moment: datetime | None, span: timedelta) -> bool:
        """A time in the future, after the clock was put right, does not hold backups off."""
        return moment is not None and timedelta() <= self._store.now() - moment < span
