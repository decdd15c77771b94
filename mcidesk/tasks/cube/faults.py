"""What can be wrong with a cube."""

from mcidesk.tasks.reading import FaultKind

CUBE_FAULTS = {
    "cube_edges_missing": FaultKind(
        label="Edges missing", words="Edges missing: {count} of 12", weight="clear"
    ),
}
