"""The lock, the passphrase, the recovery key and backups."""

from collections.abc import Callable
from functools import partial

from PySide6.QtWidgets import QWidget

from mcidesk.language import tr, trn
from mcidesk.ui import dialogs
from mcidesk.ui.access.passphrases import NewPassphrase, secret_field
from mcidesk.ui.access.recovery_key import RecoveryKey
from mcidesk.ui.admin.backups import BackupsCard
from mcidesk.ui.desk import Desk
from mcidesk.ui.widgets import (
    STRETCH,
    Banner,
    Card,
    button,
    column,
    combo,
    field,
    label,
    row,
    tiles,
)

_IDLE_MINUTES = (1, 2, 5, 10, 15, 30, 60)


class Security(QWidget):
    def __init__(self, desk: Desk) -> None:
        super().__init__()
        self._desk, self._people = desk, desk.door.people
        if desk.door.throwaway:
            text = tr("The demonstration keeps nothing, so it has no lock, passphrase or backup.")
            self.setLayout(column(Banner(text)))
            return
        idle = combo(
            {minutes: trn("{n:,} minute", "{n:,} minutes", minutes) for minutes in _IDLE_MINUTES},
            desk.preferences.idle_minutes,
        )
        idle.activated.connect(lambda: desk.prefer(idle_minutes=idle.currentData()))
        idle.setEnabled(desk.door.may("set_up"))
        key = button(tr("Show the recovery key…"), self._show_key)
        key.setEnabled(desk.door.may("manage"))
        access = Card(
            tr("Access"),
            field(tr("Lock when idle for"), idle, tr("The app never locks during a test.")),
            row(button(tr("Change my passphrase…"), self._change_passphrase), key, STRETCH),
            STRETCH,
        )
        self.setLayout(tiles([access, BackupsCard(desk)], 2))

    def _change_passphrase(self) -> None:
        old, new = secret_field(), NewPassphrase()

        def work() -> Callable[[], None]:
            return partial(self._people.change_passphrase, old.text(), new.value())

        dialogs.SlowDialog(
            self,
            tr("Change my passphrase"),
            label(tr("The recovery key stays the same. Earlier backups keep the old passphrase.")),
            field(tr("Present passphrase"), old),
            new,
            action=tr("Change it"),
            work=work,
            done=lambda _: self._desk.notify(tr("The passphrase is changed")),
        ).open()

    def _show_key(self) -> None:
        passphrase = secret_field()
        dialogs.SlowDialog(
            self,
            tr("Show the recovery key"),
            field(tr("Your passphrase"), passphrase),
            action=tr("Show it"),
            work=lambda: partial(self._people.recovery_key, passphrase.text()),
            done=lambda key: dialogs.Dialog(self, tr("Your recovery key"), RecoveryKey(key)).open(),
        ).open()
