"""The clinician's scoring of one test, from a blank or pre-filled sheet until it is saved."""

from collections.abc import Collection, Mapping
from dataclasses import dataclass, field

from mcidesk.findings.values import TaskFindings
from mcidesk.records.models import ClinicianScore
from mcidesk.tasks.spec import Score


def needs_reason(
    saved: ClinicianScore | None, points: Mapping[str, float], faults: Collection[str]
) -> bool:
    """Adding to a saved score needs none; taking any of it back does."""
    if saved is None:
        return False
    changed = any(points.get(key) != value for key, value in saved.points.items())
    return changed or any(code not in faults for code in saved.faults or ())


@dataclass
class Marking:
    test: TaskFindings
    """Blind, it has neither the reader's faults nor its suggestions."""
    saved: ClinicianScore | None = None
    edits: dict[str, float | None] = field(default_factory=dict)
    """None where the clinician has cleared an item."""
    ticks: dict[str, bool] = field(default_factory=dict)
    """By code, the faults that the clinician has ticked or unticked."""
    reason: str = ""

    @property
    def score(self) -> Score:
        """Suggestions fill a sheet only until it has been saved."""
        merged = (self.saved.points if self.saved else self.test.suggested) | self.edits
        points = {key: value for key, value in merged.items() if value is not None}
        return Score.of(self.test.score.rubric, points)

    @property
    def faults(self) -> set[str]:
        """Those that are ticked, as the reader's are until they are cleared."""
        ticks = {each.fault.code: True for each in self.test.standing_faults} | self.ticks
        return {code for code, ticked in ticks.items() if ticked}

    @property
    def cleared(self) -> set[str]:
        read = {each.fault.code for each in self.test.faults if each.verdict != "added"}
        return read - self.faults

    @property
    def differs_from_saved(self) -> bool:
        saved = self.saved
        was = (
            (saved.points, {*(saved.faults or ())}, {*saved.cleared})
            if saved
            else ({}, set(), set())
        )
        return (self.score.points, self.faults, self.cleared) != was

    @property
    def unsaved(self) -> bool:
        """Whether leaving now would lose something that the clinician entered."""
        return bool(self.edits or self.ticks) and self.differs_from_saved

    @property
    def needs_reason(self) -> bool:
        return needs_reason(self.saved, self.score.points, self.faults)

    def forget_entries(self) -> None:
        self.edits, self.ticks, self.reason = {}, {}, ""
