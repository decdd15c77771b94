"""Joining a clinic's shared records with an invitation, from the gate or from the settings."""

from collections.abc import Callable
from functools import partial
from pathlib import Path

from PySide6.QtWidgets import QLineEdit, QWidget

from mcidesk.language import tr
from mcidesk.records.models import INVITATION_SUFFIX
from mcidesk.ui import dialogs
from mcidesk.ui.access.passphrases import name_field
from mcidesk.ui.progress import reporter
from mcidesk.ui.widgets import Banner, Item, field
from mcidesk.workflow.door import Door


def join_clinic(parent: QWidget, door: Door, joined: Callable[[], object]) -> None:
    """The records are locked when `joined` is called."""
    kinds = f"MCI Desk (*{INVITATION_SUFFIX})"
    dialogs.choose_file(
        parent, tr("Choose the invitation"), kinds, partial(_ask, parent, door, joined)
    )


def tablet_name() -> tuple[QLineEdit, Item]:
    name = name_field()
    return name, field(tr("This tablet's name"), name, tr("Such as the room that it is used in."))


def _ask(parent: QWidget, door: Door, joined: Callable[[], object], path: Path) -> None:
    code, (name, named) = QLineEdit(placeholderText="XXXX-XXXX-XXXX"), tablet_name()
    own = tr(
        "This tablet's patients and visits are added to the clinic's. Its accounts, recovery key "
        "and settings give way to the clinic's: you will need an account there."
    )

    def work() -> Callable[[], None]:
        typed = path, code.text(), name.text(), reporter(dialog)
        return lambda: door.sharing.join(*typed)

    dialog = dialogs.SlowDialog(
        parent,
        tr("Join shared records"),
        Banner(own if door.exists else "", "warning"),
        field(tr("The invitation's code"), code),
        named,
        action=tr("Join"),
        work=work,
        done=lambda _: joined(),
    )
    dialog.open()
