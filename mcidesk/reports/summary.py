"""Findings in plain words, shared by the window, the note, the CSV, FHIR and the PDF."""

from collections.abc import Iterable
from datetime import date
from typing import get_args

from mcidesk.findings.values import Case, Limit, LimitCode, Standing, TaskFindings
from mcidesk.scoring import wording
from mcidesk.scoring.results import RocfScore
from mcidesk.tasks.catalog import TASKS
from mcidesk.tasks.faults import FAULTS
from mcidesk.tasks.spec import Derivation

MOCA = "MoCA, given separately"
CONFOUNDS: dict[str, str] = {
    "tremor": "tremor",
    "poor_sight": "poor sight",
    "poor_hearing": "poor hearing",
    "other_hand": "use of the other hand",
    "little_schooling": "little schooling",
}
STANDINGS: dict[Standing, str] = {
    "drawn": "Drawn",
    "imported": "Imported",
    "not_testable": "Could not be tested",
    "not_finished": "Not finished",
    "not_given": "Not given",
}
_CAUSES: dict[str, str] = {
    "not_grasped": "did not understand it",
    "declined": "declined",
    "physical": "physically unable",
    "technical": "technical fault",
}
_LISTS: dict[LimitCode, str] = {
    "not_testable": "Could not be tested: {}.",
    "not_finished": "Not finished: {}.",
    "stopped": "Stopped at the time limit: {}.",
    "repeated": "Repeated, so practice may have helped: {}.",
    "paused": "Paused: {}.",
    "clock_changed": "The computer's clock was changed, so times may be unknown: {}.",
    "suspended": "The computer slept during the test or its delay: {}.",
    "interrupted": "Cut off when the app stopped, and resumed: {}.",
    "restarted": "The computer was restarted, so the delay rests on its clock: {}.",
    "mouse": "Drawn with a mouse, not a pen: {}.",
    "imported": "Imported, not drawn in the app: {}.",
    "not_given": "Not given: {}.",
}
_MONTHS = "Jan Feb Mar Apr May Jun Jul Aug Sep Oct Nov Dec".split()  # noqa: SIM905


def date_text(day: date) -> str:
    """With the month in letters, so that no reader mistakes it for the day."""
    return f"{day.day} {_MONTHS[day.month - 1]} {day.year}"


def duration_text(seconds: float) -> str:
    minutes, rest = divmod(round(seconds), 60)
    return f"{minutes} min {rest} s".removesuffix(" 0 s") if minutes else f"{rest} s"


def points_text(points: float | None) -> str:
    return "–" if points is None else "½" if points == 0.5 else f"{points:g}"


def score_phrases(test: TaskFindings) -> list[str]:
    """The clinician's result, the chief part first, or why there is none. It holds no free text."""
    absent = STANDINGS[test.standing]
    if test.standing in ("drawn", "imported"):
        absent = "Not scored by a clinician"
    return TASKS[test.task].score_text(test.score) or [absent]


def score_text(test: TaskFindings) -> str:
    return ", ".join(score_phrases(test))


def suggestion_text(test: TaskFindings, key: str) -> str:
    return "unsure" if key in test.undecided else points_text(test.suggested.get(key))


def rocf_estimate_text(estimate: RocfScore) -> str:
    low, high = estimate.interval
    return f"{estimate.total:.0f} / 36 (90% interval {low:.0f} to {high:.0f})"


def derived_texts(*tests: TaskFindings) -> dict[str, str]:
    """By label, the scores that were worked out from several tests."""
    texts = {}
    for test in tests:
        for key, derived in test.derived.items():
            how, text = _derivation(test.task, key), "Withheld: a time limit was reached"
            if derived.value is not None:
                text = how.form.format(derived.value) + (" (model)" if derived.by_model else "")
            texts[how.label] = f"{text}, in doubt" if derived.implausible else text
    return texts


def other_scores(case: Case) -> dict[str, str]:
    """By label, every score that is not one test's own."""
    moca = case.visit.moca_total
    return derived_texts(*case.tests.values()) | ({} if moca is None else {MOCA: f"{moca} / 30"})


def caveats(case: Case) -> list[str]:
    """What must be said wherever the estimate is given in full."""
    if case.screening is None:
        return []
    return [*warning_texts(case), *wording.caveats(case.screening)]


