"""A morning's pile or an old archive: read it all, see it on one screen, and file it."""

from collections.abc import Callable, Iterable
from functools import partial
from pathlib import Path
from threading import Event
from typing import Any

from PySide6.QtCore import Qt
from PySide6.QtGui import QDragEnterEvent, QDropEvent, QHideEvent, QPixmap
from PySide6.QtWidgets import QCheckBox, QLabel, QProgressBar, QStackedLayout, QWidget

from mcidesk.errors import Refusal
from mcidesk.language import listed, local_date, tr, trn
from mcidesk.tables import UnknownEncoding
from mcidesk.tasks.catalog import TASKS
from mcidesk.tasks.sheets import tag_of
from mcidesk.tasks.spec import Score
from mcidesk.ui import background, dialogs, theme, widgets, words
from mcidesk.ui.desk import Desk
from mcidesk.ui.importing.files import choose_scans, files_in
from mcidesk.ui.importing.proposal_card import ProposalCard
from mcidesk.ui.page import Header, OneLine, Page, footer
from mcidesk.ui.patients.list_import import ask_about
from mcidesk.ui.widgets import STRETCH, Banner, Card, EmptyState, button, column, label, pill, row
from mcidesk.workflow.archive import TABLE_SUFFIXES
from mcidesk.workflow.patient_list import AmbiguousDates
from mcidesk.workflow.pile import Lot, Pile, Stray

_AT_A_TIME = 12
"""Visits, or pages that go nowhere. Hundreds of cards at once would stop the window."""
_CARD_PX = 370
_STRAY_PX = 104


class _Cancelled(Refusal):
    pass


