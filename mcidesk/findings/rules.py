"""A site's own rules for concerns and for the estimate."""

from typing import NamedTuple

from pydantic import Field

from mcidesk.records.models import OutsideTest, Setting
from mcidesk.tasks.catalog import TASKS
from mcidesk.tasks.spec import Derivation, Score, Task

PERCENTILE = "percentile"
_PERCENTILE_AT = 5


class Scale(NamedTuple):
    maximum: int
    concern_at: int


OUTSIDE: dict[OutsideTest, Scale] = {
    "moca": Scale(30, 25),
    "mmse": Scale(30, 24),
    "rudas": Scale(30, 23),
    "ace3": Scale(100, 88),
}


class Rule(NamedTuple):
    """A concern is raised under the cut-off or, for a time, over it."""

    default: float
    maximum: float | None
    """None for a time."""
    task: Task | None = None
    derivation: Derivation | None = None


def every_rule() -> dict[str, Rule]:
    """By the id of a test, or the key of a derived score, an outside test or the percentile."""
    rules = {}
    for task in TASKS.values():
        if task.scored:
            rules[task.id] = Rule(task.concern_at, Score.of(task.rubric, {}).maximum or None, task)
        rules |= {d.key: Rule(d.concern_at, 100, task, d) for d in task.derivations if d.concern_at}
    rules |= {test: Rule(scale.concern_at, scale.maximum) for test, scale in OUTSIDE.items()}
    return rules | {PERCENTILE: Rule(_PERCENTILE_AT, 50)}


class Rules(Setting):
    key = "rules"
    show_estimate: bool = True
    base_rate: float | None = Field(default=None, gt=0, lt=1)
    """The share of those tested here who score under 25 on the MoCA; None for the model's own."""
    cut_offs: dict[str, float] = Field(default_factory=dict)
    """Those that the site has changed. 0 switches a rule off."""
    clear_faults: bool = True
    """Whether a clear fault fails a drawing, as a gross one always does."""
    not_grasped: bool = True

    def in_force(self) -> dict[str, float]:
        return {key: self.cut_offs.get(key, rule.default) for key, rule in every_rule().items()}