def warning_texts(case: Case) -> list[str]:
    """What must be said of the estimate even in brief."""
    return [*failed_texts(case), *_unweighed_texts(case), *_correction_texts(case)]


def _unweighed_texts(case: Case) -> list[str]:
    """Not every model weighs faults, and none weighs those of a test outside the screen."""
    signs = [
        f"{TASKS[task].title} ({FAULTS[each.fault.code].label.lower()})"
        for task, test in case.tests.items()
        for each in test.standing_faults
        if FAULTS[each.fault.code].weight == "gross"
    ]
    signs += [f"{TASKS[task].title} (not understood)" for task in case.visit.not_grasped()]
    if not (signs and case.screening and case.screening.band == "low"):
        return []
    return [f"The low band does not outweigh these signs of impairment: {'; '.join(signs)}."]


def _correction_texts(case: Case) -> list[str]:
    """The estimate is of the drawings as the model read them, whatever the clinician found."""
    used = case.screening.weights if case.screening else {}
    tests = [test for task, test in case.tests.items() if task in used]
    texts = []
    for verdict, bias in (("cleared", "high"), ("added", "low")):
        kinds = (FAULTS[f.fault.code] for t in tests for f in t.faults if f.verdict == verdict)
        if labels := dict.fromkeys(f"“{k.label}”" for k in kinds if k.weight != "note"):
            texts.append(
                f"The clinician {verdict} {', '.join(labels)}. The estimate takes no account of "
                f"that, and may be too {bias}."
            )
    return texts


def failed_texts(case: Case) -> list[str]:
    """A sentence on any tests that entered the estimate with no drawing."""
    tasks = case.screening.failed if case.screening else ()
    failed = [f"{TASKS[task].title} ({failure_text(case.tests[task])})" for task in tasks]
    return [f"Counted as evidence of impairment: {'; '.join(failed)}."] if failed else []


def failure_text(test: TaskFindings) -> str:
    return "not understood" if test.standing == "not_testable" else "left blank"


def status_text(case: Case) -> str:
    """A warning for a version that must not be relied on; nothing for a signed, current one."""
    if case.superseded_by:
        return (
            f"SUPERSEDED: this is version {case.visit.version}, and the visit has since been "
            f"amended. Use version {case.superseded_by}."
        )
    return "" if case.visit.signature else "DRAFT: not signed."


def limit_texts(limits: Iterable[Limit], *, free_text: bool = True) -> list[str]:
    """A sentence for each kind of limit. Without `free_text`, what was typed is left out."""
    by_code: dict[LimitCode, list[Limit]] = {code: [] for code in get_args(LimitCode)}
    for limit in limits:
        by_code[limit.code].append(limit)
    texts = []
    for code, group in by_code.items():
        if group and code == "confound":
            confounds = (CONFOUNDS[limit.detail] for limit in group)
            texts.append(f"Drawing may be affected by {', '.join(confounds)}.")
        elif group and code in _LISTS:
            names = dict.fromkeys(_named(limit, free_text) for limit in group)
            texts.append(_LISTS[code].format("; ".join(names)))
        else:
            texts += map(_sentence, group)
    return texts


def reason_text(cause: str, typed: str) -> str:
    """Why a test was repeated or could not be given."""
    return ": ".join(filter(None, [_CAUSES.get(cause), typed]))


def _named(limit: Limit, free_text: bool) -> str:
    title, why = TASKS[limit.task].title, reason_text(limit.detail, limit.reason * free_text)
    return f"{title} ({why})" if why else title


def _sentence(limit: Limit) -> str:
    title = TASKS[limit.task].title if limit.task in TASKS else limit.task
    if limit.code == "delay":
        actual, planned = map(duration_text, limit.numbers)
        return f"{title} came {actual} after the copy, not {planned}."
    if limit.code == "implausible":
        how = _derivation(limit.task, limit.detail)
        return f"{how.label} is {how.form.format(*limit.numbers)}: {how.doubt}."
    why = f" ({limit.reason.rstrip('.')})" if limit.reason else ""
    return f"Not scored by the model: {title}{why}."


def _derivation(task: str, key: str) -> Derivation:
    return next(each for each in TASKS[task].derivations if each.key == key)
