"""Entering a word recall that was given away from the tablet."""

from collections.abc import Callable

from PySide6.QtWidgets import QWidget

from mcidesk.errors import Refusal
from mcidesk.language import filled, tr
from mcidesk.records.models import Visit
from mcidesk.tasks.words import RECALL, WordTrial
from mcidesk.ui import dialogs
from mcidesk.ui.widgets import Choice, combo, field
from mcidesk.workflow.door import Door
from mcidesk.workflow.word_recall import lists


def enter_words(parent: QWidget, door: Door, visit: Visit, then: Callable[[], object]) -> None:
    trials = lists(visit.patient.language)
    named = {f: f"{f}: {', '.join(w.word for w in each.words)}" for f, each in trials.items()}
    form = combo({"": tr("Another list, or not known")} | named)
    counts = {
        item: Choice({points: filled("{:g}", points) for points in item.choices})
        for item in RECALL.rubric
    }

    def save() -> None:
        points = {i.key: each.value() for i, each in counts.items() if each.value() is not None}
        if "free" not in points:
            raise Refusal(tr("Choose how many words were recalled unaided."))
        door.sittings.words_from_paper(
            visit.id, points, trials.get(form.currentData(), WordTrial())
        )
        then()

    dialogs.Dialog(
        parent,
        tr(RECALL.title),
        field(tr("The list of words"), form),
        *(field(tr(item.label), each, tr(item.hint)) for item, each in counts.items()),
        action=tr("Save"),
        then=save,
    ).open()
