"""Fields for typing a name or a passphrase, and for choosing a passphrase."""

from PySide6.QtWidgets import QLineEdit, QWidget

from mcidesk.errors import Refusal
from mcidesk.language import tr
from mcidesk.records.models import LONGEST_ACCOUNT_NAME, SHORTEST_PASSPHRASE
from mcidesk.ui.widgets import column, field


def name_field(name: str = "") -> QLineEdit:
    return QLineEdit(name, maxLength=LONGEST_ACCOUNT_NAME)


def secret_field() -> QLineEdit:
    return QLineEdit(echoMode=QLineEdit.EchoMode.Password)


class NewPassphrase(QWidget):
    def __init__(self) -> None:
        super().__init__()
        self.first, self.again = secret_field(), secret_field()
        self.first.setPlaceholderText(
            tr(
                "A few words, {shortest_passphrase} characters or more",
                shortest_passphrase=SHORTEST_PASSPHRASE,
            )
        )
        self.setLayout(
            column(
                field(tr("New passphrase"), self.first),
                field(tr("New passphrase again"), self.again),
            )
        )

    def value(self) -> str:
        if self.first.text() != self.again.text():
            raise Refusal(tr("The two passphrases differ."))
        return self.first.text()