class PilePage(Page):
    def __init__(self, desk: Desk) -> None:
        super().__init__(desk)
        self.setAcceptDrops(True)
        self.pile = Pile()
        self._shown = 0
        self._cancelled = Event()
        self.news = Banner()
        start = EmptyState(
            tr("Drop scans, photos or a folder here"),
            tr(
                "Our printed sheets go to their visits by their codes, in any order and any "
                "way up.\n"
                "Name other files like 1234_2019-03-24.pdf, by record number and date, or add a "
                "spreadsheet with the columns File, Record number and Date."
            ),
            button(
                tr("Choose files…"),
                partial(choose_scans, self, self.read, TABLE_SUFFIXES),
                "primary",
            ),
            button(tr("Choose a folder…"), self._choose_folder),
        )
        self._bar = QProgressBar(maximum=1000, textVisible=False)
        self._bar.setFixedWidth(360)
        self._busy = EmptyState("", "", self._bar, button(tr("Cancel"), self._cancelled.set))
        self._cards = column(margin=theme.MARGIN_PX)
        self._scrolled = widgets.scrolled(self._cards)
        self._summary = label("", "muted")
        self._back = button(tr("Previous"), lambda: self._show_cards(self._shown - _AT_A_TIME))
        self._on = button(tr("Next"), lambda: self._show_cards(self._shown + _AT_A_TIME))
        self._file = button("", self._file_all, "primary")
        actions = row(
            self._back, self._on, button(tr("Start again"), self._ask_to_clear), self._file
        )
        self._views = QStackedLayout()
        for view in (start, self._busy):
            self._views.addWidget(widgets.holder(column(Card("", view), margin=theme.MARGIN_PX)))
        review = column((self._scrolled, 1), footer((self._summary, 1), actions), gap=0)
        self._views.addWidget(widgets.holder(review))
        header = Header(tr("Import scans"), back=partial(desk.go, "patients"))
        header.detail.setText(tr("Nothing is saved until you file it"))
        self.frame(header, widgets.holder(column(self.news, (self._views, 1), gap=0)))

    def unsaved(self) -> str:
        waiting = self.pile.lots or self._views.currentIndex() == 1
        return tr("These scans have not been filed.") if waiting else ""

    def hideEvent(self, event: QHideEvent) -> None:
        """Locking and closing would otherwise wait for the whole pile."""
        if not event.spontaneous():
            self._cancelled.set()

    def dragEnterEvent(self, event: QDragEnterEvent) -> None:
        event.setAccepted(bool(files_in(event)) and not self.unsaved())

    def dropEvent(self, event: QDropEvent) -> None:
        self.read(files_in(event))

    def read(self, paths: Iterable[Path], **answers: Any) -> None:
        paths = list(paths)

        def refused(refusal: Refusal) -> None:
            self._show(Pile())
            if isinstance(refusal, AmbiguousDates | UnknownEncoding):
                ask_about(self, refusal, lambda **more: self.read(paths, **answers | more))
            elif not isinstance(refusal, _Cancelled):
                self.news.say(dialogs.sentence(refusal), "danger")

        def done(pile: Pile) -> None:
            self._show(pile)
            if not (pile.lots or pile.strays):
                self.news.say(tr("There is nothing to file in those files."), "warning")

        progress = self._begin(tr("Reading the pages"))
        work = partial(self.door.imports.read_pile, paths, progress=progress, **answers)
        background.run(self, work, done, refused)

    @property
    def _abreast(self) -> int:
        return max(1, self.width() // _CARD_PX)

    def _choose_folder(self) -> None:
        dialogs.choose_folder(self, tr("Import scans"), lambda folder: self.read([folder]))

    def _begin(self, title: str) -> Callable[[float], None]:
        """What a worker calls as it goes. It raises once the work is cancelled."""
        self._cancelled.clear()
        self.news.say("")
        self._busy.title.setText(title)
        self._bar.setValue(0)
        self._views.setCurrentIndex(1)
        cancelled, move = self._cancelled, background.relay(self._bar, self._bar.setValue)

        def progress(done: float) -> None:
            if cancelled.is_set():
                raise _Cancelled(tr("Cancelled"))
            move(round(1000 * done))

        return progress

    def _show(self, pile: Pile) -> None:
        self.pile = pile
        self._views.setCurrentIndex(2 if pile.lots or pile.strays else 0)
        self._show_cards(0)

    def _show_cards(self, first: int) -> None:
        pile, self._shown = self.pile, first
        entries = [*pile.strays, *pile.lots]
        shown = entries[first : first + _AT_A_TIME]
        widgets.clear(self._cards)
        strays = [_stray(each) for each in shown if isinstance(each, Stray)]
        widgets.add(
            self._cards,
            Banner(" ".join(pile.notes)),
            *([Card(tr("Not filed"), widgets.tiles(strays, self._abreast))] if strays else []),
            *(self._card(each) for each in shown if isinstance(each, Lot)),
            STRETCH,
        )
        self._scrolled.verticalScrollBar().setValue(0)
        for each, possible in ((self._back, first), (self._on, entries[first + _AT_A_TIME :])):
            each.setVisible(len(entries) > _AT_A_TIME)
            each.setEnabled(bool(possible))
        self._count()

    def _card(self, lot: Lot) -> Card:
        cards = [ProposalCard(proposal) for proposal in lot.proposals]
        for card in cards:
            card.changed.connect(self._count)
        body = column(widgets.tiles(cards, self._abreast))
        if scores := _scores(lot):
            body.addWidget(label(scores))
        if lot.missing:
            tests = listed(tr(TASKS[task].title) for task in lot.missing)
            body.addWidget(Banner(tr("No page for: {tests}.", tests=tests), "warning"))
        content, wanted = widgets.holder(body), QCheckBox()
        wanted.setChecked(lot.wanted)
        content.setEnabled(lot.wanted)
        wanted.setAccessibleName(words.name(lot.patient))
        wanted.toggled.connect(content.setEnabled)
        wanted.toggled.connect(partial(self._want, lot))
        name = label(words.name(lot.patient), "heading", wrap=False)
        which = tag_of(lot.visit.uid) if lot.visit else tr("New visit")
        details = OneLine(words.identifiers(lot.patient), "muted")
        top = row(row(wanted, name, gap=0), (details, 1), pill(f"{local_date(lot.day)} · {which}"))
        return Card("", top, content, margin=14)

    def _want(self, lot: Lot, wanted: bool) -> None:
        lot.wanted = wanted
        self._count()

    def _count(self) -> None:
        pile = self.pile
        taken = sum(len(lot.chosen) for lot in pile.lots)
        counts = {
            tr("Drawings"): taken,
            tr("Unticked"): sum(len(lot.proposals) for lot in pile.lots) - taken,
            tr("Missing"): sum(len(lot.missing) for lot in pile.lots),
            tr("Not filed"): len(pile.strays),
            tr("Practice, examiner's or empty pages"): pile.passed_over,
        }
        self._summary.setText(" · ".join(f"{name}: {n}" for name, n in counts.items() if n))
        visits = sum(not lot.is_empty for lot in pile.lots)
        self._file.setText(trn("File {n} visit", "File {n} visits", visits))
        self._file.setEnabled(visits > 0)

    def _ask_to_clear(self) -> None:
        clear = partial(self._show, Pile())
        if loss := self.unsaved():
            dialogs.confirm(self, tr("Start again"), loss, tr("Start again"), clear, "danger")
        else:
            clear()

    def _file_all(self) -> None:
        pile, imports = self.pile, self.door.imports
        lots, progress = [lot for lot in pile.lots if not lot.is_empty], self._begin(tr("Filing"))

        def work() -> tuple[int, str]:
            """Each visit is filed whole. Those after a refusal stay on the screen."""
            for done, lot in enumerate(lots):
                try:
                    progress(done / len(lots))
                    imports.file(lot)
                except _Cancelled:
                    return done, ""
                except Refusal as refusal:
                    return done, f"{words.name(lot.patient)}: {refusal}"
            return len(lots), ""

        def ended(result: tuple[int, str]) -> None:
            done, problem = result
            filed = set(lots[:done])
            pile.lots = [lot for lot in pile.lots if lot not in filed]
            pile.passed_over = 0
            self._show(pile)
            self.news.say(problem, "danger")
            if done:
                self.desk.notify(trn("Filed {n} visit", "Filed {n} visits", done))
            if not (pile.lots or pile.strays):
                self.desk.go("patients", None, "to_sign")

        background.run(self, work, ended)


def _scores(lot: Lot) -> str:
    parts = []
    for task, points in lot.scores.items():
        spec = TASKS[task]
        parts.append(
            f"{tr(spec.title)}: {', '.join(spec.score_text(Score.of(spec.rubric, points)))}"
        )
    return " · ".join(parts + ([] if lot.moca_total is None else [f"MoCA: {lot.moca_total} / 30"]))


def _stray(stray: Stray) -> QWidget:
    text = column(
        label(stray.where, "strong"), label(dialogs.sentence(stray.why), "error"), STRETCH, gap=2
    )
    picture, pixmap = QLabel(), QPixmap()
    if not pixmap.loadFromData(stray.picture_png):
        return widgets.holder(text)
    fit = Qt.AspectRatioMode.KeepAspectRatio, Qt.TransformationMode.SmoothTransformation
    picture.setPixmap(pixmap.scaled(_STRAY_PX, _STRAY_PX, *fit))
    return widgets.holder(row(column(picture, STRETCH), (text, 1), gap=10))
