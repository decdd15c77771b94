"""The report's preview, and every way to take a visit out of the app."""

from collections.abc import Callable
from functools import partial
from pathlib import Path
from typing import Any

from PySide6.QtCore import Qt
from PySide6.QtGui import QImage, QKeySequence
from PySide6.QtPrintSupport import QPrinter
from PySide6.QtWidgets import QCheckBox

from mcidesk.errors import Refusal
from mcidesk.findings.values import Case
from mcidesk.language import LANGUAGES, later, tr
from mcidesk.reports import ReportKind
from mcidesk.ui import background, dialogs, theme
from mcidesk.ui.desk import Desk
from mcidesk.ui.printing import choose_printer
from mcidesk.ui.visit.pdf_pages import Sheet, page_pictures, print_pdf
from mcidesk.ui.visit.step import Step
from mcidesk.ui.widgets import (
    STRETCH,
    Banner,
    Card,
    EmptyState,
    OneOf,
    button,
    clear,
    column,
    label,
    row,
    scrolled,
)

_SHEET_PX = 780
_SIDE_PX = 320
_KINDS: dict[ReportKind, str] = {
    "referrer": later("For the referring doctor"),
    "technical": later("With technical appendix"),
    "letter": later("Letter for the patient"),
}


class ReportStep(Step):
    def __init__(self, desk: Desk, go: Callable[[str], object]) -> None:
        super().__init__(desk, go)
        self._exports = self.door.exports
        self._rendering = background.Latest(self)
        self._sheets = column(gap=16, margin=theme.MARGIN_PX)
        self._draft = Banner()
        self.deidentified = QCheckBox(tr("De-identified"))
        self.deidentified.toggled.connect(self._render)
        self.kind = OneOf({kind: tr(title) for kind, title in _KINDS.items()})
        self.kind.buttons["referrer"].setChecked(True)
        for each in self.kind.buttons.values():
            each.clicked.connect(self._render)
        self._letter_hint = label("", "caption")
        self._save = button(tr("Save PDF…"), self._choose_pdf, "primary")
        self._save.setShortcut(QKeySequence.StandardKey.Save)
        self._print = button(tr("Print…"), lambda: choose_printer(self, self._print_on))
        self._print.setShortcut(QKeySequence.StandardKey.Print)
        fhir = partial(self._export, tr("Export as FHIR"), ".json", self._exports.fhir)
        strokes = partial(self._export, tr("Export the strokes"), ".zip", self._exports.strokes)
        others = Card(
            tr("For the health record"),
            button(tr("Copy the note"), self._copy_note),
            button(tr("Export as FHIR…"), fhir),
            label(tr("Both identify the patient."), "caption"),
        )
        report = Card(
            tr("Report"),
            column(self.kind, self.deidentified, self._letter_hint, gap=0),
            self._save,
            self._print,
        )
        raw = button(tr("Export the strokes…"), strokes, "quiet")
        actions = column(self._draft, report, others, raw, STRETCH)
        actions.setContentsMargins(0, theme.MARGIN_PX, theme.MARGIN_PX, theme.MARGIN_PX)
        side = scrolled(actions)
        side.setFixedWidth(_SIDE_PX)
        self.body.addLayout(row((scrolled(self._sheets), 1), side))

    def show_case(self, case: Case) -> None:
        self._visit = case.visit
        self._draft.say(
            "" if case.visit.signature else tr("Not signed: this is a draft."), "warning"
        )
        hints = [
            tr("It gives the impression and steps that were tapped under Sign, but nothing typed.")
        ]
        if case.visit.patient.language not in LANGUAGES:
            hints.append(tr("It is in English, as the app does not have this patient's language."))
        self._letter_hint.setText(" ".join(hints))
        self._render()

    def _options(self) -> dict[str, Any]:
        kind = self.kind.required()
        return {"kind": kind, "deidentified": self.deidentified.isChecked() and kind != "letter"}

    def _print_on(self, printer: QPrinter) -> None:
        work = partial(
            self._exports.print_report,
            self._visit.id,
            partial(print_pdf, printer=printer),
            version=self._visit.version,
            **self._options(),
        )
        sent = tr("The report was sent to the printer")
        dialogs.wait_for(self, tr("Printing"), work, lambda _: self.desk.notify(sent))

    def _render(self) -> None:
        visit, options = self._visit, self._options()
        letter = options["kind"] == "letter"
        self.deidentified.setVisible(not letter)
        self._letter_hint.setVisible(letter)
        width_px = round(_SHEET_PX * self.devicePixelRatioF())

        def render() -> list[QImage]:
            pdf = self._exports.report(visit.id, version=visit.version, **options)
            return list(page_pictures(pdf, width_px))

        self._show_instead(tr("Preparing the report"))
        self._rendering.run(render, self._show, self._refused)

    def _refused(self, refusal: Refusal) -> None:
        self._show_instead(tr("The report cannot be made"), dialogs.sentence(refusal))

    def _show_instead(self, title: str, text: str = "") -> None:
        self._show([])
        self._sheets.addWidget(EmptyState(title, text))

    def _show(self, pages: list[QImage]) -> None:
        self._save.setEnabled(bool(pages))
        self._print.setEnabled(bool(pages))
        clear(self._sheets)
        for number, page in enumerate(pages, start=1):
            sheet = Sheet(page, _SHEET_PX, tr("Page {n} of {total}", n=number, total=len(pages)))
            self._sheets.addWidget(sheet, 0, Qt.AlignmentFlag.AlignHCenter)

    def _file_name(self, suffix: str) -> str:
        """Never the patient's name: file names end up in lists of recent documents."""
        visit = self._visit
        version = f"-v{visit.version}" if visit.version > 1 else ""
        return f"mcidesk-{visit.started_at:%Y-%m-%d}-visit-{visit.id}{version}{suffix}"

    def _choose_pdf(self) -> None:
        options = self._options()
        suffix = ".pdf" if options["kind"] == "referrer" else f"-{options['kind']}.pdf"
        name = (
            f"mcidesk-deidentified{suffix}" if options["deidentified"] else self._file_name(suffix)
        )
        self._export(
            tr("Save the report"), ".pdf", partial(self._exports.save_report, **options), name
        )

    def _export(self, title: str, suffix: str, write: Callable[..., None], name: str = "") -> None:
        def export(path: Path) -> None:
            work = partial(write, self._visit.id, path, version=self._visit.version, overwrite=True)
            dialogs.wait_for(
                self, title, work, lambda _: self.desk.notify(tr("Saved {path}", path=path))
            )

        dialogs.choose_destination(self, title, name or self._file_name(suffix), export)

    def _copy_note(self) -> None:
        self.desk.copy(self._exports.note(self._visit.id, version=self._visit.version))
        self.desk.notify(tr("The note is on the clipboard"))
