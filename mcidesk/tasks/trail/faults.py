"""What can be wrong with a short trail."""

from mcidesk.tasks.reading import FaultKind

TRAIL_FAULTS = {
    "trail_wrong_connection": FaultKind(
        label="Wrong connection", words="Wrongly joins {joined}", weight="clear"
    ),
}
