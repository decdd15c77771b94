"""What can be wrong with a clock, in Rouleau's families of error."""

from mcidesk.tasks.reading import FaultKind

CLOCK_FAULTS = {
    "clock_wrong_time": FaultKind(
        label="Wrong time", words="Shows {shown}, not 11:10", weight="clear", family="conceptual"
    ),
}
