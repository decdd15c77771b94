"""The last look, the note, and the signature that freezes a visit."""

from collections.abc import Callable

from PySide6.QtCore import QTimer
from PySide6.QtWidgets import QLineEdit, QPlainTextEdit

from mcidesk.errors import Refusal
from mcidesk.records.models import Visit
from mcidesk.reports import summary
from mcidesk.scoring import wording
from mcidesk.tasks.catalog import TASKS
from mcidesk.ui import dialogs, theme, words
from mcidesk.ui.assessor import needs_assessing
from mcidesk.ui.desk import Desk
from mcidesk.ui.visit.step import Step
from mcidesk.ui.widgets import (
    STRETCH,
    Banner,
    Card,
    Item,
    add,
    button,
    clear,
    column,
    combo,
    facts,
    field,
    label,
    row,
    rule,
    scrolled,
)
from mcidesk.workflow import blinding

_NOTE_SAVE_MS = 1500
_MOCA_TOTALS = {n: "Not given" if n is None else f"{n} / 30" for n in (None, *range(30, -1, -1))}


class SignStep(Step):
    def __init__(self, desk: Desk, go: Callable[[str], object], unsaved: Callable[[], str]) -> None:
        super().__init__(desk, go)
        self._unsaved = unsaved
        self._visit: Visit | None = None
        self.moca = combo(_MOCA_TOTALS)
        self.moca.activated.connect(self.save)
        self.note = QPlainTextEdit(tabChangesFocus=True)
        self.note.setMinimumHeight(90)
        self.note.setAccessibleName("Note")
        self._note_saver = QTimer(self, singleShot=True, interval=_NOTE_SAVE_MS)
        self._note_saver.timeout.connect(self.save)
        self.note.textChanged.connect(self._note_saver.start)
        self._summary, self._signing = column(), column()
        entries = Card(
            "",
            field("MoCA total, if one was given separately", self.moca),
            (column(label("Note for the report", "strong"), (self.note, 1), gap=4), 1),
        )
        right = column((entries, 1), Card("", self._signing))
        layout = row((Card("", self._summary), 1), (right, 1), margin=theme.MARGIN_PX)
        self.body.addWidget(scrolled(layout))

    def show_visit(self, visit: Visit) -> None:
        self._visit = visit
        if self.note.toPlainText() != visit.note:
            self.note.setPlainText(visit.note)
        self._note_saver.stop()
        self.moca.setCurrentIndex(list(_MOCA_TOTALS).index(visit.moca_total))
        self.moca.setEnabled(not visit.signature)
        self.note.setReadOnly(bool(visit.signature))
        clear(self._summary)
        add(self._summary, *self._overview(visit), STRETCH)
        clear(self._signing)
        add(self._signing, *(self._signed(visit) if visit.signature else self._unsigned(visit)))

    def save(self) -> None:
        self._note_saver.stop()
        visit = self._visit
        if visit is None or visit.signature:
            return
        note, total = self.note.toPlainText(), self.moca.currentData()
        if (note, total) != (visit.note, visit.moca_total):
            self.store.visits.edit(visit.id, note=note, moca_total=total)
            self._visit = visit.model_copy(update={"note": note, "moca_total": total})

    def _overview(self, visit: Visit) -> list[Item]:
        shown = {}
        if visit.assessment and (screening := visit.assessment.screening):
            blinding.mark_seen(self.store, visit)
            band = wording.BAND_TITLES[screening.band]
            shown["Screening"] = f"{band}: {wording.estimate(screening)}"
        for task in summary.scored_tasks(visit):
            shown[TASKS[task].title] = summary.score_text(visit, task)
        shown |= {each.label: each.text for each in summary.trail_contrasts(visit)}
        items: list[Item] = [label("Summary", "heading"), facts(shown)]
        if limits := summary.validity_limits(visit):
            items += [rule(), label("Limits on validity", "strong")]
            items.append(column(*(label(limit, "muted") for limit in limits), gap=4))
        return items

    def _unsigned(self, visit: Visit) -> list[Item]:
        items: list[Item] = []
        if visit.amendment_reason:
            items.append(label(f"Amendment: {visit.amendment_reason}", "strong"))
        text = "Signing freezes the visit with its results. Any later change is a new version."
        sign = button("Sign the visit…", self._ask_to_sign, "primary")
        return [*items, row((label(text, "muted"), 1), sign)]

    def _signed(self, visit: Visit) -> list[Item]:
        assert visit.signature
        lines = [label(f"Signed by {visit.signature.by}", "heading")]
        lines.append(label(f"{words.moment(visit.signature.at)}, version {visit.version}", "muted"))
        if visit.amendment_reason:
            lines.append(label(f"Amendment: {visit.amendment_reason}", "muted"))
        if self.store.visits.get(visit.id, strokes=False).version > visit.version:
            actions = [button("Go to the newest version", lambda: self.go("sign"))]
        else:
            report = button("Report", lambda: self.go("report"), "primary")
            actions = [button("Amend…", self._ask_to_amend), report]
        return [row((column(*lines, gap=0), 1), *actions)]

    def _ask_to_sign(self) -> None:
        assert self._visit
        self.save()
        visit = self.store.visits.get(self._visit.id)
        name = QLineEdit(self.store.account.name, readOnly=True)

        def sign() -> None:
            with self.store.together():
                if self.store.visits.get(visit.id, strokes=False).assessment != visit.assessment:
                    raise Refusal("The models' result has just arrived. Cancel, and read it first.")
                # Once the tests have come from paper, nothing leads back to an open practice.
                for each in visit.attempts:
                    if each.status == "drawing" and TASKS[each.task].kind == "practice":
                        self.store.attempts.repeat(visit.id, each.task, "Not finished")
                signed = self.store.visits.sign(visit.id)
            self._visit = signed
            self.go("report")

        dialogs.Dialog(
            self,
            "Sign this visit?",
            label(f"{words.name(visit.patient)}, {summary.date_text(visit.started_at)}"),
            *(Banner(gap, "warning") for gap in [*_gaps(visit), self._unsaved()]),
            field("Signed by", name),
            action="Sign",
            then=sign,
        ).open()

    def _ask_to_amend(self) -> None:
        assert self._visit
        visit_id = self._visit.id

        def amend(reason: str) -> None:
            self.store.visits.amend(visit_id, reason)
            self.go("sign")

        question = "Why? The signed version is kept, and the new one needs its own signature."
        dialogs.ask_text(self, "Amend this visit", question, "Amend", amend)


def _gaps(visit: Visit) -> list[str]:
    """What would be frozen unfinished."""
    gaps = []
    if needs_assessing(visit):
        gaps.append("The models have not scored the drawings yet, so it will have no result.")
    groups = {
        "Not given": visit.remaining(),
        "Not scored by you": [
            task for task in visit.drawings() if TASKS[task].rubric and task not in visit.scores
        ],
    }
    for heading, tasks in groups.items():
        if tasks:
            gaps.append(f"{heading}: {'; '.join(TASKS[task].title for task in tasks)}.")
    return gaps
