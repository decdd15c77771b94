"""The form for the total of a test that was given separately."""

from collections.abc import Callable
from datetime import date

from PySide6.QtWidgets import QLineEdit, QWidget

from mcidesk.errors import Refusal
from mcidesk.findings.rules import OUTSIDE
from mcidesk.language import tr
from mcidesk.records.models import OutsideScore
from mcidesk.reports.summary import OUTSIDE_TESTS
from mcidesk.ui import dialogs
from mcidesk.ui.date_field import DateField, number_field, number_in
from mcidesk.ui.widgets import Choice, field, holder, row

_LONGEST_NAME = 40


class OutsideScoreDialog(dialogs.Dialog):
    def __init__(self, parent: QWidget, day: date, add: Callable[[OutsideScore], object]) -> None:
        self.test = Choice(OUTSIDE_TESTS | {"other": tr("Another")}, "moca")
        self.total, self.maximum, self.low_under = (number_field(3) for _ in range(3))
        self.name, self.version = (QLineEdit(maxLength=_LONGEST_NAME) for _ in range(2))
        self.day = DateField(tr("Date given"), day)
        self.point = Choice({True: tr("Yes"), False: tr("No")})
        self._moca = holder(field(tr("Does the total include the education point?"), self.point))
        self._other = holder(
            row(
                (field(tr("Name of the test"), self.name), 2),
                (field(tr("Out of"), self.maximum), 1),
                (field(tr("Concern under"), self.low_under), 1),
            )
        )
        super().__init__(
            parent,
            tr("Add an outside score"),
            self.test,
            self._other,
            row(
                (field(tr("Total"), self.total), 1),
                (field(tr("Test version"), self.version), 2),
                (field(tr("Date given"), self.day), 4),
            ),
            self._moca,
            action=tr("Add"),
            then=lambda: add(self._entered()),
            width_px=640,
        )
        self.test.chosen.connect(self._show_fields)
        self._show_fields()

    def _show_fields(self) -> None:
        self._moca.setVisible(self.test.value() == "moca")
        self._other.setVisible(self.test.value() == "other")
        (self.name if self.test.value() == "other" else self.total).setFocus()

    def _entered(self) -> OutsideScore:
        test, total = self.test.value(), number_in(self.total)
        maximum = OUTSIDE[test].maximum if test in OUTSIDE else number_in(self.maximum)
        if total is None or not maximum:
            raise Refusal(
                tr("Give the total, and what it is out of.")
                if test == "other"
                else tr("Give the total.")
            )
        if test == "moca" and self.point.value() is None:
            raise Refusal(tr("Say whether the total includes the education point."))
        return OutsideScore(
            test=test,
            total=total,
            maximum=maximum,
            version=self.version.text().strip(),
            day=self.day.value(),
            education_point=self.point.value() if test == "moca" else None,
            name=self.name.text().strip() if test == "other" else "",
            low_under=number_in(self.low_under) if test == "other" else None,
        )
