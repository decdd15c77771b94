"""The settings for sharing: the server, how things stand, and the tablets."""

from collections.abc import Callable
from functools import partial
from pathlib import Path

from PySide6.QtWidgets import QLineEdit, QPushButton, QWidget

from mcidesk.errors import Refusal
from mcidesk.language import local_date, local_moment, tr
from mcidesk.records.models import INVITATION_SUFFIX
from mcidesk.ui import dialogs
from mcidesk.ui.access.join import join_clinic, tablet_name
from mcidesk.ui.access.passphrases import secret_field
from mcidesk.ui.date_field import number_field, number_in
from mcidesk.ui.desk import Desk
from mcidesk.ui.page import OneLine, menu_button
from mcidesk.ui.widgets import (
    STRETCH,
    Banner,
    Card,
    Item,
    Kind,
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
    tiles,
)
from mcidesk.workflow.sharing import Address, SharingState, TabletListing, authority_in


class SharingPanel(QWidget):
    def __init__(self, desk: Desk) -> None:
        super().__init__()
        self._desk, self._door = desk, desk.door
        if self._door.throwaway:
            self.setLayout(column(Banner(tr("The demonstration cannot be shared."))))
        elif desk.sharer is None:
            self.setLayout(tiles(self._offers(), 2))
        else:
            self._standing = column()
            self.setLayout(tiles([self._server(), self._tablets()], 2))
            desk.sharer.changed.connect(self._show_standing)
            self._show_standing()

    def _offers(self) -> list[QWidget]:
        first = tr(
            "Tablets share through a PostgreSQL database that the clinic sets up. It holds nothing "
            "readable, and each tablet keeps working without it."
        )
        start = self._for_admin(tr("Share these records…"), self._ask_for_server, "primary")
        other = tr("Ask for an invitation on a tablet that shares already.")
        return [
            Card(tr("The first tablet"), label(first, "muted"), STRETCH, row(start, STRETCH)),
            Card(
                tr("Another tablet"),
                label(other, "muted"),
                STRETCH,
                row(self._for_admin(tr("Join shared records…"), self._join), STRETCH),
            ),
        ]

    def _server(self) -> Card:
        more = menu_button(
            tr("More"),
            {
                tr("Server details…"): self._ask_for_server,
                tr("Join shared records…"): self._join,
                tr("Stop sharing…"): self._ask_to_stop,
            },
        )
        more.setEnabled(self._door.may("manage"))
        assert self._desk.sharer
        now = button(tr("Share now"), self._desk.sharer.hurry)
        return Card(tr("Sharing"), self._standing, STRETCH, row(now, more, STRETCH))

    def _show_standing(self) -> None:
        if self._desk.sharer is None:
            return
        state, address = self._desk.sharer.state, self._door.sharing.address
        shown = {
            tr("Server"): f"{address.host}:{address.port}/{address.database}",
            tr("Last shared"): local_moment(state.shared_at) if state.shared_at else tr("Never"),
            tr("Waiting here"): _waiting(state),
        }
        clear(self._standing)
        problem = Banner(state.problem, "warning" if state.offline else "danger")
        add(self._standing, problem, facts(shown))

    def _tablets(self) -> Card:
        invite = self._for_admin(tr("Invite a tablet…"), self._invite, "primary")
        card = Card("", row((label(tr("Tablets"), "heading"), 1), invite))
        for tablet in self._door.sharing.tablets():
            day = local_date(tablet.joined_at) if tablet.joined_at else ""
            joined = OneLine(tr("Joined on {day}", day=day), "muted")
            if tablet.shut_out or tablet.own:
                last: Item = pill(tr("Shut out") if tablet.shut_out else tr("This tablet"))
            else:
                last = each = self._for_admin(tr("Shut out…"), partial(self._ask_to_shut, tablet))
                each.setAccessibleName(tr("Shut out {name}", name=tablet.name))
            who = column(OneLine(tablet.name, "strong"), joined, gap=0)
            add(card.body, rule(), row((who, 1), last))
        add(card.body, STRETCH)
        return card

    def _for_admin(
        self, text: str, action: Callable[[], object], kind: Kind = "secondary"
    ) -> QPushButton:
        result = button(text, action, kind)
        result.setEnabled(self._door.may("manage"))
        return result

    def _ask_for_server(self) -> None:
        sharing, first = self._door.sharing, not self._door.is_shared
        was = sharing.address
        host, database, user = map(QLineEdit, (was.host, was.database, was.user))
        port, password = number_field(5, was.port, ""), secret_field()
        password.setText(was.password)
        authority = _Authority(was.authority_pem)
        name, named = tablet_name()

        def work() -> Callable[[], None]:
            address = Address(
                host=host.text(),
                port=number_in(port) or was.port,
                database=database.text(),
                user=user.text(),
                password=password.text(),
                authority_pem=authority.pem,
            )
            if first:
                return partial(sharing.start, address, name.text())
            return partial(sharing.change_server, address)

        hint = tr("The name by which every tablet reaches it.")
        dialogs.SlowDialog(
            self,
            tr("Server"),
            row((field(tr("Server"), host, hint), 3), (field(tr("Port"), port), 1)),
            row(
                field(tr("Database"), database),
                field(tr("User"), user),
                field(tr("Password"), password),
            ),
            authority,
            *([named] if first else []),
            action=tr("Connect"),
            work=work,
            done=lambda _: self._desk.sharing_set.emit(),
            width_px=620,
        ).open()

    def _join(self) -> None:
        self._door.backups.stop_automatic()
        join_clinic(self, self._door, self._desk.joined.emit)

    def _invite(self) -> None:
        def show(code: str) -> None:
            text = tr(
                "Take the file to the new tablet, choose “Join shared records” there, and type "
                "this code. It works once, within a day. Do not send the two together."
            )
            dialogs.Dialog(
                self, tr("The invitation's code"), label(code, "key"), label(text)
            ).open()

        def write(path: Path) -> None:
            work = partial(self._door.sharing.invite, path, overwrite=True)
            dialogs.wait_for(self, tr("Invite a tablet"), work, show)

        dialogs.choose_destination(
            self, tr("Invite a tablet"), f"mcidesk{INVITATION_SUFFIX}", write
        )

    def _ask_to_shut(self, tablet: TabletListing) -> None:
        def shut() -> None:
            self._door.sharing.shut_out(tablet)
            self._desk.sharing_set.emit()

        text = tr(
            "It can read nothing that is shared from now on, and what it has not sent stays on it. "
            "Afterwards, change the database's password and the passphrases of those who used it."
        )
        title = tr("Shut out {name}", name=tablet.name)
        dialogs.confirm(self, title, text, tr("Shut it out"), shut, "danger")

    def _ask_to_stop(self) -> None:
        text = tr("This tablet keeps its records, but no change or deletion reaches it any more.")
        dialogs.SlowDialog(
            self,
            tr("Stop sharing?"),
            label(text),
            action=tr("Stop sharing"),
            work=lambda: self._door.sharing.stop,
            done=lambda _: self._desk.sharing_set.emit(),
        ).open()


class _Authority(QWidget):
    def __init__(self, pem: str) -> None:
        super().__init__()
        self.pem, self._says = pem, label("", "muted")
        self._button = button("", self._change)
        self.setLayout(row((self._says, 1), self._button))
        self._show()

    def _show(self) -> None:
        own = tr("The server's certificate is checked against the one that you chose.")
        public = tr("The server's certificate must come from a public authority.")
        self._says.setText(own if self.pem else public)
        self._button.setText(tr("Remove") if self.pem else tr("Trust a certificate…"))

    def _change(self) -> None:
        if self.pem:
            self.pem = ""
            self._show()
        else:
            dialogs.choose_file(self, tr("Certificate"), "X.509 (*.pem *.crt *.cer)", self._read)

    def _read(self, path: Path) -> None:
        try:
            self.pem = authority_in(path)
            self._show()
        except Refusal as refusal:
            self._says.setText(dialogs.sentence(refusal))


def _waiting(state: SharingState) -> str:
    if state.patients_waiting or state.visits_waiting:
        counts = {"patients": state.patients_waiting, "visits": state.visits_waiting}
        return tr("Patients: {patients:,}. Visits: {visits:,}.", **counts)
    return tr("Only settings or audit entries") if state.anything_waiting else tr("Nothing")
