"""What can be wrong with a short trail."""

from mcidesk.language import later
from mcidesk.tasks.reading import FaultKind

TRAIL_FAULTS = {
    "trail_not_followed": FaultKind(
        label=later("No trail to follow"),
        words=later("Hardly any targets are joined"),
        weight="gross",
        family="sequence",
    ),
    "trail_no_alternation": FaultKind(
        label=later("Does not alternate"),
        words=later("Keeps to numbers or to letters: joins {joined}"),
        weight="gross",
        family="sequence",
    ),
    "trail_wrong_connection": FaultKind(
        label=later("Wrong connection"),
        words=later("Wrongly joins {joined}"),
        weight="clear",
        family="sequence",
    ),
    "trail_incomplete": FaultKind(
        label=later("Connections missing"),
        words=later("Does not join {joined}"),
        weight="clear",
        family="sequence",
    ),
    "trail_out_of_order": FaultKind(
        label=later("Drawn out of order"),
        words=later("The lines are right, but were not drawn in order from the start"),
        weight="slight",
        family="sequence",
    ),
    "trail_closed": FaultKind(
        label=later("End joined to start"),
        words=later("Joins the last target back to the first"),
        weight="slight",
        family="lines",
    ),
    "trail_stray_line": FaultKind(
        label=later("Stray line"),
        words=later("Lines that join no two targets: {count}"),
        weight="slight",
        family="lines",
    ),
    "trail_crossing": FaultKind(
        label=later("Lines cross"),
        words=later("The trail crosses itself"),
        weight="note",
        family="lines",
    ),
    "trail_corrected": FaultKind(
        label=later("Error put right"),
        words=later("Joins {joined}, and puts it right at once"),
        weight="note",
        family="sequence",
    ),
}
