"""A site's own norms, and where a score stands in them."""

from collections.abc import Sequence
from math import sqrt
from statistics import NormalDist, fmean
from typing import Literal

import numpy as np

from mcidesk.findings.values import Percentile
from mcidesk.frozen import Frozen
from mcidesk.records.models import Patient, Setting, Sex, Visit
from mcidesk.tasks.catalog import TASKS
from mcidesk.tasks.spec import FORM_MARK, Score

STANDARD, PAPER = "standard", "paper"
_Z_90 = 1.645
_FARTHEST = 1.0
"""No table can tell percentiles nearer than this to either end."""


class Norm(Frozen):
    """One group's scores on one test. Ranges include both ends."""

    task: str
    layout: str
    ages: tuple[int, int]
    education: tuple[int, int] | None = None
    sex: Sex = ""
    mean: float | None = None
    sd: float | None = None
    centiles: tuple[tuple[float, float], ...] = ()
    """Percentile and score, from the worst score to the best."""
    reliability: float | None = None
    source: str = ""

    def covers(self, patient: Patient, age_years: int | None) -> bool:
        """What is not known of the patient is never assumed."""
        spans = ((self.ages, age_years), (self.education, patient.education_years))
        return self.sex in ("", patient.sex) and all(
            span is None or (years is not None and span[0] <= years <= span[1])
            for span, years in spans
        )


class Norms(Setting):
    key = "norms"
    rows: tuple[Norm, ...] = ()

    def with_tables(self, rows: Sequence[Norm]) -> "Norms":
        """They replace any others for the same test and layout."""
        replaced = {(row.task, row.layout) for row in rows}
        return Norms(rows=(*(r for r in self.rows if (r.task, r.layout) not in replaced), *rows))

    def place(
        self, visit: Visit, age_years: int | None, task: str, score: Score
    ) -> Percentile | None:
        """Only a clinician's whole score is placed. None if there is none, or no table for it."""
        value = score.total if score.maximum else score.time_s
        rows = [row for row in self.rows if row.task == task]
        if value is None or not rows:
            return None
        layout = layout_of(visit, task)
        rows = [row for row in rows if row.layout.casefold() == layout.casefold()]
        if not rows:
            return Percentile(layout=layout, unplaced="layout")
        norm = next((row for row in rows if row.covers(visit.patient, age_years)), None)
        if norm is None or score.cut_off_s:
            return Percentile(layout=layout, unplaced="stopped" if norm else "range")
        rank, bound = _rank(norm, value, 1 if score.maximum else -1)
        error = None
        if norm.sd and norm.reliability is not None:
            error = _Z_90 * norm.sd * sqrt(2 * (1 - norm.reliability))
        return Percentile(layout=layout, rank=rank, bound=bound, error=error, source=norm.source)


def layout_of(visit: Visit, task: str) -> str:
    """What the patient was shown, and on what. A recall's is that of the figure that was copied."""
    attempt = visit.attempt(TASKS[task].recall_of or task)
    shown = attempt.stimulus.layout if attempt and attempt.stimulus else ""
    own = visit.attempt(task)
    if own and own.words:  # which are spoken, with or without a tablet
        return word_layout(own.words.language, own.words.form) if own.words.form else PAPER
    if own is None or own.imported:
        return f"{PAPER}:{shown}" if shown else PAPER
    return shown or STANDARD


def word_layout(language: str, form: str) -> str:
    return f"words-{language}{FORM_MARK}{form}"


def _rank(norm: Norm, value: float, sign: int) -> tuple[float, Literal["", "under", "over"]]:
    if norm.centiles:
        ranks, scores = zip(*norm.centiles, strict=True)
        if tied := [rank for rank, score in norm.centiles if score == value]:
            return fmean(tied), ""
        if sign * value < sign * scores[0]:
            return ranks[0], "under"
        if sign * value > sign * scores[-1]:
            return ranks[-1], "over"
        return float(np.interp(sign * value, np.multiply(sign, scores), ranks)), ""
    assert norm.mean is not None and norm.sd
    rank = 100 * NormalDist().cdf(sign * (value - norm.mean) / norm.sd)
    if rank < _FARTHEST:
        return _FARTHEST, "under"
    return (100 - _FARTHEST, "over") if rank > 100 - _FARTHEST else (rank, "")
