"""What has been entered for a visit and is not in the records yet. It outlasts a lock."""

from dataclasses import dataclass, field
from typing import TYPE_CHECKING, NamedTuple

from mcidesk.language import tr
from mcidesk.records.models import Attempt, Conclusion, Visit
from mcidesk.tasks.catalog import TASKS

if TYPE_CHECKING:
    from mcidesk.workflow.marking import Marking
    from mcidesk.workflow.visits import VisitRules


class SheetKey(NamedTuple):
    """Which drawing a marking is about, and in which version of its visit."""

    version: int
    attempt_id: int
    task: str

    @classmethod
    def of(cls, visit: Visit, attempt: Attempt) -> "SheetKey":
        return cls(visit.version, attempt.id, attempt.task)


class Typed(NamedTuple):
    note: str
    conclusion: Conclusion


@dataclass
class Drafts:
    sheets: "dict[SheetKey, Marking]" = field(default_factory=dict)
    typed: Typed | None = None

    @property
    def loss(self) -> str:
        """What dropping these would lose, if anything. It names no patient."""
        titles = [
            tr(TASKS[key.task].title) for key, marking in self.sheets.items() if marking.unsaved
        ]
        losses = (
            [tr("Points entered but not confirmed: {tests}.", tests="; ".join(titles))]
            if titles
            else []
        )
        if self.typed:
            losses.append(tr("The note and conclusion on the Sign page could not be saved."))
        return " ".join(losses)

    def save_typed(self, visits: "VisitRules", visit_id: int) -> None:
        """After a Refusal, such as of a full disk, the text is still here for another try."""
        if self.typed:
            visits.edit(visit_id, note=self.typed.note, conclusion=self.typed.conclusion)
            self.typed = None

    def drop_outdated(self, newest: Visit) -> None:
        """Forget what can no longer be saved: the version is signed, or the drawing gone."""
        counting = {SheetKey.of(newest, a) for a in newest.attempts if a.status == "finished"}
        for key, marking in self.sheets.items():
            if newest.signature or key not in counting:
                marking.forget_entries()
        if newest.signature:
            self.typed = None
