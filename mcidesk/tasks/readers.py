"""Which reader reads each kind of drawing, once the drawing is alone on its page."""

from collections.abc import Callable

from mcidesk.tasks.clock.reader import read_clock
from mcidesk.tasks.cube.reader import read_cube
from mcidesk.tasks.reading import Network, Reading
from mcidesk.tasks.spec import Drawing, Kind
from mcidesk.tasks.trail.reader import read_trail

READERS: dict[Kind, Callable[[Drawing, Callable[[], Network]], Reading]] = {
    "clock": lambda drawing, network: read_clock(drawing.ink, network()),
    "cube": lambda drawing, _: read_cube(drawing.ink),
    "trail": lambda drawing, _: read_trail(drawing),
}
"""Each is also offered the `reader` bundle of its kind."""


def spills(reading: Reading) -> bool:
    """Whether parts of the drawing lie outside its outline, as a clock's numerals may."""
    return any(fault.code == "clock_outside" for fault in reading.faults)


def may_spill(reading: Reading) -> bool:
    lacking = ("clock_no_numerals", "clock_few_numerals", "clock_numerals_missing")
    return any(fault.code in lacking for fault in reading.faults)
