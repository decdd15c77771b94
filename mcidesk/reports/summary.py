"""Findings in plain words, shared by the window, the note, the CSV, FHIR and the PDF."""

from collections.abc import Iterable
from typing import get_args

from mcidesk.findings.values import Case, Limit, LimitCode, Percentile, Standing, TaskFindings
from mcidesk.language import current, filled, later, listed, local_date, tr
from mcidesk.records.models import OutsideScore
from mcidesk.scoring import wording
from mcidesk.scoring.results import RocfScore
from mcidesk.tasks.catalog import TASKS
from mcidesk.tasks.faults import FAULTS
from mcidesk.tasks.spec import Derivation

OUTSIDE_TESTS: dict[str, str] = {
    "moca": "MoCA",
    "mmse": "MMSE",
    "rudas": "RUDAS",
    "ace3": "ACE-III",
}
OUTWEIGHED = later("Outweighed by other findings")
CONFOUNDS: dict[str, str] = {
    "tremor": later("tremor"),
    "poor_sight": later("poor sight"),
    "poor_hearing": later("poor hearing"),
    "other_hand": later("use of the other hand"),
    "little_schooling": later("little schooling"),
}
STANDINGS: dict[Standing, str] = {
    "drawn": later("Drawn"),
    "imported": later("Imported"),
    "not_testable": later("Could not be tested"),
    "not_finished": later("Not finished"),
    "not_given": later("Not given"),
}
_CAUSES: dict[str, str] = {
    "not_grasped": later("did not understand it"),
    "declined": later("declined"),
    "physical": later("physically unable"),
    "technical": later("technical fault"),
}
_LISTS: dict[LimitCode, str] = {
    "not_testable": later("Could not be tested: {tests}."),
    "not_finished": later("Not finished: {tests}."),
    "stopped": later("Stopped at the time limit: {tests}."),
    "repeated": later("Repeated, so practice may have helped: {tests}."),
    "paused": later("Paused: {tests}."),
    "clock_changed": later("The computer's clock was changed, so times may be unknown: {tests}."),
    "suspended": later("The computer slept during the test or its delay: {tests}."),
    "interrupted": later("Cut off when the app stopped, and resumed: {tests}."),
    "restarted": later("The computer was restarted, so the delay rests on its clock: {tests}."),
    "mouse": later("Drawn with a mouse, not a pen: {tests}."),
    "imported": later("Imported, not drawn in the app: {tests}."),
    "not_given": later("Not given: {tests}."),
}
_PERCENTILES = {
    "": later("percentile {rank:.0f}"),
    "under": later("under percentile {rank:.0f}"),
    "over": later("over percentile {rank:.0f}"),
    "layout": later("no norms for the layout “{layout}”"),
    "range": later("no norms for this age, education or sex"),
    "stopped": later("no percentile at the time limit"),
}
_DISAGREEMENTS = {
    "unsupported": later("The model disagrees with the other findings, which raise no concern."),
    "overruled": later("The model disagrees with the clinician."),
}
_CORRECTIONS = {
    "cleared": later(
        "The clinician cleared {faults}. The estimate takes no account of that, "
        "and may be too high."
    ),
    "added": later(
        "The clinician added {faults}. The estimate takes no account of that, and may be too low."
    ),
}


def title(task: str) -> str:
    return wording.titles([task])


def duration_text(seconds: float) -> str:
    minutes, rest = divmod(round(seconds), 60)
    parts = [tr("{n} min", n=minutes)] if minutes else []
    return " ".join(parts if minutes and not rest else [*parts, tr("{n} s", n=rest)])


def points_text(points: float | None) -> str:
    return "–" if points is None else "½" if points == 0.5 else filled("{:g}", points)


def score_phrases(test: TaskFindings) -> list[str]:
    """The clinician's result, the chief part first, or why there is none. It holds no free text."""
    absent = tr(STANDINGS[test.standing])
    if test.standing in ("drawn", "imported"):
        absent = tr("Not scored by a clinician")
    return TASKS[test.task].score_text(test.score) or [absent]


