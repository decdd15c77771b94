"""The screen in front of the records."""

from collections.abc import Callable
from functools import partial
from threading import Event
from typing import Any

from PySide6.QtCore import Signal
from PySide6.QtGui import QHideEvent, QIcon, QShowEvent
from PySide6.QtWidgets import (
    QCheckBox,
    QFrame,
    QLabel,
    QLineEdit,
    QProgressBar,
    QPushButton,
    QWidget,
)

from mcidesk import __version__
from mcidesk.errors import Refusal
from mcidesk.language import later, tr
from mcidesk.paths import resource
from mcidesk.records.refusals import Locked
from mcidesk.scoring.wording import DISCLAIMER
from mcidesk.ui import background, dialogs
from mcidesk.ui.access.join import join_clinic
from mcidesk.ui.access.passphrases import NewPassphrase, name_field, secret_field
from mcidesk.ui.access.recovery_key import RecoveryKey
from mcidesk.ui.access.restore import restore_backup
from mcidesk.ui.languages import language_choice
from mcidesk.ui.progress import Reporter, reporter
from mcidesk.ui.widgets import (
    STRETCH,
    Banner,
    Item,
    button,
    clear,
    column,
    combo,
    field,
    holder,
    label,
    row,
    scrolled,
)
from mcidesk.workflow.door import Door

_FIRST_NAME = later(
    "Whoever first unlocks an earlier version's records becomes their administrator."
)


