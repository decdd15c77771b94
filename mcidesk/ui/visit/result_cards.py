"""The parts of the result page."""

from PySide6.QtCore import Qt
from PySide6.QtWidgets import QBoxLayout, QGridLayout, QWidget

from mcidesk.findings.values import Case, TaskFindings
from mcidesk.language import tr
from mcidesk.reports import conclusion, faults, summary
from mcidesk.scoring import wording
from mcidesk.scoring.colours import BAND_COLOURS
from mcidesk.scoring.results import Assessment, Finding, Overlay, RocfScore, Screening
from mcidesk.tasks.catalog import SCREEN, TASKS
from mcidesk.ui import dialogs, theme
from mcidesk.ui.review.ink_view import InkView
from mcidesk.ui.review.legend import Legend
from mcidesk.ui.visit.scales import BandScale, Bar
from mcidesk.ui.widgets import (
    STRETCH,
    Card,
    Choice,
    EmptyState,
    Item,
    column,
    facts,
    label,
    pill,
    row,
    rule,
    tiles,
)

_DRAWING_PX = 176
_FAULTS = "faults"
_FULL_LOG_ODDS = 1.5
"""The contribution bars' scale, unless one is longer, so that a slight effect looks slight."""


def findings(case: Case, *, wide: bool = False) -> Card:
    """The conclusion or the concerns, above every result by domain: in three columns if `wide`."""
    said = conclusion.is_concluded(case) or case.concerns
    title = label(conclusion.headline(case) if said else tr("Findings"), "title")
    details = [*conclusion.detail_texts(case), conclusion.steps_text(case)]
    domains = [
        (label(domain, "strong", wrap=False), _results(lines, wide))
        for domain, lines in conclusion.by_domain(case).items()
    ]
    grid = QGridLayout()
    grid.setHorizontalSpacing(16)
    grid.setVerticalSpacing(6)
    if wide:
        for place, group in enumerate((domains[:1], domains[1:2], domains[2:])):
            blocks = (column(name, shown, gap=4) for name, shown in group)
            grid.addLayout(column(*blocks, STRETCH, gap=8), 0, place)
            grid.setColumnStretch(place, 1)
    else:
        grid.setColumnStretch(1, 1)
        for place, (name, shown) in enumerate(domains):
            grid.addWidget(name, place, 0, Qt.AlignmentFlag.AlignTop)
            grid.addLayout(shown, place, 1)
    notes = " ".join(filter(None, [conclusion.rules_text(case), conclusion.norms_text(case)]))
    below = [label(notes, "caption")] if notes else []
    card = Card("", title, *map(label, filter(None, details)), rule(), grid, STRETCH, *below)
    card.body.setSpacing(6)
    return card


def _results(lines: list[conclusion.Line], narrow: bool) -> QBoxLayout:
    results: list[Item] = [] if lines else [label(tr("Not tested"), "muted")]
    for line in lines:
        result = line.result.replace(" / ", "\u00a0/\u2060\u00a0") if narrow else line.result
        texts = [label(f"{line.name}: {result}")]
        texts += [label(line.details, "caption")] if line.details else []
        if line.concern:
            texts.append(label(tr("Concern: {rule}", rule=line.concern), "error"))
        results.append(column(*texts, gap=0))
    return column(*results, gap=4)


def verdict(case: Case, screening: Screening) -> Card:
    band = label(summary.band_title(case), "title")
    if not case.outweighed:
        band.setStyleSheet(f"color: {BAND_COLOURS[screening.band]}")
    card = Card(
        "",
        label(tr("The model’s estimate from the drawings"), "caption"),
        band,
        label(summary.band_sentence(case)),
        # The scale would show a low band, filled and green.
        *([] if case.outweighed else [BandScale(screening)]),
        label(f"{summary.chance_text(case)} {wording.basis(screening)}"),
        *(label(line, "strong") for line in summary.warning_texts(case)),
        STRETCH,
        label(wording.assumption(screening), "caption"),
    )
    card.body.setSpacing(6)
    return card


def no_verdict(case: Case) -> Card:
    if case.assessment.declined.keys() & set(SCREEN):
        text = tr("The model could use none of the drawings that it reads.")
    else:
        text = tr("It needs a clock, a cube or a short trail, and a screening model in use.")
    return Card(
        tr("No screening estimate"), label(summary.withheld_text(case) or text, "muted"), STRETCH
    )


