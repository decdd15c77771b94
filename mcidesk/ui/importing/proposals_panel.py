"""The drawings that were found on one page, to confirm or correct."""

from PySide6.QtCore import Signal
from PySide6.QtWidgets import QWidget

from mcidesk.language import tr, trn
from mcidesk.ui import widgets
from mcidesk.ui.importing.proposal_card import ProposalCard
from mcidesk.ui.widgets import STRETCH, button, column, row
from mcidesk.workflow.pile import Lot


class ProposalsPanel(QWidget):
    changed = Signal()

    def __init__(self) -> None:
        super().__init__()
        self.cards: list[ProposalCard] = []
        self._lot: Lot | None = None
        self._list = column(gap=6)
        area = widgets.scrolled(self._list)
        area.setStyleSheet("QScrollArea, #scrolled { background: transparent; }")
        self.add = button("", kind="primary")
        self.by_hand = button(tr("Cut by hand"))
        self.setLayout(column((area, 1), row((self.add, 1), self.by_hand, gap=6)))

    def show_lot(self, lot: Lot) -> None:
        if lot is not self._lot:
            self._lot, self.cards = lot, [ProposalCard(each) for each in lot.proposals]
            widgets.clear(self._list)
            widgets.add(self._list, *self.cards, STRETCH)
            for card in self.cards:
                card.changed.connect(self._count)
        self._count()

    def _count(self) -> None:
        chosen = len(self._lot.chosen) if self._lot else 0
        self.add.setText(trn("Add {n} drawing", "Add {n} drawings", chosen))
        self.add.setEnabled(chosen > 0)
        self.changed.emit()
