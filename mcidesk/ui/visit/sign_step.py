"""The last look, the note, and the signature that freezes a visit."""

from collections.abc import Callable
from functools import partial

from PySide6.QtCore import QSignalBlocker, QTimer
from PySide6.QtWidgets import QCheckBox, QPlainTextEdit

from mcidesk.errors import Refusal
from mcidesk.findings.values import Case
from mcidesk.reports import note, summary, trends
from mcidesk.scoring import wording
from mcidesk.tasks.catalog import TASKS
from mcidesk.ui import dialogs, theme, words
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
from mcidesk.workflow.drafts import Drafts, Typed
from mcidesk.workflow.visits import Gaps

_NOTE_SAVE_MS = 1500
_KEPT = "The note is kept here, through a lock too, and is saved as soon as it can be."
_MOCA_TOTALS = {n: "Not given" if n is None else f"{n} / 30" for n in (None, *range(30, -1, -1))}


class SignStep(Step):
    def __init__(self, desk: Desk, go: Callable[[str], object], drafts: Drafts) -> None:
        super().__init__(desk, go)
        self._drafts = drafts
        self.moca = combo(_MOCA_TOTALS)
        self.moca.activated.connect(self._typed)
        self.note = QPlainTextEdit(tabChangesFocus=True)
        self.note.setMinimumHeight(90)
        self.note.setAccessibleName("Note")
        self._note_saver = QTimer(self, singleShot=True, interval=_NOTE_SAVE_MS)
        self._note_saver.timeout.connect(self._save)
        self.note.textChanged.connect(self._typed)
        self._not_saved = Banner()
        self._summary, self._signing = column(), column()
        entries = Card(
            "",
            field("MoCA total, if one was given separately", self.moca),
            (column(label("Note for the report", "strong"), (self.note, 1), gap=4), 1),
            self._not_saved,
        )
        right = column((entries, 1), Card("", self._signing))
        layout = row((Card("", self._summary), 1), (right, 1), margin=theme.MARGIN_PX)
        self.body.addWidget(scrolled(layout))

    def show_case(self, case: Case) -> None:
        self._case, visit = case, case.visit
        unsaved = None if visit.signature else self._drafts.typed
        typed = unsaved or Typed(visit.note, visit.moca_total)
        if self.note.toPlainText() != typed.note:
            with QSignalBlocker(self.note):
                self.note.setPlainText(typed.note)
        self.moca.setCurrentIndex(list(_MOCA_TOTALS).index(typed.moca_total))
        self.moca.setEnabled(not visit.signature)
        self.note.setReadOnly(bool(visit.signature))
        self._save()
        clear(self._summary)
        add(self._summary, *_overview(case), STRETCH)
        clear(self._signing)
        add(self._signing, *(self._signed(case) if visit.signature else self._unsigned(case)))

    def _typed(self) -> None:
        self._drafts.typed = Typed(self.note.toPlainText(), self.moca.currentData())
        self._note_saver.start()

    def _save(self) -> None:
        try:
            self._drafts.save_typed(self.door.visits, self._case.visit.id)
        except Refusal as refusal:
            self._not_saved.say(f"{dialogs.sentence(refusal)} {_KEPT}", "danger")
            self._note_saver.start()
        else:
            self._not_saved.say("")

    def _unsigned(self, case: Case) -> list[Item]:
        reason = case.visit.amendment_reason
        items: list[Item] = [label(f"Amendment: {reason}", "strong")] if reason else []
        if not self.door.may("sign"):
            return [*items, label("This visit is waiting for a clinician to sign it.", "muted")]
        text = "Signing freezes the visit with its results. Any later change is a new version."
        sign = button("Sign the visit…", self._ask_to_sign, "primary")
        return [*items, row((label(text, "muted"), 1), sign)]

    def _signed(self, case: Case) -> list[Item]:
        visit = case.visit
        assert visit.signature
        lines = [label(f"Signed by {visit.signature.by}", "heading")]
        lines.append(label(f"{words.moment(visit.signature.at)}, version {visit.version}", "muted"))
        if visit.amendment_reason:
            lines.append(label(f"Amendment: {visit.amendment_reason}", "muted"))
        if case.superseded_by:
            actions = [button("Go to the newest version", lambda: self.go("sign"))]
        else:
            actions = [button("Amend…", self._ask_to_amend)] if self.door.may("sign") else []
            actions.append(button("Report", lambda: self.go("report"), "primary"))
        return [row((column(*lines, gap=0), 1), *actions)]

    def _ask_to_sign(self) -> None:
        case, visits = self._case, self.door.visits
        visit, doubts = case.visit, summary.limit_texts(case.findings.doubts)
        self._drafts.save_typed(visits, visit.id)
        checked = QCheckBox("I have checked the drawings, and the score stands")

        def sign() -> Callable[[], None]:
            return partial(visits.sign, visit.id, case, doubts_checked=checked.isChecked())

        warnings = [*_gap_texts(visits.gaps(case), case), self._drafts.loss]
        dialogs.SlowDialog(
            self,
            "Sign this visit?",
            label(f"{words.name(visit.patient)}, {summary.date_text(visit.started_at)}"),
            *(Banner(text, "warning") for text in warnings),
            *(Banner(text, "danger") for text in doubts),
            *([checked] if doubts else []),
            label(f"Signing as {self.door.account.name}", "strong"),
            action="Sign",
            work=sign,
            done=lambda _: self.go("report"),
        ).open()

    def _ask_to_amend(self) -> None:
        def amend(reason: str) -> None:
            self.door.visits.amend(self._case.visit.id, reason)
            self.go("sign")

        question = "Why? The signed version is kept, and the new one needs its own signature."
        dialogs.ask_text(self, "Amend this visit", question, "Amend", amend)


def _overview(case: Case) -> list[Item]:
    shown = {}
    if screening := case.screening:
        estimate = f"{wording.BAND_TITLES[screening.band]}: {wording.estimate(screening)}"
        shown["Screening"] = " ".join([f"{estimate}.", *summary.warning_texts(case)])
    shown |= {TASKS[task].title: summary.score_text(test) for task, test in case.tests.items()}
    shown |= summary.derived_texts(*case.tests.values())
    items: list[Item] = [label("Summary", "heading"), facts(shown)]
    for title, lines in {
        f"Changed in version {case.visit.version}": trends.alteration_texts(case),
        "Faults in the drawings": note.fault_lines(case),
        "Limits on validity": summary.limit_texts(case.findings.limits),
    }.items():
        if lines:
            items += [rule(), column(label(title, "strong"), *map(label, lines), gap=4)]
    return items


def _gap_texts(gaps: Gaps, case: Case) -> list[str]:
    texts = []
    if gaps.unassessed:
        outcome = "an older result" if case.visit.assessment else "no result"
        texts.append(f"The models have not scored the drawings yet, so it will have {outcome}.")
    for heading, tasks in {
        "Not given": gaps.not_given,
        "Not scored by you": gaps.not_scored,
        "Faults not confirmed, and so reported as the reader's only": gaps.faults_unconfirmed,
    }.items():
        if tasks:
            texts.append(f"{heading}: {'; '.join(TASKS[task].title for task in tasks)}.")
    return texts
