"""Change between visits, and between versions of one visit, in words."""

from collections.abc import Callable
from typing import Any, NamedTuple

from mcidesk.findings.values import Alteration, Case, Change, Compared, Series, Unlike
from mcidesk.language import filled, later, listed, local_date, tr
from mcidesk.reports import summary
from mcidesk.reports.faults import VERDICTS
from mcidesk.scoring.wording import BAND_TITLES, percent
from mcidesk.tasks.catalog import TASKS
from mcidesk.tasks.faults import FAULTS

_UNLIKE: dict[Unlike, str] = {
    "screening_model": later(
        "The screening model differed between visits, so its estimates are not comparable."
    ),
    "drawings_used": later("The screening estimates rest on different sets of drawings."),
    "figure_model": later("The model that scores the complex figure differed between visits."),
    "device": later(
        "The drawing device differed between visits, which can change times and fine detail."
    ),
    "form": later("Different forms of a test were used, and may not be equally hard."),
}
_SHIFTS = {
    "same": later("the same as {earlier}"),
    "worse": later("worse than {earlier}"),
    "better": later("better than {earlier}"),
    "within_error": later("within measurement error of {earlier}"),
    "declined": later("a decline from {earlier}, beyond measurement error"),
    "improved": later("a gain from {earlier}, beyond measurement error"),
    "unlike": later("not comparable with {earlier}"),
    "not_grasped": later("having been {earlier}"),
}
_FIELDS = {
    "started_at": later("The visit's date"),
    "examiner": later("The examiner"),
    "note": later("The note"),
    "conclusion": later("The conclusion"),
    "outside_scores": later("An outside score"),
    "name": later("The patient's name"),
    "record_number": later("The record number"),
    "birth_date": later("The birth date"),
    "education_years": later("The length of education"),
    "sex": later("The patient's sex"),
    "language": later("The patient's language"),
    "hand": later("The drawing hand"),
    "confounds": later("The list of what may affect drawing"),
}


When = Callable[[Compared], str]


def _day(visit: Compared) -> str:
    return local_date(visit.started_at)


def series_label(series: Series) -> str:
    if not series.task:
        return summary.outside_name(series.key) if series.key else tr("Screening estimate")
    title = summary.title(series.task)
    return tr("{test}, model's estimate", test=title) if series.of == "model_total" else title


def value_text(series: Series, value: float | None) -> str:
    if value is None:
        return "–"
    if series.of == "screening":
        return percent(value)
    if series.of == "time":
        return tr("{n} s", n=round(value))
    return filled(
        "{:g} / {:g}", round(value) if series.of == "model_total" else value, series.maximum
    )


class Answer(NamedTuple):
    text: str
    adverse: bool
    current: bool
    """Whether the latest visit has this result."""


def answers(change: Change, when: When = _day) -> list[Answer]:
    """Whether there has been a decline, in a sentence for each result; the adverse ones first."""
    found = (_answer(change, series, when) for series in change.series if series.shifts)
    return sorted(found, key=lambda answer: (not answer.current, not answer.adverse))


def change_texts(case: Case, when: When = _day) -> list[str]:
    return [answer.text for answer in answers(case.findings.change, when) if answer.current]


def _answer(change: Change, series: Series, when: When) -> Answer:
    def dated(place: int) -> str:
        return f"{value_text(series, series.values[place])} ({when(change.visits[place])})"

    earlier: dict[str, list[str]] = {}
    for shift in series.shifts:
        earlier.setdefault(shift.kind, []).append(dated(shift.since))
    clauses = "; ".join(tr(_SHIFTS[kind], earlier=listed(each)) for kind, each in earlier.items())
    place, label = series.shifts[0].to, series_label(series)
    if not (current := place == len(change.visits) - 1):
        label = tr("{result}, last scored {when}", result=label, when=when(change.visits[place]))
    now = series.values[place]
    text = (
        f"{label}: {tr('not understood') if now is None else value_text(series, now)}, {clauses}."
    )
    if earlier.keys() & {"worse", "better"}:
        text += " " + tr("Its measurement error is not known.")
    return Answer(text, bool(earlier.keys() & {"worse", "declined", "not_grasped"}), current)


def unlike_texts(change: Change) -> list[str]:
    """What, other than the person, may lie behind a change."""
    shown = any(series.of == "screening" for series in change.series)
    codes = (c for c in change.unlike if shown or c not in ("screening_model", "drawings_used"))
    texts = [tr(_UNLIKE[code]) for code in codes]
    if not all(visit.signed for visit in change.visits[:-1]):
        texts.append(tr("Not all of the earlier visits have been signed."))
    return texts


def alteration_texts(case: Case) -> list[str]:
    """What an amendment changed, a line each; nothing for a first version."""
    if case.visit.version == 1:
        return []
    texts = [_alteration_text(case, each) for each in case.findings.alterations]
    return [text for text in texts if text] or [tr("No result or detail has changed.")]


def _alteration_text(case: Case, alteration: Alteration) -> str:
    key, title = alteration.key, summary.title(alteration.task)
    words: Callable[..., str]
    match alteration.of:
        case "visit" | "patient":
            return tr("{detail} was changed.", detail=tr(_FIELDS[key]))
        case "drawing":
            return tr("{test}: another drawing took the place of the first.", test=title)
        case "points":
            rubric = TASKS[alteration.task].rubric
            item = next((tr(item.label) for item in rubric if item.key == key), key)
            what, words = title if item == title else f"{title}, {item}", summary.points_text
        case "fault":
            what, words = f"{title}, “{tr(FAULTS[key].label)}”", lambda code: tr(VERDICTS[code])
        case "standing":
            what, words = title, lambda code: tr(summary.STANDINGS[code]).lower()
        case "moca":
            what, words = summary.outside_name("moca"), "{:g}".format
        case "estimate" if key == "band":
            what = tr("Screening band")
            words = lambda band: tr(BAND_TITLES.get(band, summary.OUTWEIGHED))  # noqa: E731
        case "estimate" if key == "probability":
            what, words = tr("Screening estimate"), percent
        case "estimate":
            what, words = tr("{test}, model's estimate", test=title), "{:.0f}".format
    values: tuple[Any, Any] = alteration.before, alteration.after
    absent = tr("not scored") if alteration.of == "points" else tr("absent")
    was, now = (absent if v is None else words(v) for v in values)
    return "" if was == now else tr("{what}: was {was}, now {now}.", what=what, was=was, now=now)
