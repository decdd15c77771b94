"""The appendix's last sections: results across visits, and the models' cards in brief."""

from collections.abc import Sequence
from itertools import pairwise

from reportlab.lib.colors import HexColor
from reportlab.pdfgen.canvas import Canvas
from reportlab.platypus import Flowable, KeepTogether

from mcidesk import __version__
from mcidesk.findings.values import Compared, Series
from mcidesk.language import tr
from mcidesk.reports import trends
from mcidesk.reports.pdf import layout, style
from mcidesk.reports.pdf.layout import Cell, Graphic, gap
from mcidesk.reports.pdf.subject import Subject
from mcidesk.reports.pdf.text import Text
from mcidesk.scoring import wording
from mcidesk.scoring.results import Assessment, ModelCard

_MOST_VISITS = 5
_VISIT_WIDTH = 60
_PLOT_WIDTH = 72


def change_section(subject: Subject, width: float) -> list[Flowable]:
    """The first visit is the baseline, so it stays when later ones are left out."""
    change = subject.case.findings.change
    visits, places = change.visits, list(range(len(change.visits)))
    shown = places[:1] + places[1:][1 - _MOST_VISITS :]
    series = [s for s in change.series if any(value is not None for value in s.values[:-1])]
    if not series:
        return []
    head = style.CELL.strong()
    rows: list[list[Cell]] = [
        [[], *(Text(subject.when(visits[n]), head.right()) for n in shown), []]
    ]
    for one in series:
        values = [
            Text(
                trends.value_text(one, one.values[n]),
                (head if n == shown[-1] else style.CELL).right(),
            )
            for n in shown
        ]
        label = trends.series_label(one)
        label = label if one.higher_is_better else tr("{result} (lower is better)", result=label)
        rows.append([Text(label, style.CELL), *values, _plot(one, visits)])
    label_width = width - _PLOT_WIDTH - _VISIT_WIDTH * len(shown)
    notes = []
    if len(shown) < len(visits):
        notes.append(
            tr(
                "The table has the first and the latest of {n} visits; plots have all.",
                n=len(visits),
            )
        )
    section = [
        *layout.section_title(tr("Results across visits"), width),
        layout.table(rows, [label_width, *[_VISIT_WIDTH] * len(shown), _PLOT_WIDTH]),
        gap(4),
        *([layout.bullets(notes, width, style.CELL), gap(2)] if notes else []),
        Text(tr("Plots span each whole scale, or zero to the longest time."), style.SMALL),
    ]
    return [KeepTogether(section)]


def _plot(series: Series, visits: Sequence[Compared]) -> Flowable:
    moments = [visit.started_at.timestamp() for visit in visits]
    first, span = moments[0], moments[-1] - moments[0]
    known = [(m, v) for m, v in zip(moments, series.values, strict=True) if v is not None]
    top = series.maximum or max(value for _, value in known) or 1

    def paint(canvas: Canvas, width: float, height: float) -> None:
        left, room = style.GUTTER + 3, width - style.GUTTER - 6
        layout.block(canvas, (style.GUTTER, 0, room + 6, height), style.PANEL)
        points = [
            (left + room * (moment - first) / (span or 1), 2 + (height - 4) * value / top)
            for moment, value in known
        ]
        for start, end in pairwise(points):
            layout.line(canvas, (*start, *end), style.ACCENT, 0.8)
        canvas.setFillColor(HexColor(style.ACCENT))
        for x, y in points:
            canvas.circle(x, y, 1.3, stroke=0, fill=1)

    return Graphic(16, paint)


def models_section(assessment: Assessment, width: float) -> list[Flowable]:
    findings = [finding for found in assessment.findings.values() for finding in found]
    results = (assessment.screening, *assessment.rocf.values(), *findings)
    cards = {result.model: result.device for result in results if result}
    if not cards:
        return []
    first, *others = (_card(card, device, width) for card, device in cards.items())
    title = layout.section_title(tr("About the models"), width)
    return [
        KeepTogether([*title, *first]),
        *(KeepTogether([gap(9), *card]) for card in others),
        gap(5),
        Text(tr("Report made by MCI Desk {version}.", version=__version__), style.SMALL),
    ]


def _card(card: ModelCard, device: str, width: float) -> list[Flowable]:
    facts = {
        tr("Fitted on"): tr(card.population),
        tr("Tested by"): tr(card.evaluation),
        tr("Measured"): "\n".join(map(wording.figure_text, card.figures)),
        tr("Limits"): "\n".join(map(tr, card.limits)),
    }
    rows = [
        [Text(label, style.CELL.coloured(style.MUTED)), Text(text, style.CELL)]
        for label, text in facts.items()
        if text
    ]
    details = layout.grid(rows, [66, width - 66], *layout.padding(0, 1.5))
    details.splitInRow = 1
    about = tr(
        "Version {version}, recipe {recipe}, {people} people, run on {device}",
        version=card.version,
        recipe=card.recipe,
        people=card.people,
        device=device,
    )
    return [Text(card.name, style.BODY.strong()), Text(about, style.SMALL), gap(2), details]
