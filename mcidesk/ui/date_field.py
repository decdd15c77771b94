"""A date typed as day, named month and year, so that no order has to be guessed."""

from datetime import date

from PySide6.QtCore import QLocale
from PySide6.QtGui import QRegularExpressionValidator
from PySide6.QtWidgets import QLineEdit, QWidget

from mcidesk.errors import Refusal
from mcidesk.language import BUDDHIST_ERA_YEARS, current, tr
from mcidesk.ui.widgets import combo, row

_BUDDHIST_FROM = 2400
"""In Thai either calendar may be typed: a year this late is the Buddhist one."""


def number_field(digits: int, value: int | None = None, placeholder: str = "") -> QLineEdit:
    """A whole number that may be left empty, which a spin box cannot be."""
    editor = QLineEdit("" if value is None else str(value), placeholderText=placeholder)
    editor.setValidator(QRegularExpressionValidator(rf"\p{{Nd}}{{0,{digits}}}", editor))
    return editor


def number_in(editor: QLineEdit) -> int | None:
    return int(editor.text()) if editor.text() else None


class DateField(QWidget):
    def __init__(self, what: str, value: date | None = None) -> None:
        super().__init__()
        self._what = what
        local = QLocale(current())
        months = {0: tr("Month")} | {number: local.monthName(number) for number in range(1, 13)}
        self.day = number_field(2, value.day if value else None, tr("Day"))
        self.month = combo(months, value.month if value else 0)
        self.month.setMaxVisibleItems(len(months))
        self._era = era = BUDDHIST_ERA_YEARS if current() == "th" else 0
        self.year = number_field(4, value.year + era if value else None, tr("Year"))
        names = tr("day"), tr("month"), tr("year")
        for name, part in zip(names, (self.day, self.month, self.year), strict=True):
            part.setAccessibleName(f"{what}: {name}")
        self.day.setFixedWidth(60)
        self.year.setFixedWidth(76)
        self.setLayout(row(self.day, (self.month, 1), self.year, gap=6))

    def value(self) -> date | None:
        day, month, year = number_in(self.day), self.month.currentData(), number_in(self.year)
        if day is None and year is None and not month:
            return None
        if day is None or year is None or not month or year < 1000:
            raise Refusal(
                tr("The {what} needs a day, a month and a four-digit year.", what=self._what)
            )
        try:
            return date(year - self._era * (year >= _BUDDHIST_FROM), month, day)
        except ValueError:
            named = f"{self.month.currentText()} {year}"
            raise Refusal(tr("{month} has no day {day}.", month=named, day=day)) from None
