"""What sharing leaves for a person to decide: changes made at once, and records that look alike."""

from datetime import datetime
from functools import partial
from typing import Any

from PySide6.QtWidgets import QButtonGroup, QRadioButton, QWidget

from mcidesk.errors import Refusal
from mcidesk.language import later, listed, local_moment, tr, trn
from mcidesk.records.models import Patient
from mcidesk.tasks.catalog import TASKS
from mcidesk.tasks.faults import FAULTS
from mcidesk.ui import background, dialogs, words
from mcidesk.ui.desk import Desk
from mcidesk.ui.patients.refiling import compare, described
from mcidesk.ui.review.ink_view import InkView
from mcidesk.ui.widgets import (
    STRETCH,
    Banner,
    Card,
    Item,
    button,
    column,
    field,
    label,
    row,
    scrolled,
)
from mcidesk.workflow.door import Door
from mcidesk.workflow.sharing import Conflict, Side

_MOST_PAIRS = 20
_LONGEST_SHOWN = 2000
_SIDES_PX = 350
_DRAWING_PX = (170, 150)
_FIELDS = {
    "name": later("Name"),
    "record_number": later("Record number"),
    "birth_date": later("Birth date"),
    "education_years": later("Years of education"),
    "research_consent": later("Research consent"),
    "merged_into": later("Merged into"),
    "moved": later("Moved to"),
    "outside": later("Outside scores"),
    "conclusion": later("Conclusion"),
    "moca_total": later("MoCA total"),
    "note": later("Note"),
}
"""Any other field is shown by its name in the records."""
_UNSHOWN = ("passphrase", "logo_png", "secret")
_STATUSES = {
    "finished": later("Finished, {when}"),
    "repeated": later("Set aside, {when}"),
    "not_testable": later("Not testable, {when}"),
}


class SharingNotices(QWidget):
    def __init__(self, desk: Desk) -> None:
        super().__init__()
        assert desk.sharer
        self._desk, self._door, self._sharer = desk, desk.door, desk.sharer
        self._pairs: list[tuple[Patient, Patient]] = []
        self._looking = background.Latest(self)
        settle, alike = button(tr("Settle…"), self._settle), button(tr("Compare…"), self._compare)
        for each in (settle, alike):
            each.setEnabled(self._door.may("refile"))
        self._problem = Banner()
        self._disputed, self._alike = Banner("", "warning", settle), Banner("", "info", alike)
        self.setLayout(column(self._problem, self._disputed, self._alike))
        self._sharer.changed.connect(self._show)

    def look_again(self) -> None:
        self._sharer.refresh()
        self._show()
        look = partial(self._door.patients.look_alikes, limit=_MOST_PAIRS)
        self._looking.run(look, self._found, lambda _: None)

    def _found(self, pairs: list[tuple[Patient, Patient]]) -> None:
        self._pairs = pairs
        self._show()

    def _show(self) -> None:
        state = self._sharer.state
        problem = "" if state.offline else state.problem
        disputed = trn(
            "{n} record was changed on two tablets at once. Both changes are kept.",
            "{n} records were changed on two tablets at once. Both changes are kept.",
            state.to_settle,
        )
        names = listed(dict.fromkeys(words.name(one) for one, _ in self._pairs[:3]))
        self._problem.say(problem, "danger")
        self._disputed.say(disputed if state.to_settle else "", "warning")
        self._alike.say(names and tr("Possibly entered twice: {names}.", names=names))
        self.setHidden(not (problem or state.to_settle or names))

    def _compare(self) -> None:
        compare(self, self._desk, *self._pairs[0])

    def _settle(self) -> None:
        sharing = self._door.sharing
        conflicts = sharing.conflicts()
        if allowed := [each for each in conflicts if self._door.may(sharing.permission_for(each))]:
            _Settle(self.window(), self._desk, allowed[0]).open()
        elif conflicts:
            dialogs.tell(
                self, tr("Changed on two tablets"), tr("Only an administrator can do that.")
            )


