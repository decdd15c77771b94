"""Backups: the automatic ones, one by hand, restoring, and the reminder."""

from datetime import date
from functools import partial
from pathlib import Path

from PySide6.QtWidgets import QWidget

from mcidesk.language import later, local_moment, tr
from mcidesk.records.models import BACKUP_SUFFIX, TrailCheck
from mcidesk.ui import dialogs
from mcidesk.ui.access.restore import restore_backup
from mcidesk.ui.desk import Desk
from mcidesk.ui.progress import wait_with_progress
from mcidesk.ui.widgets import (
    STRETCH,
    Banner,
    Card,
    add,
    button,
    clear,
    column,
    facts,
    label,
    row,
    rule,
)
from mcidesk.workflow.audit import verdict
from mcidesk.workflow.backups import DAYS_KEPT, HOURS_BETWEEN, BackupState

_COPYING = later("Checking and copying the records")
_AUTOMATIC = later(
    "While the records are changing, a backup is made every {} hours, and the last "
    "one of each of {} days is kept. Choose a folder on another disk."
)


class BackupsCard(Card):
    def __init__(self, desk: Desk) -> None:
        self._desk, self._door, self._backups = desk, desk.door, desk.door.backups
        state = column()
        choose, stop = button(tr("Choose a folder…"), kind="primary"), button(tr("Turn off"))
        restore = button(tr("Restore…"), self._restore)
        by_hand = (
            button(tr("Back up…"), self._back_up),
            restore,
            button(tr("Check the records"), self._verify),
        )
        super().__init__(
            tr("Backups"),
            state,
            label(tr(_AUTOMATIC, HOURS_BETWEEN, DAYS_KEPT), "muted"),
            row(choose, stop, STRETCH),
            rule(),
            label(
                tr(
                    "A backup is one encrypted file, opened by the passphrases of its day or by "
                    "the recovery key. Only an administrator can restore one."
                ),
                "muted",
            ),
            row(*by_hand, STRETCH),
            label(tr("The records are in {}", self._backups.records_folder), "caption"),
            STRETCH,
        )
        self._state, self._stop = state, stop
        for each in (choose, stop, restore):
            each.setEnabled(self._door.may("manage"))
        choose.clicked.connect(lambda: choose_backup_folder(self, desk))
        stop.clicked.connect(self._turn_off)
        desk.backed_up.connect(self._show_state)
        self._show_state()

    def _show_state(self) -> None:
        state = self._backups.state()
        last = local_moment(state.last_at) if state.last_at else tr("Never")
        clear(self._state)
        add(
            self._state,
            facts({tr("Last backup"): last, tr("Automatic"): str(state.folder or tr("Off"))}),
        )
        if state.problem:
            add(self._state, Banner(_reminder(state), "danger"))
        self._stop.setVisible(state.folder is not None)

    def _turn_off(self) -> None:
        self._backups.use_folder(None)
        self._show_state()

    def _back_up(self) -> None:
        def saved(path: Path, _: None) -> None:
            self._desk.backed_up.emit()
            self._desk.notify(tr("Saved {path}", path=path))

        def write(path: Path) -> None:
            wait_with_progress(
                self,
                tr(_COPYING),
                lambda progress: self._backups.back_up(path, overwrite=True, progress=progress),
                partial(saved, path),
            )

        name = f"mcidesk-{date.today()}{BACKUP_SUFFIX}"
        dialogs.choose_destination(self, tr("Back up the records"), name, write)

    def _restore(self) -> None:
        restore_backup(self, self._door, self._door.account.name, self._desk.records_replaced.emit)

    def _verify(self) -> None:
        def done(check: TrailCheck) -> None:
            title = (
                tr("The audit trail was altered") if check.fault else tr("The records are sound")
            )
            dialogs.tell(
                self, title, tr("Every page passed its check. {check}", check=verdict(check))
            )

        wait_with_progress(self, tr("Checking the records"), self._backups.verify, done)


class BackupReminder(Banner):
    """Shown only while there is something to lose."""

    def __init__(self, desk: Desk) -> None:
        choose = button(tr("Choose a backup folder…"))
        super().__init__("", "warning", choose)
        self._desk = desk
        choose.setVisible(desk.door.may("manage"))
        choose.clicked.connect(lambda: choose_backup_folder(self, desk))
        desk.backed_up.connect(self._refresh)
        self._refresh()

    def _refresh(self) -> None:
        self.say(_reminder(self._desk.door.backups.state()), "warning")


def choose_backup_folder(parent: QWidget, desk: Desk) -> None:
    def use(folder: Path) -> None:
        work = partial(desk.door.backups.use_folder, folder)
        wait_with_progress(parent, tr(_COPYING), work, lambda _: desk.backed_up.emit())

    dialogs.choose_folder(parent, tr("Where to keep automatic backups"), use)


def _reminder(state: BackupState) -> str:
    if state.problem:
        return tr("The automatic backup failed. {problem}", problem=dialogs.sentence(state.problem))
    if not state.overdue or state.folder:  # with a folder, one is on its way
        return ""
    if state.last_at is None:
        return tr("These records have never been backed up.")
    return tr("The last backup was on {last_at}.", last_at=local_moment(state.last_at))