class Gate(QWidget):
    opened = Signal()
    restored = Signal()

    def __init__(self, door: Door, reminder: str = "", name: str = "") -> None:
        """`name` is of the person who is expected, if not the last to have unlocked."""
        super().__init__()
        self._door, self._people, self._reminder = door, door.people, reminder
        self._name = name or door.people.last_name()
        self._gone = Event()
        self._form = column(gap=14)
        self._panel = holder(self._form)
        self._panel.setFixedWidth(420)
        centred = column(STRETCH, row(STRETCH, self._panel, STRETCH), STRETCH, margin=16)
        self.setLayout(row((_brand(), 2), (scrolled(centred), 3), gap=0))
        if door.exists:
            self._ask_passphrase()
        else:
            self._welcome()

    def admit(self) -> None:
        """After it was disabled, while the records were being closed."""
        self.setEnabled(True)
        self._ask_passphrase()  # the work in hand may have changed who can unlock

    def _welcome(self) -> None:
        name, passphrase = name_field(self._name), NewPassphrase()

        def create() -> None:
            who, chosen = name.text(), passphrase.value()
            self._try(lambda _: self._people.create_records(who, chosen), self._show_key)

        self._show(
            tr("Welcome"),
            tr(
                "Patients' records stay on this computer, encrypted. Choose your passphrase. "
                "Colleagues can be added later, each with their own."
            ),
            [field(tr("Your name"), name), passphrase],
            (tr("Create the records"), create),
            button(tr("Restore a backup instead…"), lambda: self._restore(name.text()), "quiet"),
            button(tr("Join shared records…"), self._join, "quiet"),
        )
        self._form.addWidget(language_choice("tab"))
        self._begin_at(name)

    def _show_key(self, key: str) -> None:
        kept = QCheckBox(tr("I have printed the key or written it down"))
        action = self._show(
            tr("Your recovery key"),
            "",
            [RecoveryKey(key), kept],
            (tr("Continue"), self.opened.emit),
        )
        action.setEnabled(False)
        kept.toggled.connect(action.setEnabled)
        self._begin_at(kept)

    def _ask_passphrase(self) -> None:
        (name, who), passphrase = self._who(), secret_field()

        def unlock() -> None:
            passphrase.selectAll()
            self._try(partial(self._people.unlock, who(), passphrase.text()), self._open)

        def forgot() -> None:
            self._name = who()
            self._ask_key()

        self._show(
            tr("Unlock"),
            tr("The records are locked."),
            [
                Banner(self._reminder, "warning"),
                field(tr("Your name"), name, "" if self._people.names() else tr(_FIRST_NAME)),
                field(tr("Passphrase"), passphrase),
            ],
            (tr("Unlock"), unlock),
            button(tr("Forgot the passphrase?"), forgot, "quiet"),
            button(tr("Restore a backup…"), lambda: self._restore(who()), "quiet"),
        )
        self._form.addWidget(language_choice("tab"))
        self._begin_at(passphrase if who() else name)

    def _ask_key(self) -> None:
        name, key, passphrase = name_field(self._name), QLineEdit(), NewPassphrase()
        key.setPlaceholderText(tr("Eight groups of four characters"))

        def recover() -> None:
            typed = name.text(), key.text(), passphrase.value()
            self._try(partial(self._people.recover, *typed), self._open)

        self._show(
            tr("Use the recovery key"),
            tr(
                "It was shown for printing when the records were created. An administrator can "
                "also set you a new passphrase, in Settings."
            ),
            [field(tr("Your name"), name), field(tr("Recovery key"), key), passphrase],
            (tr("Set the passphrase and unlock"), recover),
            button(tr("Back"), self._ask_passphrase, "quiet"),
        )
        self._begin_at(key)

    def _restore(self, name: str) -> None:
        restore_backup(self, self._door, name, self.restored.emit)

    def _join(self) -> None:
        join_clinic(self, self._door, self._ask_passphrase)

    def _begin_at(self, editor: QWidget) -> None:
        self.setFocusProxy(editor)
        self.setFocus()

    def hideEvent(self, event: QHideEvent) -> None:
        if not event.spontaneous():  # as it is when the window is only minimised
            self._gone.set()

    def showEvent(self, event: QShowEvent) -> None:
        self._gone.clear()
        self.setFocus()

    def _who(self) -> tuple[QWidget, Callable[[], str]]:
        """A list of the accounts; but any name can claim records that have none yet."""
        if names := self._people.names():
            listed = combo({name: name for name in names}, self._name)
            listed.activated.connect(lambda: self.setFocus())
            return listed, listed.currentText
        typed = name_field(self._name)
        return typed, typed.text

    def _open(self, _: object) -> None:
        self.opened.emit()

    def _show(
        self,
        title: str,
        text: str,
        items: list[Item],
        action: tuple[str, Callable[[], object]],
        *others: QWidget,
    ) -> QPushButton:
        clear(self._form)
        self._problem, self._progress = Banner(), QProgressBar(maximum=0)
        self._progress.hide()
        self._action = button(action[0], lambda: self._attempt(action[1]), "primary")
        lead = [label(text, "muted")] if text else []
        ending = self._problem, self._progress, self._action, row(*others)
        form = holder(column(label(title, "title"), *lead, *items, *ending))
        self._form.addWidget(form)
        for editor in form.findChildren(QLineEdit):
            editor.returnPressed.connect(self._action.click)
        return self._action

    def _attempt(self, step: Callable[[], object]) -> None:
        self._problem.say("")
        try:
            step()
        except Refusal as refusal:
            self._refused(refusal)

    def _try(self, work: Callable[[Reporter], Any], done: Callable[[Any], object]) -> None:
        """Deriving the key is slow on purpose, and an upgrade of the records can take minutes."""
        upgrading = background.relay(self._action, self._show_upgrade)
        move = reporter(self._progress.parentWidget() or self)

        def progress(part: float) -> None:
            if self._gone.is_set():  # the upgrade is undone, and the app can close at once
                raise Locked(tr("The window was closed."))
            upgrading()
            move(part)

        self._set_busy(True)
        background.run(self._action, partial(work, progress), done, self._refused)

    def _show_upgrade(self) -> None:
        if self._progress.isHidden():
            self._problem.say(tr("Bringing the records up to date. This happens once."))
            self._progress.show()

    def _set_busy(self, busy: bool) -> None:
        self._progress.hide()
        for each in self._panel.findChildren(QPushButton):
            each.setDisabled(busy)

    def _refused(self, refusal: Refusal) -> None:
        self._set_busy(False)
        self._problem.say(dialogs.sentence(refusal), "danger")


def _brand() -> QFrame:
    mark = QLabel()
    mark.setPixmap(QIcon(str(resource("icons", "mcidesk.png"))).pixmap(88))
    panel = QFrame()
    panel.setObjectName("brand")
    panel.setLayout(
        column(
            STRETCH,
            mark,
            label("MCI Desk", "display"),
            label(tr("Drawing tests for the memory clinic"), "heading"),
            label(tr("Clock, cube, trails and complex figure, by pen or from paper."), "muted"),
            STRETCH,
            label(tr(DISCLAIMER), "caption"),
            label(tr("Version {version}", version=__version__), "caption"),
            margin=48,
        )
    )
    return panel
