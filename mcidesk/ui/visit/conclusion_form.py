"""The clinician's impression and next steps, tapped or typed."""

from functools import partial

from PySide6.QtCore import Signal
from PySide6.QtWidgets import QLineEdit, QPushButton, QWidget

from mcidesk.language import tr
from mcidesk.records.models import LONGEST_TEXT, Conclusion, Impression
from mcidesk.reports.conclusion import IMPRESSIONS, STEPS
from mcidesk.ui.widgets import button, column, label, tiles


class ConclusionForm(QWidget):
    """A second tap takes a choice back."""

    tapped = Signal()
    typed = Signal()

    def __init__(self) -> None:
        super().__init__()
        self._shown = Conclusion()
        self.impressions = {code: _chip(tr(title)) for code, title in IMPRESSIONS.items()}
        self.steps = {code: _chip(tr(title)) for code, title in STEPS.items()}
        self.impression_words = self._line(tr("Impression, in your own words"))
        self.steps_words = self._line(tr("Other next steps"))
        for code, chip in self.impressions.items():
            chip.clicked.connect(partial(self._choose, code))
        for chip in self.steps.values():
            chip.clicked.connect(self.tapped)
        grids = [tiles([*self.impressions.values()], 2), tiles([*self.steps.values()], 2)]
        for grid in grids:
            grid.setSpacing(6)
        self.setLayout(
            column(
                label(tr("Impression"), "strong"),
                grids[0],
                self.impression_words,
                label(tr("Next steps"), "strong"),
                grids[1],
                self.steps_words,
                gap=6,
            )
        )

    def value(self) -> Conclusion:
        chosen = (code for code, chip in self.impressions.items() if chip.isChecked())
        return Conclusion(
            impression=next(chosen, None),
            impression_words=self.impression_words.text().strip(),
            steps=[code for code, chip in self.steps.items() if chip.isChecked()],
            steps_words=self.steps_words.text().strip(),
            withheld_because=self._shown.withheld_because,
        )

    def show_value(self, given: Conclusion) -> None:
        self._shown = given
        for code, chip in (self.impressions | self.steps).items():
            chip.setChecked(code == given.impression or code in given.steps)
        for editor, text in (
            (self.impression_words, given.impression_words),
            (self.steps_words, given.steps_words),
        ):
            if editor.text().strip() != text:
                editor.setText(text)

    def _choose(self, chosen: Impression, _checked: bool = False) -> None:
        for code, chip in self.impressions.items():
            chip.setChecked(code == chosen and chip.isChecked())
        self.tapped.emit()

    def _line(self, title: str) -> QLineEdit:
        editor = QLineEdit(maxLength=LONGEST_TEXT, placeholderText=title)
        editor.setAccessibleName(title)
        editor.textEdited.connect(self.typed)
        return editor


def _chip(title: str) -> QPushButton:
    chip = button(title, kind="choice")
    chip.setCheckable(True)
    return chip