class Evidence(QWidget):
    """The drawings behind the estimate, with their faults or the chosen overlay."""

    def __init__(self, case: Case, screening: Screening) -> None:
        super().__init__()
        self._case, self._screening = case, screening
        self.views: dict[str, InkView] = {}
        tasks = [task for task in TASKS if task in screening.weights or task in screening.missing]
        cards = [self._card(task) for task in tasks]
        kinds = [overlay.kind for each in screening.overlays.values() for overlay in each]
        faulty = any(case.tests[task].standing_faults for task in self.views)
        options = {_FAULTS: tr("Faults")} if faulty else {}
        options |= {kind: tr(wording.OVERLAY_TITLES[kind]) for kind in kinds} | {"": tr("Ink only")}
        self.overlay = Choice(options, next(iter(options)))
        self.overlay.chosen.connect(self._show_overlay)
        self._legend = Legend()
        self._legend.setFixedWidth(240)
        self._meaning = label("", "caption")
        key = row(self.overlay, self._legend, (self._meaning, 1), gap=20)
        self.setLayout(column(key, (tiles(cards, 3), 1)))
        self._show_overlay(self.overlay.value())

    def _card(self, task: str) -> Card:
        case, screening = self._case, self._screening
        if task not in screening.weights:
            reason = tr(case.assessment.declined.get(task, "")) or _absence(case, task)
            top = row((label(tr(TASKS[task].title), "heading"), 1), pill(tr("Not used"), "warning"))
            return Card("", top, label(dialogs.sentence(reason), "muted"), STRETCH, margin=14)
        picture: QWidget
        if task in screening.failed:
            why = summary.failure_text(case.tests[task]).capitalize()
            picture = EmptyState(why, tr("This counted as evidence of impairment."))
        else:
            picture = self.views[task] = _ink(case, task)
        weight = screening.weights[task]
        figures: list[tuple[str, Bar, str]] = [
            (tr("Weight"), Bar(weight, theme.MUTED), f"{weight:.0%}")
        ]
        if contributions := screening.contributions:
            effect = contributions[task]
            full = max(_FULL_LOG_ODDS, *map(abs, contributions.values()))
            colour = BAND_COLOURS["elevated" if effect > 0 else "low"]
            figures.append(
                (tr("Effect"), Bar(effect / full, colour, signed=True), wording.effect(effect))
            )
        grid = QGridLayout()
        grid.setVerticalSpacing(2)
        grid.setColumnStretch(1, 1)
        grid.setColumnMinimumWidth(2, 116)
        for line, (title, bar, text) in enumerate(figures):
            grid.addWidget(label(title, "muted", wrap=False), line, 0)
            grid.addWidget(bar, line, 1)
            grid.addWidget(label(text, wrap=False), line, 2)
        return _drawing_card(case, task, picture, *_faults(case.tests[task]), grid)

    def _show_overlay(self, kind: str) -> None:
        tests = self._case.tests
        for task, view in self.views.items():
            overlays = self._screening.overlays.get(task, ())
            view.show_overlay(next((each for each in overlays if each.kind == kind), None))
            view.show_marks(faults.fault_marks(tests[task], small=True) if kind == _FAULTS else ())
        self._legend.show_overlay(kind if kind in wording.OVERLAY_LEGENDS else None)
        marks = [mark for view in self.views.values() for mark in view.marks]
        meanings = [
            tr(wording.OVERLAY_LEGENDS.get(kind, "")),
            faults.marks_key(marks, any(tests[task].ignored for task in self.views)),
            tr("Effects are in log-odds.") if self._screening.contributions else "",
        ]
        self._meaning.setText(" ".join(filter(None, meanings)))


def drawing(case: Case, task: str) -> Card:
    """One that is no part of any estimate shown, with its faults."""
    view = _ink(case, task)
    view.show_marks(faults.fault_marks(case.tests[task], small=True))
    return _drawing_card(case, task, view, *_faults(case.tests[task]))


def figure(case: Case, task: str, score: RocfScore) -> Card:
    test = case.tests[task]
    shown = {
        tr("Model's total"): summary.rocf_estimate_text(score),
        tr("Clinician's"): summary.score_text(test),
    }
    shown |= summary.derived_texts(test)
    if test.delay_s is not None:
        shown[tr("Delay")] = summary.duration_text(test.delay_s)
    title, view = label(tr(TASKS[task].title), "heading"), _ink(case, task)
    return Card("", title, view, facts(shown, gap=2), *_faults(test), STRETCH, margin=14)


def finding(case: Case, task: str, found: Finding) -> Card:
    lines: list[Item] = [
        label(f"{tr(found.label)}: {found.text}", "strong"),
        label(tr("Estimated by the model “{name}”.", name=found.model.name), "caption"),
    ]
    if found.overlay:
        lines.append(label(tr(wording.OVERLAY_LEGENDS[found.overlay.kind]), "caption"))
    return _drawing_card(case, task, _ink(case, task, found.overlay), *lines)


def results(assessment: Assessment) -> list[Screening | RocfScore | Finding]:
    return [
        *([assessment.screening] if assessment.screening else []),
        *assessment.rocf.values(),
        *(each for found in assessment.findings.values() for each in found),
    ]


def provenance(result: Screening | RocfScore | Finding) -> str:
    """The model, and the processor that it really ran on."""
    model = result.model
    return tr(
        "Model “{name}”, version {version}, ran on the {device}. Fitted on: {population}",
        name=model.name,
        version=model.version,
        device=result.device,
        population=tr(model.population),
    )


def small_print(assessment: Assessment) -> list[str]:
    lines = []
    for result in results(assessment):
        lines.append(provenance(result))
        if limits := result.model.limits:
            lines.append(
                tr(
                    "Limits of “{name}”: {limits}",
                    name=result.model.name,
                    limits=" ".join(map(tr, limits)),
                )
            )
    return list(dict.fromkeys(lines))


def _absence(case: Case, task: str) -> str:
    return summary.score_text(case.tests[task]) if task in case.tests else tr("Not given")


def _faults(test: TaskFindings) -> list[Item]:
    lines = []
    for line in faults.fault_lines(test):
        number = label(f"({line.number})", "error", wrap=False)
        number.setAlignment(Qt.AlignmentFlag.AlignTop)
        lines.append(row(number, (label(line.text), 1), gap=6))
    return [column(*lines, gap=2)] if lines else []


def _ink(case: Case, task: str, overlay: Overlay | None = None) -> InkView:
    view = InkView.of(case, task)
    view.setMinimumHeight(_DRAWING_PX)
    view.show_overlay(overlay)
    return view


def _drawing_card(case: Case, task: str, view: QWidget, *below: Item) -> Card:
    title = label(tr(TASKS[task].title), "heading", wrap=False)
    score = label(summary.score_phrases(case.tests[task])[0], "caption", wrap=False)
    card = Card("", row(title, STRETCH, score), (view, 1), *below, margin=14)
    card.body.setSpacing(6)
    return card
