"""For a visit on paper: its sheets, its true date and delays, and scores without drawings."""

from collections.abc import Callable
from functools import partial
from pathlib import Path

from PySide6.QtPrintSupport import QPrinter
from PySide6.QtWidgets import QPushButton, QWidget

from mcidesk.language import listed, tr
from mcidesk.records.models import Visit
from mcidesk.tasks.catalog import TASKS
from mcidesk.ui import dialogs
from mcidesk.ui.date_field import DateField, number_field, number_in
from mcidesk.ui.desk import Desk
from mcidesk.ui.page import menu_button
from mcidesk.ui.printing import choose_printer
from mcidesk.ui.widgets import field


def paper_menu(
    parent: QWidget, desk: Desk, visit: Visit, go: Callable[[str], object]
) -> QPushButton:
    """`go` shows a step of the visit."""
    entries: dict[str, Callable[[], object]] = {}
    if any(TASKS[task].drawn for task in visit.remaining()):
        entries[tr("Print the sheets…")] = partial(
            choose_printer, parent, partial(_print, parent, desk, visit)
        )
        entries[tr("Save the sheets as a PDF…")] = partial(_save, parent, desk, visit)
    if untried := [task for task in visit.battery if not visit.attempt(task) and TASKS[task].drawn]:
        entries[tr("Enter scores without drawings…")] = partial(
            _scores, parent, desk, visit, untried, go
        )
    entries[tr("Correct the date or delays…")] = partial(_correct, parent, desk, visit, go)
    return menu_button(tr("On paper"), entries)


def _print(parent: QWidget, desk: Desk, visit: Visit, printer: QPrinter) -> None:
    from mcidesk.ui.visit.pdf_pages import print_pdf

    work = partial(desk.door.sheets.print, visit.id, partial(print_pdf, printer=printer))
    sent = tr("The sheets were sent to the printer")
    dialogs.wait_for(parent, tr("Preparing the sheets"), work, lambda _: desk.notify(sent))


def _save(parent: QWidget, desk: Desk, visit: Visit) -> None:
    def save(path: Path) -> None:
        work, saved = partial(desk.door.sheets.save, visit.id, path), tr("Saved {path}", path=path)
        dialogs.wait_for(parent, tr("Preparing the sheets"), work, lambda _: desk.notify(saved))

    dialogs.choose_destination(parent, tr("Test sheets"), "sheets.pdf", save)


def _scores(
    parent: QWidget, desk: Desk, visit: Visit, tasks: list[str], go: Callable[[str], object]
) -> None:
    def record() -> None:
        desk.door.imports.without_drawings(visit.id, tasks)
        go("score")

    text = tr(
        "This records as given, with no drawing: {tests}. They get no model result. A drawing "
        "that turns up can still be imported.",
        tests=listed(tr(TASKS[task].title) for task in tasks),
    )
    dialogs.confirm(parent, tr("Scores without drawings"), text, tr("Enter the scores"), record)


def _correct(parent: QWidget, desk: Desk, visit: Visit, go: Callable[[str], object]) -> None:
    day = DateField(tr("date of the tests"), visit.started_at.date())
    attempts = (visit.attempt(task) for task in visit.battery if TASKS[task].recall_of)
    delays = {
        each.task: number_field(3, None if each.delay_s is None else round(each.delay_s / 60))
        for each in attempts
        if each and each.imported
    }

    def save() -> None:
        desk.door.imports.set_date(visit.id, day.value())
        for task, editor in delays.items():
            if editor.isModified():
                minutes = number_in(editor)
                desk.door.imports.set_delay(
                    visit.id, task, None if minutes is None else 60 * minutes
                )
        go("tests")

    fields = [
        field(tr(TASKS[task].title), editor, tr("Minutes since the copy"))
        for task, editor in delays.items()
    ]
    first = field(tr("Date of the tests"), day)
    dialogs.Dialog(
        parent, tr("Date and delays"), first, *fields, action=tr("Save"), then=save
    ).open()
