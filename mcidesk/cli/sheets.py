"""`mcidesk sheets`."""

from pathlib import Path

from mcidesk.errors import Refusal
from mcidesk.files import write_atomically
from mcidesk.language import set_language, tr
from mcidesk.reports.pdf.sheets import render_sheets
from mcidesk.tasks.catalog import TASKS
from mcidesk.tasks.sheets import on_paper


def write_sheets(pdf: Path, tests: list[str], language: str, paper: str) -> None:
    """With no tests named, the full battery."""
    set_language(language)
    scored = [task.id for task in TASKS.values() if task.scored]
    for test in tests:
        if test not in scored:
            unknown = tr("there is no test called “{name}”", name=test)
            raise Refusal(f"{unknown} ({', '.join(scored)})")
    write_atomically(pdf, render_sheets(on_paper(tests or scored), language, paper), overwrite=True)
