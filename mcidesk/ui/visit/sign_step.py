"""The last look, the clinician's conclusion, and the signature that freezes a visit."""

from collections.abc import Callable
from functools import partial

from PySide6.QtCore import QSignalBlocker, QTimer
from PySide6.QtWidgets import QCheckBox, QPlainTextEdit

from mcidesk.errors import Refusal
from mcidesk.findings.values import Case
from mcidesk.language import later, local_date, local_moment, tr
from mcidesk.records.models import OutsideScore
from mcidesk.reports import conclusion, note, summary, trends
from mcidesk.scoring import wording
from mcidesk.ui import dialogs, theme, words
from mcidesk.ui.desk import Desk
from mcidesk.ui.page import footer, menu_button
from mcidesk.ui.visit import result_cards
from mcidesk.ui.visit.conclusion_form import ConclusionForm
from mcidesk.ui.visit.outside_score import OutsideScoreDialog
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
    label,
    row,
    scrolled,
)
from mcidesk.workflow.drafts import Drafts, Typed
from mcidesk.workflow.visits import Gaps

_NOTE_SAVE_MS = 1500


class SignStep(Step):
    def __init__(self, desk: Desk, go: Callable[[str], object], drafts: Drafts) -> None:
        super().__init__(desk, go)
        self._drafts = drafts
        self.form = ConclusionForm()
        self.form.typed.connect(self._typed)
        self.form.tapped.connect(self._tapped)
        self.note = QPlainTextEdit(tabChangesFocus=True)
        self.note.setMinimumHeight(70)
        self.note.setAccessibleName(tr("Note"))
        self._note_saver = QTimer(self, singleShot=True, interval=_NOTE_SAVE_MS)
        self._note_saver.timeout.connect(self._save)
        self.note.textChanged.connect(self._typed)
        self._not_saved = Banner()
        self._summary, self._signing = column(), row()
        noting = column(label(tr("Note for the report"), "strong"), (self.note, 1), gap=4)
        entries = Card("", self._not_saved, self.form, (noting, 1))
        layout = row((self._summary, 1), (entries, 1), margin=theme.MARGIN_PX)
        add(self.body, (scrolled(layout), 1), footer((self._signing, 1)))

    def show_case(self, case: Case) -> None:
        self._case, visit = case, case.visit
        unsaved = None if visit.signature else self._drafts.typed
        typed = unsaved or Typed(visit.note, visit.conclusion)
        if self.note.toPlainText() != typed.note:
            with QSignalBlocker(self.note):
                self.note.setPlainText(typed.note)
        self.form.show_value(typed.conclusion)
        self.form.setEnabled(not visit.signature and self.door.may("sign"))
        self.note.setReadOnly(bool(visit.signature))
        self._save()
        clear(self._summary)
        add(self._summary, self._findings(case), *self._cards(case), STRETCH)
        clear(self._signing)
        add(self._signing, *(self._signed(case) if visit.signature else self._unsigned(case)))

    def _typed(self) -> None:
        given = self.form.value() if self.form.isEnabled() else self._case.visit.conclusion
        self._drafts.typed = Typed(self.note.toPlainText(), given)
        self._note_saver.start()

    def _tapped(self) -> None:
        self._typed()
        self.go("sign")

    def _save(self) -> None:
        try:
            self._drafts.save_typed(self.door.visits, self._case.visit.id)
        except Refusal as refusal:
            kept = tr(
                "The note is kept here, through a lock too, and is saved as soon as it can be."
            )
            self._not_saved.say(f"{dialogs.sentence(refusal)} {kept}", "danger")
            self._note_saver.start()
        else:
            self._not_saved.say("")

    def _findings(self, case: Case) -> Card:
        card, scores = result_cards.findings(case), case.visit.outside()
        if case.visit.signature:
            return card
        actions: list[Item] = [button(tr("Add an outside score…"), self._ask_for_score)]
        removals: dict[str, Callable[[], object]] = {
            summary.outside_name(score.key): partial(
                self._set_scores, tuple(other for other in scores if other != score)
            )
            for score in scores
        }
        if removals:
            actions.append(menu_button(tr("Remove"), removals))
        card.body.addLayout(row(*actions, STRETCH))
        return card

    def _cards(self, case: Case) -> list[Card]:
        lines: list[Item] = [label(text) for text in _estimate_texts(case)]
        if lines and self.form.isEnabled():
            action = button(tr("Withhold the estimate…"), self._ask_to_withhold)
            if case.findings.estimate == "withheld":
                action = button(tr("Give the estimate after all"), partial(self._withhold, ""))
            lines.append(row(action, STRETCH))
        sections: dict[str, list[Item]] = {
            tr("The model’s estimate from the drawings"): lines,
            tr("What changed in version {n}", n=case.visit.version): [
                *map(label, trends.alteration_texts(case))
            ],
            tr("Faults in the drawings"): [*map(label, note.fault_lines(case))],
            tr("Limits on validity"): [*map(label, summary.limit_texts(case.findings.limits))],
        }
        return [
            Card("", column(label(title, "strong"), *items, gap=4))
            for title, items in sections.items()
            if items
        ]

    def _ask_for_score(self) -> None:
        visit = self._case.visit
        OutsideScoreDialog(
            self, visit.started_at.date(), lambda score: self._set_scores((*visit.outside(), score))
        ).open()

    def _set_scores(self, scores: tuple[OutsideScore, ...]) -> None:
        self.door.visits.edit(self._case.visit.id, outside_scores=scores)
        self.go("sign")

    def _ask_to_withhold(self) -> None:
        question = tr("Why? The report gives this reason in place of the estimate.")
        dialogs.ask_text(
            self, tr("Withhold the estimate"), question, tr("Withhold"), self._withhold
        )

    def _withhold(self, reason: str) -> None:
        self.form.show_value(self.form.value().model_copy(update={"withheld_because": reason}))
        self._tapped()

    def _unsigned(self, case: Case) -> list[Item]:
        text = tr("Signing freezes the visit with its results. Any later change is a new version.")
        if not self.door.may("sign"):
            text = tr("This visit is waiting for a clinician to sign it.")
        lines = column(*_amendment(case), label(text, "muted"), gap=0)
        if not self.door.may("sign"):
            return [(lines, 1)]
        return [(lines, 1), button(tr("Sign the visit…"), self._ask_to_sign, "primary")]

    def _signed(self, case: Case) -> list[Item]:
        visit = case.visit
        assert visit.signature
        version = tr("version {version}", version=visit.version)
        lines = [
            label(tr("Signed by {name}", name=visit.signature.by), "strong"),
            label(f"{local_moment(visit.signature.at)}, {version}", "muted"),
        ]
        if case.superseded_by:
            actions = [button(tr("Go to the newest version"), lambda: self.go("sign"))]
        else:
            actions = [button(tr("Amend…"), self._ask_to_amend)] if self.door.may("sign") else []
            actions.append(button(tr("Report"), lambda: self.go("report"), "primary"))
        return [(column(*lines, *_amendment(case), gap=0), 1), *actions]

    def _ask_to_sign(self) -> None:
        visits = self.door.visits
        self._drafts.save_typed(visits, self._case.visit.id)
        self.go("sign")  # so that what was just typed is read back
        case = self._case
        visit, doubts = case.visit, summary.limit_texts(case.findings.doubts)
        checked = QCheckBox(tr("I have checked the drawings, and the score stands"))

        def sign() -> Callable[[], None]:
            return partial(visits.sign, visit.id, case, doubts_checked=checked.isChecked())

        warnings = " ".join(filter(None, [*_gap_texts(visits.gaps(case), case), self._drafts.loss]))
        dialogs.SlowDialog(
            self,
            tr("Sign this visit?"),
            label(f"{words.name(visit.patient)}, {local_date(visit.started_at)}"),
            label(tr("The report is headed “{headline}”.", headline=conclusion.headline(case))),
            Banner(warnings, "warning"),
            *(Banner(text, "danger") for text in doubts),
            *([checked] if doubts else []),
            label(tr("Signing as {name}", name=self.door.account.name), "strong"),
            action=tr("Sign"),
            work=sign,
            done=lambda _: self.go("report"),
        ).open()

    def _ask_to_amend(self) -> None:
        def amend(reason: str) -> None:
            self.door.visits.amend(self._case.visit.id, reason)
            self.go("sign")

        question = tr("Why? The signed version is kept, and the new one needs its own signature.")
        dialogs.ask_text(self, tr("Amend this visit"), question, tr("Amend"), amend)


def _amendment(case: Case) -> list[Item]:
    reason = case.visit.amendment_reason
    return [label(tr("Amendment: {reason}", reason=reason))] if reason else []


def _estimate_texts(case: Case) -> list[str]:
    if case.screening is None:
        return [text for text in [summary.withheld_text(case)] if text]
    band = f"{summary.band_title(case)}. {summary.band_sentence(case)}"
    chance = f"{summary.chance_text(case)} {wording.basis(case.screening)}"
    return [band, chance, *summary.warning_texts(case)]


def _gap_texts(gaps: Gaps, case: Case) -> list[str]:
    texts = []
    if gaps.unassessed and case.visit.assessment:
        texts.append(
            tr("The models have not scored the drawings yet, so it will have an older result.")
        )
    elif gaps.unassessed:
        texts.append(tr("The models have not scored the drawings yet, so it will have no result."))
    for form, tasks in {
        later("Not given: {tests}."): gaps.not_given,
        later("Not scored by you: {tests}."): gaps.not_scored,
        later(
            "Faults not confirmed, and so reported as the reader's only: {tests}."
        ): gaps.faults_unconfirmed,
    }.items():
        if tasks:
            texts.append(tr(form, tests="; ".join(map(summary.title, tasks))))
    return texts
