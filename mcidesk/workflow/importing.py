"""From files to a visit: their pages, and what a cutting would be scored as."""

from collections.abc import Iterable
from dataclasses import dataclass, replace
from pathlib import Path

from mcidesk.errors import Refusal
from mcidesk.ink.canonical import Frame
from mcidesk.ink.strokes import PAGE_MM, Ink
from mcidesk.language import tr
from mcidesk.paper.cleaning import trace_picture
from mcidesk.paper.cutting import Cutting
from mcidesk.paper.pictures import Pixels, count_pages, read_page
from mcidesk.paper.reading import naming, read_strokes
from mcidesk.paper.survey import Blank
from mcidesk.tasks.catalog import TASKS
from mcidesk.tasks.paper import drawn_part

MAX_FILES = 100
_FIGURE_PREVIEW = Frame(size_px=(320, 320), box_px=(10, 10, 309, 309), line_px=1.75)


@dataclass(frozen=True)
class FilePage:
    path: Path
    index: int = 0
    of: int = 1

    @property
    def title(self) -> str:
        return self.titled(self.path.name)

    def titled(self, name: str) -> str:
        page = tr("Page {number} of {count}", number=self.index + 1, count=self.of)
        return f"{page} · {name}" if self.of > 1 else name

    def read(self) -> Cutting | Ink:
        with naming(self.path):
            return read_strokes(self.path) or Cutting.of(read_page(self.path, self.index))


@dataclass(frozen=True, eq=False)
class Reading:
    """What would be added to the visit."""

    task: str
    ink: Ink
    seen: Pixels | None
    """As a model is given it. None for a page that was left blank."""
    cut: Pixels | None = None
    targets_removed: int = 0


def list_pages(paths: Iterable[Path]) -> tuple[list[FilePage], list[str]]:
    """The pages of the files that can be opened, and a line about each file that cannot."""
    paths = list(paths)
    if len(paths) > MAX_FILES:
        return [], [
            tr("That is {n} files. Open at most {most} at a time.", n=len(paths), most=MAX_FILES)
        ]
    pages, problems = [], []
    for path in paths:
        try:
            with naming(path):
                count = 1 if read_strokes(path) else count_pages(path)
            pages += [FilePage(path, index, count) for index in range(count)]
        except Refusal as refusal:
            problems.append(str(refusal))
    return pages, problems


def read_as(source: Pixels | Ink, task: str) -> Reading:
    if isinstance(source, Ink):
        # A device's name is free text from another program, and may name a person.
        ink, cut = replace(source, device=""), None
    else:
        try:
            ink, cut = trace_picture(source), source
        except Blank:
            return Reading(task, Ink((), (PAGE_MM, PAGE_MM), "paper"), None, source)
    ink, targets = drawn_part(ink, task)
    seen = TASKS[task].image(ink, _FIGURE_PREVIEW if TASKS[task].phase else None)
    return Reading(task, ink, seen.picture, cut, targets)
