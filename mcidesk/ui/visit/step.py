"""What the steps of a visit have in common."""

from collections.abc import Callable

from PySide6.QtWidgets import QWidget

from mcidesk.findings.values import Case
from mcidesk.ui import theme
from mcidesk.ui.desk import Desk
from mcidesk.ui.widgets import Item, clear, column, scrolled


class Step(QWidget):
    def __init__(self, desk: Desk, go: Callable[[str], object]) -> None:
        """`go` reads the visit again, and shows the step that it names."""
        super().__init__()
        self.desk, self.door, self.go = desk, desk.door, go
        self.body = column(gap=0)
        self.setLayout(self.body)

    def show_case(self, case: Case) -> None:
        raise NotImplementedError

    def take_focus(self) -> None:
        """Put the keyboard where the work of this step begins."""
        self.setFocus()

    def fill(self, *items: Item) -> None:
        """Replace the content."""
        clear(self.body)
        self.body.addWidget(scrolled(column(*items, margin=theme.MARGIN_PX)), 1)
