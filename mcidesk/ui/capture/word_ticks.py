"""The examiner's list of words, with what the patient said of each."""

from functools import partial

from PySide6.QtCore import Signal
from PySide6.QtWidgets import QWidget

from mcidesk.language import tr
from mcidesk.tasks.words import Answer, WordTrial
from mcidesk.ui.widgets import STRETCH, Choice, add, clear, column, label, row


class WordTicks(QWidget):
    ticked = Signal(int, str)
    """The word's place in the list, and the answer."""

    def __init__(self) -> None:
        super().__init__()
        self.choices: list[Choice] = []
        self._shown: object = None
        self._rows = column(gap=4, margin=8)
        self.setLayout(self._rows)

    def show_trial(self, trial: WordTrial, *, recall: bool) -> None:
        if self._shown != (trial.words, recall):
            self._shown = trial.words, recall
            self._build(trial, recall)
        for choice, answer in zip(self.choices, trial.answers, strict=True):
            choice.set_value(answer)

    def _build(self, trial: WordTrial, recall: bool) -> None:
        answers: dict[Answer, str] = (
            {"said": tr("Unaided"), "cued": tr("With the cue"), "missed": tr("Not recalled")}
            if recall
            else {"said": tr("Repeated"), "missed": tr("Not repeated")}
        )
        clear(self._rows)
        self.choices = [Choice(answers) for _ in trial.words]
        for place, (each, choice) in enumerate(zip(trial.words, self.choices, strict=True)):
            choice.setAccessibleName(each.word)
            choice.chosen.connect(partial(self.ticked.emit, place))
            cue = [label(tr("Cue: {}", each.cue), "caption")] if recall else []
            add(self._rows, row((column(label(each.word, "heading"), *cue, gap=0), 1), choice))
        add(self._rows, STRETCH)