class _Settle(dialogs.Dialog):
    def __init__(self, parent: QWidget, desk: Desk, conflict: Conflict) -> None:
        self._desk, self._conflict, door = desk, conflict, desk.door
        self._choices = QButtonGroup()
        cards = []
        for number, side in enumerate(conflict.sides):
            if conflict.late:
                title = tr("Amend with this") if number else tr("Keep what is signed")
            else:
                title = tr("Use this")
            self._choices.addButton(choice := QRadioButton(title), number)
            choice.setAccessibleName(f"{title}: {side.tablet}")
            cards.append((_card(door, conflict, side, choice), 1))
        if not conflict.late:
            text = tr("The first counts until you choose. No drawing is lost either way.")
        elif conflict.signer:
            text = tr(
                "{name} also signed this visit, on a tablet that had not heard of the signature "
                "that counts. Withdraw any report that was given out from there.",
                name=conflict.signer,
            )
        else:
            text = tr("The visit was signed before this change reached the other tablet.")
        sides = scrolled(row(*cards))
        sides.setFixedHeight(_SIDES_PX)
        super().__init__(
            parent,
            tr("Changed on two tablets"),
            label(_subject(door, conflict), "heading"),
            label(text, "muted"),
            sides,
            action=tr("Settle"),
            then=self._settle,
            width_px=900,
        )

    def _settle(self) -> None:
        if (number := self._choices.checkedId()) < 0:
            raise Refusal(tr("Choose one of these."))
        self._desk.door.sharing.settle(self._conflict, self._conflict.sides[number])
        self._desk.records_changed.emit()


def _subject(door: Door, conflict: Conflict) -> str:
    if conflict.kind == "account":
        return next(each.name for each in door.people.all() if each.uid == conflict.uid)
    if conflict.patient_id is None:
        return tr("Settings")
    who = described(door.patients.get(conflict.patient_id))
    for visit in door.patients.visits(conflict.patient_id):
        if visit.id == conflict.visit_id:
            return tr("{who}: visit of {when}", who=who, when=local_moment(visit.started_at))
    return who


def _card(door: Door, conflict: Conflict, side: Side, choice: QWidget) -> Card:
    values: list[Item] = []
    for name, value in side.fields.items():
        text = label(_text(door, name, value)[:_LONGEST_SHOWN])
        if drawing := door.sharing.drawing(conflict, side, name):
            (view := InkView()).show_drawing(drawing)
            view.setFixedSize(*_DRAWING_PX)
            values.append(row((field(_title(name), text), 1), view))
        else:
            values.append(field(_title(name), text))
    where = label(f"{side.tablet} · {local_moment(side.at)}", "muted")
    return Card("", choice, where, *values or [label(tr("Nothing else differs."))], STRETCH)


def _title(name: str) -> str:
    if name.startswith("test/"):
        return tr(TASKS[name.removeprefix("test/")].title)
    return tr(_FIELDS[name]) if name in _FIELDS else name.replace("_", " ").capitalize()


def _text(door: Door, name: str, value: Any) -> str:
    if value in (None, "", []):
        return words.NOTHING
    if name in _UNSHOWN:
        return tr("As it was set on that tablet")
    if name.startswith("test/"):
        return _test(name.removeprefix("test/"), value)
    if name in ("moved", "merged_into"):
        uid, reason = (value["to_uid"], value["reason"]) if name == "moved" else (value, "")
        patient = door.patients.known_as(uid)
        return f"{described(patient) if patient else words.NOTHING}\n{reason}".strip()
    if isinstance(value, bool):
        return tr("Yes") if value else tr("No")
    if isinstance(value, dict):
        given = ((key, each) for key, each in value.items() if each not in (None, "", []))
        return "\n".join(f"{_title(key)}: {_text(door, '', each)}" for key, each in given)
    return (
        ", ".join(_text(door, "", each) for each in value)
        if isinstance(value, list)
        else str(value)
    )


def _test(task: str, test: dict[str, Any]) -> str:
    lines = []
    for attempt in test["attempts"]:
        when = local_moment(datetime.fromisoformat(attempt["started_at"]))
        said = tr(_STATUSES[attempt["status"]], when=when), attempt["reason"], attempt["note"]
        lines.append(" · ".join(filter(None, said)))
    if score := test["score"]:
        labels = {item.key: tr(item.label) for item in TASKS[task].rubric}
        lines += [f"{labels.get(key, key)}: {points:g}" for key, points in score["points"].items()]
        lines += [tr(FAULTS[code].label) for code in score["faults"] or ()]
        lines.append(tr("Scored by {name}", name=score["author"]))
    return "\n".join(lines)
