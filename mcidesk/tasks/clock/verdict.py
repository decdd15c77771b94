"""What is said of one part of a clock, before the parts are joined into a reading."""

from collections.abc import Iterable
from dataclasses import dataclass, field

from mcidesk.tasks.beads import Places, Tone, mark
from mcidesk.tasks.reading import Fault, Part
from mcidesk.tasks.spec import Mark, Measure


@dataclass
class Verdict:
    parts: list[Part] = field(default_factory=list)
    marks: list[Mark] = field(default_factory=list)
    measures: list[Measure] = field(default_factory=list)
    faults: list[Fault] = field(default_factory=list)
    sure: bool = True

    def found(self, kind: str, line: Places, value: str = "", tone: Tone | None = "found") -> None:
        """A part, which is marked on the ink unless `tone` is None."""
        drawn = mark(line, tone or "found", value)
        self.parts.append(Part(kind=kind, value=value, points_mm=drawn.points_mm))
        self.marks += [drawn] if tone else []

    def fault(self, code: str, marks: Iterable[Mark] = (), **values: object) -> None:
        words = {name: str(value) for name, value in values.items()}
        self.faults.append(Fault(code=f"clock_{code}", values=words, marks=tuple(marks)))

    def has(self, *codes: str) -> bool:
        return any(fault.code.removeprefix("clock_") in codes for fault in self.faults)