def score_text(test: TaskFindings) -> str:
    return ", ".join(score_phrases(test))


def form_text(test: TaskFindings) -> str:
    """Nothing for a test's standard form."""
    task = TASKS[test.task]
    if test.form and not task.drawn:
        return tr("list {form}", form=test.form)
    return tr(task.forms.get(test.form, test.form))


def suggestion_text(test: TaskFindings, key: str) -> str:
    return tr("unsure") if key in test.undecided else points_text(test.suggested.get(key))


def rocf_total_text(estimate: RocfScore) -> str:
    return filled("{:g}" if estimate.adds_up else "{:.0f}", estimate.total)


def rocf_estimate_text(estimate: RocfScore, *, plain: bool = False) -> str:
    low, high = map(round, estimate.interval)
    span = tr("{low} to {high}", low=low, high=high)
    return wording.with_range(f"{rocf_total_text(estimate)} / 36", span, plain=plain)


def percentile_text(placed: Percentile) -> str:
    """Rounded down, so that 4.6 is never shown as the 5 that it is under."""
    rank = int(placed.rank or 0)
    return tr(_PERCENTILES[placed.unplaced or placed.bound], rank=rank, layout=placed.layout)


def derived_texts(*tests: TaskFindings) -> dict[str, str]:
    """By label, the scores that were worked out from several tests."""
    texts = {}
    for test in tests:
        for key, derived in test.derived.items():
            how, text = derivation(test.task, key), tr("Withheld: a time limit was reached")
            if derived.value is not None:
                text = tr(how.form, derived.value)
                text = tr("{value} (model)", value=text) if derived.by_model else text
            texts[tr(how.label)] = (
                tr("{value}, in doubt", value=text) if derived.implausible else text
            )
    return texts


def outside_name(key: str) -> str:
    return tr("{test}, given separately", test=OUTSIDE_TESTS.get(key, key))


def outside_text(score: OutsideScore) -> str:
    return ", ".join(outside_phrases(score))


def outside_phrases(score: OutsideScore) -> list[str]:
    point = {
        True: tr("education point included"),
        False: tr("education point not included"),
        None: tr("education point not recorded"),
    }
    parts = [
        filled("{:g} / {:g}", score.total, score.maximum),
        score.version and tr("version {version}", version=score.version),
        score.day and local_date(score.day),
        score.test == "moca" and point[score.education_point],
    ]
    return [part for part in parts if part]


def band_title(case: Case) -> str:
    """Of a case that has an estimate. It is never "Low" beside a concern."""
    assert case.screening
    return tr(OUTWEIGHED if case.outweighed else wording.BAND_TITLES[case.screening.band])


def band_sentence(case: Case) -> str:
    assert case.screening
    if case.outweighed:
        return tr(
            "The model disagrees with the other findings. It sees only these drawings, which "
            "cannot show memory loss, so take no reassurance from it."
        )
    return wording.sentence(case.screening)


def chance_text(case: Case) -> str:
    assert case.screening
    return tr(
        "Chance of scoring under 25 on the MoCA, from the drawings alone: {chance}.",
        chance=wording.estimate(case.screening, plain=True),
    )


def withheld_text(case: Case) -> str:
    """Nothing, unless the clinician has withheld the estimate."""
    if case.findings.estimate != "withheld":
        return ""
    reason = case.visit.conclusion.withheld_because
    form = (
        later("Withheld by the clinician: {reason}")
        if reason
        else later("Withheld by the clinician")
    )
    return tr(form, reason=reason)


def caveats(case: Case) -> list[str]:
    """What must be said wherever the estimate is given in full."""
    if case.screening is None:
        return []
    return [*warning_texts(case), *wording.caveats(case.screening)]


def warning_texts(case: Case) -> list[str]:
    """What must be said of the estimate even in brief."""
    said = tr(_DISAGREEMENTS.get(case.findings.disagreement, ""))
    return [*filter(None, [said]), *failed_texts(case), *_correction_texts(case)]


