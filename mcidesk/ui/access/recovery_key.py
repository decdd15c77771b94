"""Showing and printing the recovery key."""

from datetime import date
from typing import TYPE_CHECKING

from PySide6.QtCore import Qt
from PySide6.QtGui import QTextDocument
from PySide6.QtWidgets import QWidget

from mcidesk.language import later, local_date, tr
from mcidesk.ui import theme
from mcidesk.ui.widgets import STRETCH, Card, button, column, label, row

if TYPE_CHECKING:
    from PySide6.QtPrintSupport import QPrinter

_ADVICE = later(
    "If the passphrase is forgotten, only this key opens the records and their "
    "backups. Anyone who has it can read them, so keep it locked away, apart from "
    "this computer."
)


class RecoveryKey(QWidget):
    def __init__(self, key: str) -> None:
        super().__init__()
        self.key = key
        groups = key.split("-")
        half = len(groups) // 2
        shown = label("\n".join("   ".join(part) for part in (groups[:half], groups[half:])), "key")
        shown.setAlignment(Qt.AlignmentFlag.AlignCenter)
        shown.setTextInteractionFlags(Qt.TextInteractionFlag.TextSelectableByMouse)
        printing = row(button(tr("Print the key…"), self._choose_printer), STRETCH)
        self.setLayout(column(label(tr(_ADVICE), "muted"), Card("", shown), printing))

    def _print_on(self, printer: "QPrinter") -> None:
        sheet = QTextDocument()
        sheet.setDefaultFont(theme.font())
        title, day = tr("MCI Desk recovery key"), tr("Printed on {}.", local_date(date.today()))
        use = tr("To use it, choose “Forgot the passphrase?” on the unlock screen.")
        sheet.setHtml(
            f"<h1>{title}</h1><p>{day}</p><h2>{self.key}</h2><p>{tr(_ADVICE)}</p><p>{use}</p>"
        )
        sheet.print_(printer)

    def _choose_printer(self) -> None:
        from mcidesk.ui.printing import choose_printer

        choose_printer(self, self._print_on)
