"""The tables beside the ink: measures, and what is known about the attempt."""

from collections.abc import Iterable, Sequence

from PySide6.QtCore import Qt
from PySide6.QtWidgets import QWidget

from mcidesk.language import later, tr
from mcidesk.records.models import Attempt, ClinicianScore
from mcidesk.reports.summary import duration_text, points_text, rocf_estimate_text
from mcidesk.scoring.results import Assessment
from mcidesk.scoring.wording import effect
from mcidesk.tasks.catalog import TASKS
from mcidesk.tasks.faults import FAULTS
from mcidesk.tasks.spec import Measure
from mcidesk.ui.review.score_panel import signed_off
from mcidesk.ui.widgets import STRETCH, Item, column, holder, label, row, rule

_SOURCES = {"pen": later("Pen"), "mouse": later("Mouse"), "paper": later("Paper, traced")}


def measures_table(measures: Sequence[Measure], blind: bool, first: Sequence[Item] = ()) -> QWidget:
    items = list(first)
    for group, title in (("shape", tr("Shape")), ("pen", tr("Pen (descriptive only)"))):
        items += _section(title, [(tr(m.label), m.shown) for m in measures if m.group == group])
    if not items:
        return _page(label(tr("There is no ink to measure."), "muted"))
    hidden = [label(tr("What the reader measured is hidden for now."), "caption")] if blind else []
    return _page(*hidden, *items)


def details_table(
    attempt: Attempt, assessment: Assessment | None, scores: Sequence[ClinicianScore]
) -> QWidget:
    """Pass the assessment only if it is about this attempt, and may be shown."""
    items = _model(attempt.task, assessment) if assessment else []
    ink = attempt.ink
    facts = [(tr("Imported") if attempt.imported else tr("Begun"), f"{attempt.started_at:%H:%M}")]
    if ink.strokes:
        facts.append((tr("Input"), ink.device or tr(_SOURCES[ink.source])))
        facts.append(
            (tr("Millimetres"), tr("Checked with a ruler") if ink.calibrated else tr("Nominal"))
        )
    if attempt.delay_s is not None:
        facts.append((tr("Delay"), duration_text(attempt.delay_s)))
    if attempt.time_limit_s:
        facts.append((tr("Time limit"), tr("{n} s", n=attempt.time_limit_s)))
    if attempt.pauses_ms:
        paused_s = sum(end - start for start, end in attempt.pauses_ms) / 1000
        facts.append((tr("Pauses ({n})", n=len(attempt.pauses_ms)), duration_text(paused_s)))
    items += _section(tr("This attempt"), facts)
    if attempt.note:
        items += [_heading(tr("Examiner's note")), label(attempt.note)]
    if scores:
        items.append(_heading(tr("Scores given for this test")))
    for score in reversed(scores):
        rubric = [item for item in TASKS[attempt.task].rubric if item.key in score.points]
        given = [f"{tr(item.label)}: {points_text(score.points[item.key])}" for item in rubric]
        given += [tr(FAULTS[code].label) for code in score.faults or ()]
        items += [label("; ".join(given) or tr("Cleared")), label(signed_off(score), "caption")]
    return _page(*items)


def model_sentence(task: str, assessment: Assessment) -> str:
    """What the models say about one drawing, in a line."""
    parts = []
    if figure := assessment.rocf.get(task):
        parts.append(tr("Model's total: {total}", total=rocf_estimate_text(figure)) + ".")
    parts += [f"{tr(each.label)}: {each.text}." for each in assessment.findings.get(task, ())]
    if reason := assessment.declined.get(task):
        parts.append(tr("Not scored by the model: {what}.", what=tr(reason).rstrip(".")))
    return " ".join(parts)


def _model(task: str, assessment: Assessment) -> list[Item]:
    rows = []
    if (screening := assessment.screening) and task in screening.weights:
        rows.append((tr("Weight in the screening"), f"{screening.weights[task]:.0%}"))
        if screening.contributions and task in screening.contributions:
            rows.append((tr("Effect on the estimate"), effect(screening.contributions[task])))
    items = _section(tr("Model"), rows)
    for finding in assessment.findings.get(task, ()):
        card = finding.model
        items += _section(f"{card.name} {card.version}", [(tr(finding.label), finding.text)])
        items.append(label(tr(card.population), "caption"))
    return items


def _section(title: str, rows: Iterable[tuple[str, str]]) -> list[Item]:
    items: list[Item] = []
    for name, text in rows:
        value = label(text)
        value.setAlignment(Qt.AlignmentFlag.AlignRight | Qt.AlignmentFlag.AlignVCenter)
        items += [rule(), row((label(name, "muted"), 1), (value, 1), gap=8)]
    return [_heading(title), *items] if items else []


def _heading(title: str) -> QWidget:
    heading = label(title, "strong")
    heading.setContentsMargins(0, 10, 0, 0)
    return heading


def _page(*items: Item) -> QWidget:
    page = holder(column(*items, STRETCH, gap=6, margin=6))
    page.setObjectName("scrolled")
    return page
