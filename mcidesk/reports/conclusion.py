"""The clinician's conclusion, and the findings by domain with their concerns, in words."""

from typing import NamedTuple

from mcidesk.findings.values import Case, Concern, TaskFindings
from mcidesk.language import filled, later, listed, tr
from mcidesk.records.models import Impression, NextStep
from mcidesk.reports import summary
from mcidesk.tasks.catalog import TASKS
from mcidesk.tasks.faults import fault_text
from mcidesk.tasks.spec import Domain

IMPRESSIONS: dict[Impression, str] = {
    "none_found": later("No impairment found"),
    "uncertain": later("Uncertain"),
    "mild": later("Mild impairment likely"),
    "marked": later("Marked impairment likely"),
    "not_interpretable": later("Cannot be interpreted"),
}
STEPS: dict[NextStep, str] = {
    "assess": later("Fuller assessment"),
    "refer": later("Refer to a specialist"),
    "causes": later("Look for treatable causes"),
    "informant": later("Ask someone close"),
    "repeat_6_months": later("Repeat in 6 months"),
    "repeat_12_months": later("Repeat in 12 months"),
    "if_worried": later("Return if worried"),
}
DOMAINS: dict[Domain, str] = {
    "memory": later("Memory"),
    "visuospatial": later("Visuospatial"),
    "executive": later("Executive"),
    "speed": later("Speed"),
    "general": later("Other tests"),
}
_RULES = {
    "not_grasped": later("not understood"),
    "total": later("under the cut-off of {cut_off:g}"),
    "outside": later("under the cut-off of {cut_off:g}"),
    "time": later("over the cut-off of {cut_off:g} s"),
    "stopped": later("reached the time limit"),
    "percentile": later("under percentile {cut_off:g}"),
}


class Line(NamedTuple):
    name: str
    result: str
    details: str
    concern: str = ""
    """The rule that it broke, if any."""

    @property
    def text(self) -> str:
        return f"{self.name}: {', '.join(filter(None, [self.result, self.details]))}"


def headline(case: Case) -> str:
    """The clinician's word; failing that, the concerns. It never reassures of its own accord."""
    given = case.visit.conclusion
    if given.impression == "none_found" and case.concerns:
        return tr("No impairment diagnosed, despite the concerns")
    if given.impression:
        return tr(IMPRESSIONS[given.impression])
    return given.impression_words or concerns_text(case) or tr("No conclusion recorded")


def is_concluded(case: Case) -> bool:
    return bool(case.visit.conclusion.impression or case.visit.conclusion.impression_words)


def detail_texts(case: Case) -> list[str]:
    """What goes under the headline."""
    given = case.visit.conclusion
    if not is_concluded(case):
        first = tr("No clinician has recorded an impression.") if case.concerns else ""
    else:
        first = given.impression_words if given.impression else ""
    concerns = concerns_text(case) if is_concluded(case) else ""
    confounds = (limit for limit in case.findings.limits if limit.code == "confound")
    texts = [concerns and f"{concerns}.", *summary.limit_texts(confounds if case.concerns else ())]
    return [text for text in (first, " ".join(texts).strip(), _untested_text(case)) if text]


def concerns_text(case: Case) -> str:
    """The domains, and any outside test by its name."""
    names = [
        tr(n) for d, n in DOMAINS.items() if any(c.domain == d and c.task for c in case.concerns)
    ]
    names += [summary.OUTSIDE_TESTS.get(c.key, c.key) for c in case.concerns if not c.task]
    return tr("Concerns: {domains}", domains=", ".join(names)) if names else ""


def _untested_text(case: Case) -> str:
    """Drawings alone can look well in the commonest early dementia."""
    memory = (test for task, test in case.tests.items() if TASKS[task].domain == "memory")
    tested = any(t.score.total is not None or t.score.model_total is not None for t in memory)
    tested |= any(concern.domain == "memory" for concern in case.concerns)
    return "" if tested else tr("There is no memory score from this visit.")


