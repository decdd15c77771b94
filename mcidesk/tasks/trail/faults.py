"""What can be wrong with a short trail."""

from mcidesk.tasks.reading import FaultKind

TRAIL_FAULTS = {
    "trail_not_followed": FaultKind(
        label="No trail to follow",
        words="Hardly any targets are joined",
        weight="gross",
        family="sequence",
    ),
    "trail_no_alternation": FaultKind(
        label="Does not alternate",
        words="Keeps to numbers or to letters: joins {joined}",
        weight="gross",
        family="sequence",
    ),
    "trail_wrong_connection": FaultKind(
        label="Wrong connection", words="Wrongly joins {joined}", weight="clear", family="sequence"
    ),
    "trail_incomplete": FaultKind(
        label="Connections missing",
        words="Does not join {joined}",
        weight="clear",
        family="sequence",
    ),
    "trail_out_of_order": FaultKind(
        label="Drawn out of order",
        words="The lines are right, but were not drawn in order from the start",
        weight="slight",
        family="sequence",
    ),
    "trail_closed": FaultKind(
        label="End joined to start",
        words="Joins the last target back to the first",
        weight="slight",
        family="lines",
    ),
    "trail_stray_line": FaultKind(
        label="Stray line",
        words="Lines that join no two targets: {count}",
        weight="slight",
        family="lines",
    ),
    "trail_crossing": FaultKind(
        label="Lines cross", words="The trail crosses itself", weight="note", family="lines"
    ),
    "trail_corrected": FaultKind(
        label="Error put right",
        words="Joins {joined}, and puts it right at once",
        weight="note",
        family="sequence",
    ),
}
