"""One page for the patient and their family. It shows no drawing and names no test, so that
nothing in it can be learnt for the next visit. What a clinician typed is for other clinicians.
"""

from reportlab.platypus import Flowable

from mcidesk.findings.values import Case
from mcidesk.language import later, local_date, tr
from mcidesk.records.models import Impression, NextStep
from mcidesk.reports import summary
from mcidesk.reports.pdf import first_page, layout, style
from mcidesk.reports.pdf.layout import gap
from mcidesk.reports.pdf.text import Text
from mcidesk.tasks.spec import Domain

TITLE = later("About your visit")
_TYPE = style.Style(16, 23)
_HEADING = style.Style(19, 27, bold=True, colour=style.ACCENT)
_IMPRESSIONS: dict[Impression | None, str] = {
    None: later("Your clinician will go through the results with you."),
    "none_found": later(
        "Your clinician found no sign of a problem. Short tasks can miss early changes, so tell "
        "us if you or your family notice any."
    ),
    "uncertain": later("The results do not give a clear answer yet."),
    "mild": later("The results suggest some mild difficulty with thinking or memory."),
    "marked": later("The results suggest clear difficulty with thinking or memory."),
    "not_interpretable": later("This time, the tasks could not tell us enough."),
}
_DESPITE = later(
    "Your clinician has not made a diagnosis, but some results need watching. Tell us if you or "
    "your family notice any change."
)
_HARDER: dict[Domain, str] = {
    "memory": later("Remembering new things"),
    "visuospatial": later("Drawing, and judging shapes"),
    "executive": later("Planning, and switching between things"),
    "speed": later("Working quickly"),
    "general": later("A general test of thinking"),
}
_STEPS: dict[NextStep, str] = {
    "assess": later("We advise a longer assessment."),
    "refer": later("We advise seeing a specialist."),
    "causes": later("We advise checks for causes that can be treated."),
    "informant": later("If you agree, we would like to talk to someone who knows you well."),
    "repeat_6_months": later("We advise another check in 6 months."),
    "repeat_12_months": later("We advise another check in a year."),
    "if_worried": later("Come back if you or your family are worried."),
}


def letter(case: Case, width: float) -> list[Flowable]:
    visit, given = case.visit, case.visit.conclusion
    intro = tr(
        "On {day} you did some short tasks of thinking and memory. Thank you.",
        day=local_date(visit.started_at),
    )
    steps = [tr(_STEPS[step]) for step in given.steps]
    if given.steps_words or not steps:
        steps.append(tr("Your clinician will talk with you about what to do next."))
    draft = summary.status_text(case) if case.status == "draft" else ""
    return [
        *first_page.letterhead(
            case.findings.letterhead, tr(TITLE), width, style.Style(24, 33, True, style.ACCENT)
        ),
        *first_page.superseded(case, width),
        Text(draft, _TYPE.strong().coloured(style.WARNING)),
        gap(8),
        Text(visit.patient.name or visit.patient.record_number, _HEADING.strong(), most_lines=2),
        Text(intro, _TYPE),
        Text(f"{tr('Language of testing')}: {summary.language_name(case)}", _TYPE),
        *_section(tr("What we found")),
        *_found(case, width),
        gap(8),
        Text(
            tr(
                "These tasks alone cannot give a diagnosis. Tiredness, worry, sight, hearing and "
                "schooling can all affect them."
            ),
            _TYPE,
        ),
        *_section(tr("What happens next")),
        layout.bullets(steps, width, _TYPE),
        gap(8),
        Text(
            tr("You are welcome to show this letter to your family, and to ask us about it."), _TYPE
        ),
        gap(16),
        Text(visit.signature.by if visit.signature else "", _TYPE.strong(), most_lines=2),
    ]


def _section(title: str) -> list[Flowable]:
    return [gap(16), Text(title, _HEADING), gap(2)]


def _found(case: Case, width: float) -> list[Flowable]:
    """A concern reaches the patient only on a clinician's word, and under their conclusion."""
    impression = case.visit.conclusion.impression
    despite = impression == "none_found" and case.concerns
    said = Text(tr(_DESPITE if despite else _IMPRESSIONS[impression]), _TYPE.strong())
    domains = {concern.domain for concern in case.concerns if not concern.by_model}
    harder = [tr(words) for domain, words in _HARDER.items() if domain in domains]
    if not harder or impression in (None, "not_interpretable"):
        return [said]
    lead = Text(tr("These were harder for you than expected:"), _TYPE)
    return [said, gap(8), lead, layout.bullets(harder, width, _TYPE)]
