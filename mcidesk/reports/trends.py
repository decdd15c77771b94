"""Change between visits, and between versions of one visit, in words."""

from collections.abc import Callable
from typing import Any

from mcidesk.findings.values import Alteration, Case, Change, Series, Unlike
from mcidesk.reports import summary
from mcidesk.reports.faults import VERDICTS
from mcidesk.scoring.wording import BAND_TITLES, percent
from mcidesk.tasks.catalog import TASKS
from mcidesk.tasks.faults import FAULTS

_UNLIKE: dict[Unlike, str] = {
    "screening_model": "The screening model differed between visits, so its estimates are not "
    "comparable.",
    "drawings_used": "The screening estimates rest on different sets of drawings.",
    "figure_model": "The model that scores the complex figure differed between visits.",
    "device": "The drawing device differed between visits, which can change times and fine detail.",
}
_FIELDS = {
    "started_at": "The visit's date",
    "examiner": "The examiner",
    "note": "The note",
    "name": "The patient's name",
    "record_number": "The record number",
    "birth_date": "The birth date",
    "education_years": "The length of education",
    "language": "The patient's language",
    "hand": "The drawing hand",
    "confounds": "The list of what may affect drawing",
}


def series_label(series: Series) -> str:
    if not series.task:
        return summary.MOCA if series.of == "moca" else "Screening estimate"
    title = TASKS[series.task].title
    return f"{title}, model's estimate" if series.of == "model_total" else title


def value_text(series: Series, value: float | None) -> str:
    if value is None:
        return "–"
    if series.of == "screening":
        return percent(value)
    if series.of == "time":
        return f"{value:.0f} s"
    return f"{value:{'.0f' if series.of == 'model_total' else 'g'}} / {series.maximum:g}"


def unlike_texts(change: Change) -> list[str]:
    return [_UNLIKE[code] for code in change.unlike]


def alteration_texts(case: Case) -> list[str]:
    """What an amendment changed, a line each; nothing for a first version."""
    if case.visit.version == 1:
        return []
    texts = [_alteration_text(case, each) for each in case.findings.alterations]
    return [text for text in texts if text] or ["No result or detail has changed."]


def _alteration_text(case: Case, alteration: Alteration) -> str:
    key, title = alteration.key, TASKS[alteration.task].title if alteration.task else ""
    words: Callable[..., str]
    match alteration.of:
        case "visit" | "patient":
            return f"{_FIELDS[key]} was changed."
        case "drawing":
            return f"{title}: another drawing took the place of the first."
        case "points":
            rubric = (
                case.tests[alteration.task].score.rubric if alteration.task in case.tests else ()
            )
            item = next((item.label for item in rubric if item.key == key), key)
            what, words = title if item == title else f"{title}, {item}", summary.points_text
        case "fault":
            what, words = f"{title}, “{FAULTS[key].label}”", VERDICTS.__getitem__
        case "standing":
            what, words = title, lambda code: summary.STANDINGS[code].lower()
        case "moca":
            what, words = summary.MOCA, "{:g}".format
        case "estimate" if key == "band":
            what, words = "Screening band", BAND_TITLES.__getitem__
        case "estimate" if key == "probability":
            what, words = "Screening estimate", percent
        case "estimate":
            what, words = f"{title}, model's estimate", "{:.0f}".format
    values: tuple[Any, Any] = alteration.before, alteration.after
    absent = "not scored" if alteration.of == "points" else "absent"
    was, now = (absent if v is None else words(v) for v in values)
    return "" if was == now else f"{what}: was {was}, now {now}."
