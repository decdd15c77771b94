"""An assessment as text, as JSON and as a row of the table."""

from typing import Any

from mcidesk.findings.values import Case
from mcidesk.language import tr
from mcidesk.reports import conclusion, summary
from mcidesk.reports.spreadsheet import Cell
from mcidesk.scoring import wording
from mcidesk.scoring.results import Assessment, ModelCard, RocfScore, Screening
from mcidesk.tasks.catalog import TASKS
from mcidesk.tasks.faults import fault_text
from mcidesk.tasks.reading import Reading
from mcidesk.tasks.spec import Task

COLUMNS = (
    *("subject", "probability", "band", "weight_clock", "weight_cube", "weight_trail"),
    *("rocf_total", "problem", "probability_low", "probability_high", "missing"),
    *("rocf_low", "rocf_high", "rocf_turned_deg", "findings", "models"),
    *("clock_contour", "clock_numbers", "clock_hands", "cube_point", "trail_point"),
    *("clock_shulman", "clock_time", "faults"),
)


def as_fields(assessment: Assessment) -> dict[str, Any]:
    screening, rocf = assessment.screening, assessment.rocf.get("rocf_copy")
    shown = [name for name in Screening.model_fields if name != "overlays"]
    fields = screening.model_dump(mode="json", include=set(shown)) if screening else {}
    return {name: fields.get(name) for name in shown} | {
        "readings": {task: _reading_fields(task, r) for task, r in assessment.readings.items()},
        "rocf": rocf and _rocf_fields(rocf),
        "findings": {
            task: [finding.model_dump(mode="json", exclude={"overlay"}) for finding in findings]
            for task, findings in assessment.findings.items()
        },
        "disclaimer": wording.DISCLAIMER,
    }


def _reading_fields(task: str, reading: Reading) -> dict[str, Any]:
    """The table's columns for this drawing, then the rest of what was read."""
    return _reading_cells(task, reading) | {
        "faults": [fault.code for fault in reading.faults],
        "fault_texts": [fault_text(fault) for fault in reading.faults],
        "turned_deg": round(reading.turned_deg, 1),
        "strokes_ignored": len(reading.ignored),
        "measures": {measure.key: measure.value for measure in reading.measures},
        "parts": [part.model_dump(mode="json") for part in reading.parts],
    }


def _reading_cells(task: str, reading: Reading) -> dict[str, Any]:
    points = {item.key: reading.suggested.get(item.key) for item in TASKS[task].rubric}
    cells = {
        f"{task}_{'point' if key == task else key}": None if value is None else int(value)
        for key, value in points.items()
    } | {f"{task}_time": reading.time_shown}
    return {name: cell for name, cell in cells.items() if name in COLUMNS}


def _rocf_fields(rocf: RocfScore) -> dict[str, Any]:
    elements = [element.suggestion for element in rocf.elements]
    return rocf.model_dump(mode="json", exclude={"elements"}) | {"elements": elements}


def as_row(assessment: Assessment) -> dict[str, Cell]:
    row: dict[str, Cell] = {}
    if screening := assessment.screening:
        row |= {"probability": screening.probability, "band": screening.band}
        row |= zip(("probability_low", "probability_high"), screening.interval or (), strict=False)
        row |= {f"weight_{task}": weight for task, weight in screening.weights.items()}
        row["missing"] = " ".join(screening.missing)
    if rocf := assessment.rocf.get("rocf_copy"):
        row |= {"rocf_total": rocf.total, "rocf_turned_deg": rocf.turned_deg}
        row |= zip(("rocf_low", "rocf_high"), rocf.interval, strict=True)
    for task, reading in assessment.readings.items():
        row |= _reading_cells(task, reading)
    codes = (fault.code for reading in assessment.readings.values() for fault in reading.faults)
    row["faults"] = " ".join(dict.fromkeys(codes))
    row["findings"] = "; ".join(_finding_lines(assessment))
    row["models"] = "; ".join(f"{card.name} {card.version}" for card in _models(assessment))
    return row


def as_text(case: Case) -> str:
    assessment = case.assessment
    lines = []
    if screening := assessment.screening:
        lines += [
            f"{summary.band_title(case)}. {summary.band_sentence(case)}",
            tr("Chance of MoCA under 25: {chance}", chance=wording.estimate(screening)),
        ]
        for task, weight in screening.weights.items():
            said = [tr("weight {share:.0%}", share=weight)]
            if screening.contributions:
                said.append(tr("{odds:+.1f} log-odds", odds=screening.contributions[task]))
            lines.append(f"  {task:<6} {', '.join(said)}")
        lines += [*wording.caveats(screening), ""]
    for task, reading in assessment.readings.items():
        lines += _reading_lines(TASKS[task], reading)
    if rocf := assessment.rocf.get("rocf_copy"):
        lines.append(f"{tr('Complex figure')}: {summary.rocf_estimate_text(rocf)}")
        if rocf.turned_deg:
            lines.append(
                tr("The page was turned {deg}° clockwise to stand it upright.", deg=rocf.turned_deg)
            )
        lines.append("")
    if case.concerns:
        lines += [f"{conclusion.concerns_text(case)}.", ""]
    lines += _finding_lines(assessment)
    for card, device in _models(assessment).items():
        lines.append(
            tr(
                "Model {name} {version}, run on {device}. Fitted on {people}",
                name=tr(card.name),
                version=card.version,
                device=device,
                people=tr(card.population),
            )
        )
    return "\n".join([*lines, tr(wording.DISCLAIMER)])


def _reading_lines(task: Task, reading: Reading) -> list[str]:
    if not (reading.faults or reading.suggested):
        return []
    points = [
        f"{tr(item.label)} {reading.suggested[item.key]:g}"
        for item in task.rubric
        if item.key in reading.suggested
    ]
    return [
        f"{tr(task.title)}: {'; '.join(map(fault_text, reading.faults)) or tr('No fault found')}.",
        *([f"  {tr('Suggested points')}: {', '.join(points)}"] if points else []),
        "",
    ]


def _finding_lines(assessment: Assessment) -> list[str]:
    return [f"{f.label}: {f.text}" for found in assessment.findings.values() for f in found]


def _models(assessment: Assessment) -> dict[ModelCard, str]:
    findings = [finding for found in assessment.findings.values() for finding in found]
    results = (assessment.screening, *assessment.rocf.values(), *findings)
    return {result.model: result.device for result in results if result}
