"""One proposed drawing: whether to take it, its test, and what the examiner noted."""

from functools import partial
from html import escape

from PySide6.QtCore import Signal
from PySide6.QtWidgets import QCheckBox, QLineEdit, QWidget

from mcidesk.language import tr
from mcidesk.tasks.catalog import TASKS
from mcidesk.ui import dialogs
from mcidesk.ui.date_field import number_field, number_in
from mcidesk.ui.page import OneLine
from mcidesk.ui.review.ink_view import InkView
from mcidesk.ui.widgets import STRETCH, Banner, button, clear, column, combo, label, row
from mcidesk.workflow.proposals import Proposal

_THUMBNAIL_PX = 104
_NUMBER_PX = 58


def drawn_tests() -> dict[str, str]:
    return {task.id: tr(task.title) for task in TASKS.values() if task.scored and task.drawn}


class ProposalCard(QWidget):
    changed = Signal()

    def __init__(self, proposal: Proposal) -> None:
        super().__init__()
        self.proposal = proposal
        self._view = InkView()
        self._view.setFixedSize(_THUMBNAIL_PX, _THUMBNAIL_PX)
        self.wanted = QCheckBox()
        self.wanted.clicked.connect(self._tick)
        self.test = combo({"": tr("Which test?")} | drawn_tests(), proposal.task)
        self.test.setAccessibleName(tr("Test"))
        self.test.setSizeAdjustPolicy(
            self.test.SizeAdjustPolicy.AdjustToMinimumContentsLengthWithIcon
        )
        self.test.activated.connect(self._name)
        self.turn = button(tr("Turn"), self._turn, "quiet")
        where = OneLine(proposal.where, "caption")
        where.setToolTip(f"<nobr>{escape(proposal.where)}</nobr>")
        if proposal.coded:
            top = row(self.wanted, (OneLine(tr(TASKS[proposal.task].title), "strong"), 1), gap=0)
            below = row(where)
        else:
            top, below = row(self.wanted, (self.test, 1), gap=0), row((where, 1), self.turn, gap=0)
        self._noted = row(gap=6)
        doubt = Banner(proposal.doubt and dialogs.sentence(proposal.doubt), "warning")
        details = column(top, below, self._noted, STRETCH, gap=2)
        self.setLayout(column(row(self._view, (details, 1), gap=10), doubt, STRETCH, gap=4))
        self._show()
        self._ask_for_notes()

    def _show(self) -> None:
        task = self.proposal.task
        self._view.show_drawing(self.proposal.drawing)
        self.wanted.setChecked(self.proposal.wanted and bool(task))
        self.wanted.setEnabled(bool(task))
        self.wanted.setAccessibleName(tr("Take {test}", test=task and tr(TASKS[task].title)))
        self.changed.emit()

    def _ask_for_notes(self) -> None:
        clear(self._noted)
        proposal, task = self.proposal, TASKS.get(self.proposal.task)
        asked = {
            item.key: (tr(item.label), proposal.points.get(item.key))
            for item in (task.rubric if task else ())
            if not item.choices
        }
        if task and task.recall_of:
            asked[""] = tr("Minutes since the copy"), proposal.delay_s and proposal.delay_s / 60
        for key, (name, value) in asked.items():
            editor = number_field(3, None if value is None else round(value))
            editor.setAccessibleName(name)
            editor.setFixedWidth(_NUMBER_PX)
            editor.textChanged.connect(partial(self._note, key, editor))
            self._noted.addWidget(label(name, "caption", wrap=False))
            self._noted.addWidget(editor)
        self._noted.addStretch(1)

    def _note(self, key: str, editor: QLineEdit, _text: str) -> None:
        number = number_in(editor)
        if not key:
            self.proposal.delay_s = None if number is None else 60 * number
        elif number is None:
            self.proposal.points.pop(key, None)
        else:
            self.proposal.points[key] = number

    def _tick(self, wanted: bool) -> None:
        self.proposal.wanted = wanted
        self._show()

    def _name(self) -> None:
        self.proposal.name(self.test.currentData())
        self._ask_for_notes()
        self._show()

    def _turn(self) -> None:
        self.proposal.turn()
        self._show()
