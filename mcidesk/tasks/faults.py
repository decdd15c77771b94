"""Every fault that a reader or a clinician can name, and its words."""

from mcidesk.language import later, tr
from mcidesk.tasks.clock.faults import CLOCK_FAULTS
from mcidesk.tasks.cube.faults import CUBE_FAULTS
from mcidesk.tasks.reading import Fault, FaultKind
from mcidesk.tasks.spec import Kind
from mcidesk.tasks.trail.faults import TRAIL_FAULTS

PAGE_FAULTS = {
    "blank": FaultKind(
        label=later("Nothing drawn"), words=later("The page was left blank"), weight="gross"
    ),
    "second_attempt": FaultKind(
        label=later("More than one attempt"),
        words=later("There is more than one attempt; the fullest was read"),
        weight="note",
    ),
}

_OWN: dict[Kind, dict[str, FaultKind]] = {
    "clock": CLOCK_FAULTS,
    "cube": CUBE_FAULTS,
    "trail": TRAIL_FAULTS,
}
FAULTS = PAGE_FAULTS | CLOCK_FAULTS | CUBE_FAULTS | TRAIL_FAULTS
WRITING = frozenset({"clock_words", "clock_time_written"})
"""The faults of a drawing that has writing in it. A name can be misread as a time."""


def checklist(kind: Kind) -> dict[str, FaultKind]:
    """By code, the faults that a drawing of this kind can have; none if it has no such list."""
    return _OWN[kind] | PAGE_FAULTS if kind in _OWN else {}


def fault_text(fault: Fault) -> str:
    """One that a clinician added has no values, and so is given by its label."""
    kind = FAULTS[fault.code]
    can_be_filled = fault.values or "{" not in kind.words
    return tr(kind.words if can_be_filled else kind.label, **fault.values)
