"""The drawings that a page seems to hold, for a person to confirm or correct."""

from dataclasses import dataclass, field, replace

import cv2
import numpy as np

from mcidesk.errors import Refusal
from mcidesk.ink.canonical import is_blank
from mcidesk.ink.strokes import Ink, Stroke
from mcidesk.language import later, tr
from mcidesk.paper.cleaning import whitened
from mcidesk.paper.cutting import Cutting
from mcidesk.paper.pictures import Pixels
from mcidesk.records.models import Visit
from mcidesk.scoring.page_finder import find_drawings
from mcidesk.scoring.readers import Readers
from mcidesk.tasks.catalog import TASKS
from mcidesk.tasks.paper import drawn_part
from mcidesk.tasks.sheets import tag_of
from mcidesk.tasks.spec import Drawing
from mcidesk.workflow.importing import Reading, read_as
from mcidesk.workflow.own_sheets import Scanned, find_own, runs_off

_DOUBTS = {
    "unclear": later("it is not clear which test this is"),
    "twice": later("more than one drawing looks like this test"),
    "mixed": later("other ink or print touches this drawing"),
    "not_copied": later("this seems to be the printed cube, and no copy was found"),
}
_SEVERAL_TESTS = ("long_trail", "rocf")
"""Kinds whose tests look alike, and are given equally often."""


@dataclass(eq=False)
class Proposal:
    """It holds no page, so that hundreds can wait to be confirmed."""

    task: str
    """Empty until someone says."""
    drawing: Drawing
    scan_png: bytes = b""
    doubt: str = ""
    """Why it is not taken unless a person says so."""
    coded: bool = False
    """Whether our own code named the test, and set the page upright."""
    where: str = ""
    points: dict[str, float] = field(default_factory=dict)
    """What the examiner noted, such as a time."""
    delay_s: float | None = None
    wanted: bool = field(init=False)

    def __post_init__(self) -> None:
        self.wanted = not self.doubt
        if is_blank(self.drawing.ink):
            self.question(tr("the page is blank, which counts as a failed test"))

    @classmethod
    def of(cls, reading: Reading, doubt: str = "") -> "Proposal":
        png = b"" if reading.cut is None else as_png(whitened(reading.cut))
        return cls(reading.task, Drawing(reading.ink), png, doubt)

    @property
    def scan(self) -> Pixels | None:
        data = np.frombuffer(self.scan_png, np.uint8)
        return cv2.imdecode(data, cv2.IMREAD_GRAYSCALE) if self.scan_png else None

    def question(self, doubt: str) -> None:
        if doubt not in self.doubt:
            self.doubt = "; ".join(filter(None, (self.doubt, doubt)))
        self.wanted = False

    def name(self, task: str) -> None:
        self.task, self.points, self.delay_s, self.wanted = task, {}, None, True
        if task:
            self.drawing = Drawing(drawn_part(self.drawing.ink, task)[0])

    def turn(self) -> None:
        """A quarter turn clockwise."""
        ink, (width, height) = self.drawing.ink, self.drawing.ink.page_mm
        strokes = tuple(Stroke(np.add(s.xy_mm, (height, 0))) for s in ink.turned(90).strokes)
        self.drawing = Drawing(replace(ink, strokes=strokes, page_mm=(height, width)))
        if (scan := self.scan) is not None:
            self.scan_png = as_png(np.rot90(scan, -1))


def from_own(scanned: Scanned) -> Proposal:
    drawing = scanned.drawing()
    doubt = tr("the ink runs off the part that is read") if runs_off(drawing.ink) else ""
    return Proposal(scanned.sheet.task, drawing, as_png(whitened(scanned.page)), doubt, coded=True)


def from_form(readers: Readers, cutting: Cutting, page: Pixels) -> list[tuple[Cutting, Proposal]]:
    """A kind of drawing that several tests share is proposed as the first of them."""
    proposed = []
    for found in find_drawings(readers, cutting, page):
        task = next((each.id for each in TASKS.values() if each.kind == found.kind), "")
        doubt = tr(_DOUBTS[found.doubt]) if found.doubt else ""
        try:
            proposal = Proposal.of(read_as(found.cut, task or "clock"), doubt)
        except Refusal as refusal:
            if not found.kind:
                continue  # a logo or a picture
            proposal = Proposal(task, Drawing(Ink((), (1, 1), "paper")))
            proposal.question(str(refusal))
        proposal.task = task
        proposed.append((found.cutting, proposal))
    return proposed


def for_visit(
    readers: Readers, cutting: Cutting, visit: Visit
) -> tuple[list[tuple[Cutting, Proposal]], str]:
    """With the part of the page that each came from; and any reason not to trust the page."""
    warning = ""
    try:
        own = find_own(cutting.picture)
        if own and own.sheet.visit_uid not in ("", visit.uid):
            tag = tag_of(own.sheet.visit_uid)
            warning = tr("this sheet was printed for another visit, {tag}", tag=tag)
        if own and not own.sheet.is_scored:
            return [], warning or tr("this is a practice or the examiner's page")
        found = [(cutting, from_own(own))] if own else from_form(readers, cutting, cutting.page())
    except Refusal as refusal:
        return [], warning or str(refusal)
    for _, proposal in found:
        if warning:
            proposal.question(warning)
        elif not proposal.coded:
            ask_which(proposal, visit.battery)
    return found, warning


def ask_which(proposal: Proposal, battery: tuple[str, ...]) -> None:
    """Nothing in a drawing tells a copy from a recall, or Trail A from Trail B."""
    kind = proposal.task and TASKS[proposal.task].kind
    given = [task for task in battery if TASKS[task].kind == kind]
    if len(given) == 1:
        proposal.task = given[0]
    elif (given or kind in _SEVERAL_TESTS) and not proposal.doubt:
        proposal.question(tr(_DOUBTS["unclear"]))


def as_png(grey: Pixels) -> bytes:
    return cv2.imencode(".png", grey, (cv2.IMWRITE_PNG_COMPRESSION, 3))[1].tobytes()
