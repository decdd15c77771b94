"""What can be wrong with a cube."""

from mcidesk.language import later
from mcidesk.tasks.reading import FaultKind

CUBE_FAULTS = {
    "cube_flat": FaultKind(
        label=later("No depth"),
        words=later("The drawing has no depth"),
        weight="gross",
        family="depth",
    ),
    "cube_unlike": FaultKind(
        label=later("Not like a cube"),
        words=later("The lines do not make a cube"),
        weight="gross",
        family="depth",
    ),
    "cube_edges_missing": FaultKind(
        label=later("Edges missing"),
        words=later("Edges missing: {count} of 12"),
        weight="clear",
        family="lines",
    ),
    "cube_edges_short": FaultKind(
        label=later("Edges half drawn"),
        words=later("Edges half drawn: {count}"),
        weight="slight",
        family="lines",
    ),
    "cube_lines_added": FaultKind(
        label=later("Lines added"),
        words=later("Lines added: {count}"),
        weight="slight",
        family="lines",
    ),
    "cube_askew": FaultKind(
        label=later("Edges askew"),
        words=later("Edges that should match differ in direction or length"),
        weight="slight",
        family="lines",
    ),
    "cube_mirrored": FaultKind(
        label=later("Faces the other way"),
        words=later(
            "Faces the other way from the model, as it also would on a page turned sideways"
        ),
        weight="note",
    ),
}
