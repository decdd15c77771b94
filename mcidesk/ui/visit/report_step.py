"""The report's preview, and every way to take a visit out of the app."""

from collections.abc import Callable
from functools import partial
from pathlib import Path

from PySide6.QtCore import Qt
from PySide6.QtGui import QImage, QKeySequence
from PySide6.QtPrintSupport import QPrinter
from PySide6.QtWidgets import QCheckBox

from mcidesk.errors import Refusal
from mcidesk.findings.values import Case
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
    button,
    clear,
    column,
    label,
    row,
    scrolled,
)

_SHEET_PX = 780
_SIDE_PX = 300


class ReportStep(Step):
    def __init__(self, desk: Desk, go: Callable[[str], object]) -> None:
        super().__init__(desk, go)
        self._exports = self.door.exports
        self._rendering = background.Latest(self)
        self._sheets = column(gap=16, margin=theme.MARGIN_PX)
        self._draft = Banner()
        self.deidentified = QCheckBox("De-identified")
        self.deidentified.toggled.connect(self._render)
        self._save = button("Save PDF…", self._choose_pdf, "primary")
        self._save.setShortcut(QKeySequence.StandardKey.Save)
        self._print = button("Print…", lambda: choose_printer(self, self._print_on))
        self._print.setShortcut(QKeySequence.StandardKey.Print)
        fhir = partial(self._export, "Export as FHIR", ".json", self._exports.fhir)
        strokes = partial(self._export, "Export the strokes", ".zip", self._exports.strokes)
        others = Card(
            "For the health record",
            button("Copy the note", self._copy_note),
            button("Export as FHIR…", fhir),
            label("Both identify the patient.", "caption"),
        )
        report = Card("Report", self.deidentified, self._save, self._print)
        raw = button("Export the strokes…", strokes, "quiet")
        actions = column(self._draft, report, others, raw, STRETCH)
        actions.setContentsMargins(0, theme.MARGIN_PX, theme.MARGIN_PX, theme.MARGIN_PX)
        side = scrolled(actions)
        side.setFixedWidth(_SIDE_PX)
        self.body.addLayout(row((scrolled(self._sheets), 1), side))

    def show_case(self, case: Case) -> None:
        self._visit = case.visit
        self._draft.say("" if case.visit.signature else "Not signed: this is a draft.", "warning")
        self._render()

    def _print_on(self, printer: QPrinter) -> None:
        work = partial(
            self._exports.print_report,
            self._visit.id,
            partial(print_pdf, printer=printer),
            version=self._visit.version,
            deidentified=self.deidentified.isChecked(),
        )
        sent = "The report was sent to the printer"
        dialogs.wait_for(self, "Printing", work, lambda _: self.desk.notify(sent))

    def _render(self) -> None:
        visit, deidentified = self._visit, self.deidentified.isChecked()
        width_px = round(_SHEET_PX * self.devicePixelRatioF())

        def render() -> list[QImage]:
            pdf = self._exports.report(visit.id, version=visit.version, deidentified=deidentified)
            return list(page_pictures(pdf, width_px))

        self._show_instead("Preparing the report")
        self._rendering.run(render, self._show, self._refused)

    def _refused(self, refusal: Refusal) -> None:
        self._show_instead("The report cannot be made", dialogs.sentence(refusal))

    def _show_instead(self, title: str, text: str = "") -> None:
        self._show([])
        self._sheets.addWidget(EmptyState(title, text))

    def _show(self, pages: list[QImage]) -> None:
        self._save.setEnabled(bool(pages))
        self._print.setEnabled(bool(pages))
        clear(self._sheets)
        for number, page in enumerate(pages, start=1):
            sheet = Sheet(page, _SHEET_PX, f"Page {number} of {len(pages)}")
            self._sheets.addWidget(sheet, 0, Qt.AlignmentFlag.AlignHCenter)

    def _file_name(self, suffix: str) -> str:
        """Never the patient's name: file names end up in lists of recent documents."""
        visit = self._visit
        version = f"-v{visit.version}" if visit.version > 1 else ""
        return f"mcidesk-{visit.started_at:%Y-%m-%d}-visit-{visit.id}{version}{suffix}"

    def _choose_pdf(self) -> None:
        deidentified = self.deidentified.isChecked()
        save = partial(self._exports.save_report, deidentified=deidentified)
        self._export("Save the report", ".pdf", save, "mcidesk-deidentified.pdf" * deidentified)

    def _export(self, title: str, suffix: str, write: Callable[..., None], name: str = "") -> None:
        def export(path: Path) -> None:
            work = partial(write, self._visit.id, path, version=self._visit.version, overwrite=True)
            dialogs.wait_for(self, title, work, lambda _: self.desk.notify(f"Saved {path}"))

        dialogs.choose_destination(self, title, name or self._file_name(suffix), export)

    def _copy_note(self) -> None:
        self.desk.copy(self._exports.note(self._visit.id, version=self._visit.version))
        self.desk.notify("The note is on the clipboard")
