"""The plain words for a result, the same in the window, the report and the terminal."""

from collections.abc import Iterable

from mcidesk.language import filled, later, listed, tr
from mcidesk.scoring.results import Band, Figure, Screening
from mcidesk.tasks.catalog import TASKS

DISCLAIMER = later(
    "MCI Desk is a research screening aid and not a diagnosis. It estimates from drawings the "
    "chance of scoring under 25 on the MoCA; it does not give a MoCA score."
)

BAND_TITLES: dict[Band, str] = {
    "low": later("Low"),
    "indeterminate": later("Indeterminate"),
    "elevated": later("Elevated"),
}

OVERLAY_TITLES = {
    "signed": later("Raised or lowered"),
    "attention": later("Attention"),
    "heat": later("Heat map"),
}

OVERLAY_LEGENDS = {
    "signed": later(
        "Orange ink raised the estimate and blue ink lowered it. "
        "Missing lines raise it too, but leave no ink to shade."
    ),
    "attention": later(
        "Darker shading shows where the model looked, not what raised the estimate."
    ),
    "heat": later("Darker shading shows the regions that weighed most with the model."),
}

_SLIGHT_LOG_ODDS = 0.05

_SENTENCES: dict[Band, str] = {
    "low": later(
        "The drawings resemble those of people who scored normally on a cognitive test; "
        "this does not rule out impairment."
    ),
    "indeterminate": later(
        "The drawings do not point clearly either way; go by the history and other tests."
    ),
    "elevated": later(
        "The drawings resemble those of people who scored low on a cognitive test; "
        "a fuller assessment is advisable."
    ),
}


def sentence(screening: Screening) -> str:
    return tr(_SENTENCES[screening.band])


def percent(probability: float) -> str:
    """To the nearest 5%, which is as fine as the model can tell, and never 0% or 100%."""
    if probability < 0.05:
        return tr("under 5%")
    return tr("over 95%") if probability > 0.95 else f"{round(probability * 20) * 5}%"


def estimate(screening: Screening, *, plain: bool = False) -> str:
    """Such as "about 35% (90% interval 20% to 55%)"; or, if `plain`, with a "likely range"."""
    text = percent(screening.probability)
    if _is_told(screening.probability):
        text = tr("about {value}", value=text)
    ends = screening.interval or (0, 0)
    low, high = map(percent, ends)
    if low == high:
        return text
    spans = {
        (True, True): later("{low} to {high}"),
        (False, True): later("up to {high}"),
        (True, False): later("from {low}"),
        (False, False): later("almost any chance"),
    }
    span = tr(spans[_is_told(ends[0]), _is_told(ends[1])], low=low, high=high)
    return with_range(text, span, plain=plain)


def with_range(value: str, span: str, *, plain: bool) -> str:
    form = (
        later("{value} (likely range {span})") if plain else later("{value} (90% interval {span})")
    )
    return tr(form, value=value, span=span)


def _is_told(probability: float) -> bool:
    return 0.05 <= probability <= 0.95


def effect(log_odds: float, *, plain: bool = False) -> str:
    """A drawing's contribution, against that of the average person the model was fitted on."""
    if abs(log_odds) < _SLIGHT_LOG_ODDS:
        return tr("Hardly any effect")
    if plain:
        return tr("Raised the estimate") if log_odds > 0 else tr("Lowered the estimate")
    form = later("Raised +{by:.1f}") if log_odds > 0 else later("Lowered −{by:.1f}")
    return tr(form, by=abs(log_odds))


def basis(screening: Screening) -> str:
    """The drawings that the estimate rests on, which are named wherever it is given."""
    used = tr("The estimate rests only on: {tests}.", tests=titles(screening.weights))
    lacking = tr("It is less certain without: {tests}.", tests=titles(screening.missing))
    return f"{used} {lacking}" if screening.missing else used


def titles(tasks: Iterable[str]) -> str:
    return listed(tr(TASKS[task].title) if task in TASKS else task for task in tasks)


def assumption(screening: Screening) -> str:
    return tr(
        "Assumes that {share:.0%} of the people tested score under 25 on the MoCA; "
        "where more do, the true chance is higher.",
        share=screening.prevalence,
    )


def caveats(screening: Screening) -> list[str]:
    """What a reader must know to weigh the estimate."""
    return [basis(screening), assumption(screening)]


def figure_text(figure: Figure) -> str:
    text = filled("{} {:.2f}", tr(figure.name), figure.value)
    if figure.interval is None:
        return text
    low, high = figure.interval
    return tr("{value} (95% interval {low:.2f} to {high:.2f})", value=text, low=low, high=high)
