"""The people who can unlock the records, as an administrator sees them."""

from collections.abc import Callable
from functools import partial

from PySide6.QtWidgets import QCheckBox, QWidget

from mcidesk.language import later, tr
from mcidesk.records.models import Account, Role
from mcidesk.ui import dialogs
from mcidesk.ui.access.passphrases import NewPassphrase, name_field
from mcidesk.ui.desk import Desk
from mcidesk.ui.page import OneLine
from mcidesk.ui.widgets import (
    STRETCH,
    Banner,
    Card,
    Choice,
    Item,
    add,
    button,
    clear,
    column,
    facts,
    field,
    label,
    pill,
    row,
    rule,
)
from mcidesk.workflow.door import Door

_ROLES: dict[Role, str] = {
    "assistant": later("Adds patients, gives tests and scores them."),
    "clinician": later("Also signs and amends visits, exports tables and changes the settings."),
    "administrator": later("Also manages people, models and backups, and deletes patients."),
}
_MOST_NAMES = 3
_HAND_OVER = later("Let them type it: whoever knows a passphrase can sign in that name.")


class PeoplePanel(QWidget):
    def __init__(self, desk: Desk) -> None:
        super().__init__()
        self._desk, self._door = desk, desk.door
        if self._door.throwaway:
            self.setLayout(
                column(Banner(tr("The demonstration keeps nothing, so it has no accounts.")))
            )
            return
        self._rows = column(gap=10)
        adding = button(tr("Add a person…"), self._add, "primary")
        adding.setEnabled(self._door.may("manage"))
        people = Card("", row((label(tr("People"), "heading"), 1), adding), self._rows, STRETCH)
        roles = Card(
            tr("Roles"),
            facts({tr(role).capitalize(): tr(text) for role, text in _ROLES.items()}),
            label(tr("Each has their own passphrase, and all open the same records."), "caption"),
            STRETCH,
        )
        self.setLayout(row((people, 3), (roles, 2)))
        self._list()

    def _list(self) -> None:
        clear(self._rows)
        add(self._rows, Banner(_sharing(self._door), "warning"))
        for account in sorted(self._door.people.all(), key=lambda each: each.disabled):
            add(self._rows, rule(), self._row(account))

    def _changed(self) -> None:
        self._list()
        self._desk.people_changed.emit()

    def _row(self, account: Account) -> Item:
        own = account.uid == self._door.account.uid
        role = tr(account.role).capitalize() + (tr(" · you") if own else "")
        parts: list[Item] = [pill(tr("Disabled"))] if account.disabled else []
        if self._door.may("manage"):
            actions = {tr("Edit"): self._edit}
            if not (own or account.disabled):
                actions = {tr("New passphrase"): self._reset} | actions
            for title, action in actions.items():
                parts.append(each := button(f"{title}…", partial(action, account)))
                each.setAccessibleName(f"{title}: {account.name}")
        who = column(OneLine(account.name, "strong"), OneLine(role, "muted"), gap=0)
        return row((who, 1), *parts)

    def _add(self) -> None:
        name, role, passphrase = name_field(), _role_choice("clinician"), NewPassphrase()

        def work() -> Callable[[], Account]:
            return partial(self._door.people.add, name.text(), role.value(), passphrase.value())

        dialogs.SlowDialog(
            self,
            tr("Add a person"),
            field(tr("Name"), name, tr("As it should appear on a signed report.")),
            field(tr("Role"), role),
            passphrase,
            label(tr(_HAND_OVER), "caption"),
            action=tr("Add"),
            work=work,
            done=lambda _: self._changed(),
        ).open()

    def _edit(self, account: Account) -> None:
        name, role = name_field(account.name), _role_choice(account.role)
        disabled = QCheckBox(tr("Disabled: cannot unlock the records"))
        disabled.setChecked(account.disabled)
        disabled.setEnabled(account.uid != self._door.account.uid)

        def save() -> None:
            changes = {"name": name.text(), "role": role.value(), "disabled": disabled.isChecked()}
            self._door.people.update(account.model_copy(update=changes))
            self._changed()

        hint = tr("What is signed already keeps the name that it was signed with.")
        form = field(tr("Name"), name, hint), field(tr("Role"), role), disabled
        dialogs.Dialog(self, tr("Edit a person"), *form, action=tr("Save"), then=save).open()

    def _reset(self, account: Account) -> None:
        passphrase = NewPassphrase()
        dialogs.SlowDialog(
            self,
            tr("Set a new passphrase"),
            label(tr("For {}. {}", account.name, tr(_HAND_OVER))),
            passphrase,
            action=tr("Set it"),
            work=lambda: partial(self._door.people.reset_passphrase, account, passphrase.value()),
            done=lambda _: self._desk.notify(tr("The passphrase is changed")),
        ).open()


class SharingReminder(Banner):
    """Until the passphrase is changed, colleagues who unlock as they always did sign as another."""

    def __init__(self, desk: Desk) -> None:
        people = button(tr("People…"), partial(desk.go, "settings", None, "people"))
        super().__init__(_sharing(desk.door), "warning", people)


def _sharing(door: Door) -> str:
    if not (names := door.people.still_sharing()):
        return ""
    others = ", ".join(names[:_MOST_NAMES]) + (tr(" and others") if names[_MOST_NAMES:] else "")
    return tr(
        "Whoever knows the old shared passphrase now works and signs as {name}. See "
        "that each colleague has an account ({others}), then change your passphrase "
        "under Security.",
        name=door.account.name,
        others=others,
    )


def _role_choice(current: Role) -> Choice:
    return Choice({role: tr(role).capitalize() for role in _ROLES}, current)