def steps_text(case: Case) -> str:
    given = case.visit.conclusion
    steps = "; ".join(filter(None, [*(tr(STEPS[step]) for step in given.steps), given.steps_words]))
    return tr("Next steps: {steps}", steps=steps) if steps else ""


def conclusion_lines(case: Case) -> list[str]:
    """For plain text: the headline, the next steps, and each concern with its rule."""
    first = headline(case)
    if is_concluded(case):
        first = tr("Conclusion: {impression}", impression=first)
    texts = [first, *detail_texts(case), steps_text(case), *concern_texts(case)]
    return [text if text.endswith(".") else f"{text}." for text in texts if text]


def concern_texts(case: Case) -> list[str]:
    return [
        tr(
            "{test}: {result}. Concern: {rule}",
            test=line.name,
            result=line.result,
            rule=line.concern,
        )
        for lines in by_domain(case).values()
        for line in lines
        if line.concern
    ]


def by_domain(case: Case) -> dict[str, list[Line]]:
    """Every result, under its domain's title. One of the four that was not tested has no lines."""
    rules = {each.task or each.key: _rule_text(case, each) for each in case.concerns}
    lines: dict[Domain, list[Line]] = {domain: [] for domain in DOMAINS}
    for task, test in case.tests.items():
        line = line_of(case, test)._replace(concern=rules.get(task, ""))
        lines[TASKS[task].domain].append(line)
    for score in case.visit.outside():
        total, *details = summary.outside_phrases(score)
        name, rule = summary.outside_name(score.key), rules.get(score.key, "")
        lines["general"].append(Line(name, total, ", ".join(details), rule))
    return {tr(DOMAINS[d]): each for d, each in lines.items() if each or d != "general"}


def line_of(case: Case, test: TaskFindings) -> Line:
    """The clinician's result or else, named as such, the model's."""
    result, *details = summary.score_phrases(test)
    if test.score.total is None and (figure := case.assessment.rocf.get(test.task)):
        result = tr("Model's total: {total}", total=summary.rocf_estimate_text(figure, plain=True))
    if (placed := test.percentile) and placed.rank:
        result += f", {summary.percentile_text(placed)}"
    elif placed:
        details.append(summary.percentile_text(placed))
    if test.delay_s is not None:
        details.append(tr("after {delay}", delay=summary.duration_text(test.delay_s)))
    details.append(summary.form_text(test))
    details += [f"{label}: {text}" for label, text in summary.derived_texts(test).items()]
    return Line(summary.title(test.task), result, ", ".join(filter(None, details)))


def rules_text(case: Case) -> str:
    if not case.concerns:
        return ""
    texts = [tr("A concern comes from this clinic's rules, and is not a diagnosis.")]
    if any(concern.by_model for concern in case.concerns):
        texts.append(tr("An unconfirmed one rests on the app's own reading."))
    return " ".join(texts)


def norms_text(case: Case) -> str:
    placed = (test.percentile for test in case.tests.values() if test.percentile)
    sources = listed(dict.fromkeys(each.source for each in placed if each.source))
    return tr("Percentiles are from this clinic's norms: {sources}.", sources=sources) * bool(
        sources
    )


def _rule_text(case: Case, concern: Concern) -> str:
    if concern.rule == "fault":
        faults = (each.fault for each in case.tests[concern.task].standing_faults)
        text = next(fault_text(fault) for fault in faults if fault.code == concern.key)
    elif concern.rule == "derived":
        how = summary.derivation(concern.task, concern.key)
        cut_off = filled(how.form, concern.cut_off)
        text = tr("{score} under {cut_off}", score=tr(how.label), cut_off=cut_off)
    else:
        text = tr(_RULES[concern.rule], cut_off=concern.cut_off)
    return tr("{rule} (unconfirmed)", rule=text) if concern.by_model else text