def _correction_texts(case: Case) -> list[str]:
    """The estimate is of the drawings as the model read them, whatever the clinician found."""
    used = case.screening.weights if case.screening else {}
    tests = [test for task, test in case.tests.items() if task in used]
    texts = []
    for verdict, form in _CORRECTIONS.items():
        kinds = (FAULTS[f.fault.code] for t in tests for f in t.faults if f.verdict == verdict)
        if labels := dict.fromkeys(f"“{tr(k.label)}”" for k in kinds if k.weight != "note"):
            texts.append(tr(form, faults=listed(labels)))
    return texts


def failed_texts(case: Case) -> list[str]:
    """A sentence on any tests that entered the estimate with no drawing."""
    tasks = case.screening.failed if case.screening else ()
    failed = "; ".join(f"{title(task)} ({failure_text(case.tests[task])})" for task in tasks)
    return [tr("Counted as evidence of impairment: {tests}.", tests=failed)] if failed else []


def failure_text(test: TaskFindings) -> str:
    return tr("not understood") if test.standing == "not_testable" else tr("left blank")


def status_text(case: Case) -> str:
    """A warning for a version that must not be relied on; nothing for a signed, current one."""
    if case.superseded_by:
        return tr(
            "SUPERSEDED: this is version {version}, and the visit has since been amended. "
            "Use version {newest}.",
            version=case.visit.version,
            newest=case.superseded_by,
        )
    return "" if case.visit.signature else tr("DRAFT: not signed.")


def language_name(case: Case) -> str:
    """The language of testing, in the reader's."""
    from babel import Locale

    from mcidesk.tasks.instructions import languages

    patient = case.visit.patient
    if patient.id is None and not patient.name:  # drawings from files
        return tr("Not recorded")
    named = Locale(current()).languages.get(patient.language)
    return named or languages().get(patient.language, patient.language)


def limit_texts(limits: Iterable[Limit], *, free_text: bool = True) -> list[str]:
    """A sentence for each kind of limit. Without `free_text`, what was typed is left out."""
    by_code: dict[LimitCode, list[Limit]] = {code: [] for code in get_args(LimitCode)}
    for limit in limits:
        by_code[limit.code].append(limit)
    texts = []
    for code, group in by_code.items():
        if group and code == "confound":
            confounds = ", ".join(tr(CONFOUNDS[limit.detail]) for limit in group)
            texts.append(tr("Drawing may be affected by {confounds}.", confounds=confounds))
        elif group and code in _LISTS:
            names = dict.fromkeys(_named(limit, free_text) for limit in group)
            texts.append(tr(_LISTS[code], tests="; ".join(names)))
        else:
            texts += map(_sentence, group)
    return texts


def reason_text(cause: str, typed: str) -> str:
    """Why a test was repeated or could not be given."""
    return ": ".join(filter(None, [tr(_CAUSES.get(cause, "")), tr(typed)]))


def _named(limit: Limit, free_text: bool) -> str:
    why = reason_text(limit.detail, limit.reason * free_text)
    return f"{title(limit.task)} ({why})" if why else title(limit.task)


def _sentence(limit: Limit) -> str:
    test = title(limit.task)
    if limit.code == "delay":
        actual, planned = map(duration_text, limit.numbers)
        form = later("{test} came {actual} after the copy, not {planned}.")
        if not TASKS[limit.task].drawn:
            form = later("{test} came {actual} after the learning, not about {planned}.")
        return tr(form, test=test, actual=actual, planned=planned)
    if limit.code == "implausible" and not limit.detail:
        form = later("{test} took {time}, which is too quick to be right.")
        return tr(form, test=test, time=duration_text(*limit.numbers))
    if limit.code == "implausible":
        how = derivation(limit.task, limit.detail)
        value = tr(how.form, *limit.numbers)
        return tr(
            "{score} is {value}: {doubt}.", score=tr(how.label), value=value, doubt=tr(how.doubt)
        )
    why = f" ({tr(limit.reason).rstrip('.')})" if limit.reason else ""
    return tr("Not scored by the model: {what}.", what=test + why)


def derivation(task: str, key: str) -> Derivation:
    return next(each for each in TASKS[task].derivations if each.key == key)
