"""A page on the import page: what was found on it, and what has been done to it."""

from dataclasses import dataclass, field, replace

from mcidesk.ink.strokes import Floats, Ink
from mcidesk.language import tr
from mcidesk.paper.cutting import Cutting, corners_of, encloses
from mcidesk.records.models import Visit
from mcidesk.scoring.shipped import shipped_readers
from mcidesk.tasks.catalog import TASKS
from mcidesk.ui import theme
from mcidesk.workflow.importing import FilePage
from mcidesk.workflow.pile import Lot
from mcidesk.workflow.proposals import Proposal, for_visit


@dataclass(eq=False)
class OpenPage:
    history: list[Cutting | Ink]
    """Every state so far, the last being the present one."""
    added: dict[str, Floats] = field(default_factory=dict)
    """By test, the corners on the picture of the part that was added."""
    lot: Lot | None = None
    areas: dict[Proposal, Floats] = field(default_factory=dict)
    task: str = ""
    """The test, where the page plainly holds one drawing and nothing else."""
    warning: str = ""

    @classmethod
    def of(cls, page: FilePage, visit: Visit) -> "OpenPage":
        source = page.read()
        opened = cls([source])
        if isinstance(source, Ink):
            return opened
        found, opened.warning = for_visit(shipped_readers(), source, visit)
        if any(cutting.crop_px or proposal.coded for cutting, proposal in found):
            opened.history = [replace(source, turns=found[0][0].turns)]
            opened.lot = Lot(visit.patient, visit.started_at.date(), visit)
            for cutting, proposal in found:
                opened.lot.add(proposal)
                opened.areas[proposal] = _area(cutting)
        elif found and found[0][1].wanted:
            opened.task = found[0][1].task
        return opened

    @property
    def offered(self) -> Lot | None:
        """What was found, until the page is worked on by hand."""
        return None if self.history[1:] else self.lot

    def area(self) -> Floats:
        """The corners of the part that is chosen now."""
        return _area(self.history[-1])

    def tests_in_area(self) -> list[str]:
        area = self.area()
        return [
            task for task, corners in self.added.items() if encloses(area, corners.mean(axis=0))
        ]

    def outlines(self) -> list[tuple[str, str, Floats]]:
        """The words, colour and corners of each part that was added or is proposed."""
        outlines = [
            (tr("{test} added", test=tr(TASKS[task].title)), theme.GOOD, corners)
            for task, corners in self.added.items()
        ]
        for each in self.offered.proposals if self.offered else ():
            title = tr(TASKS[each.task].title) if each.task else tr("Which test?")
            outlines.append(
                (title, theme.ACCENT if each.wanted else theme.WARNING, self.areas[each])
            )
        return outlines


def _area(state: Cutting | Ink) -> Floats:
    if isinstance(state, Ink):
        return corners_of((0, 0, *state.page_mm))
    return state.to_picture(corners_of(state.box_px))
