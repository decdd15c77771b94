"""What can be wrong with a cube."""

from mcidesk.tasks.reading import FaultKind

CUBE_FAULTS = {
    "cube_flat": FaultKind(
        label="No depth", words="The drawing has no depth", weight="gross", family="depth"
    ),
    "cube_unlike": FaultKind(
        label="Not like a cube",
        words="The lines do not make a cube",
        weight="gross",
        family="depth",
    ),
    "cube_edges_missing": FaultKind(
        label="Edges missing", words="Edges missing: {count} of 12", weight="clear", family="lines"
    ),
    "cube_edges_short": FaultKind(
        label="Edges half drawn", words="Edges half drawn: {count}", weight="slight", family="lines"
    ),
    "cube_lines_added": FaultKind(
        label="Lines added", words="Lines added: {count}", weight="slight", family="lines"
    ),
    "cube_askew": FaultKind(
        label="Edges askew",
        words="Edges that should match differ in direction or length",
        weight="slight",
        family="lines",
    ),
    "cube_mirrored": FaultKind(
        label="Faces the other way",
        words="Faces the other way from the model, as it also would on a page turned sideways",
        weight="note",
    ),
}
