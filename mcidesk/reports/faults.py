"""A drawing's faults in words, and on the ink under the same numbers."""

from collections.abc import Iterable
from typing import NamedTuple

from mcidesk.findings.values import Case, TaskFindings, Verdict
from mcidesk.language import later, tr
from mcidesk.tasks.faults import fault_text
from mcidesk.tasks.spec import Mark

VERDICTS: dict[Verdict, str] = {
    "read": later("reader only"),
    "confirmed": later("confirmed"),
    "added": later("added by the clinician"),
    "cleared": later("cleared by the clinician"),
}
_MOST_LABELS_WHEN_SMALL = 4
_READER_ONLY = later("“Reader only” is a fault that the app found and no clinician has confirmed.")


class FaultLine(NamedTuple):
    number: int
    code: str
    words: str
    verdict: Verdict

    @property
    def text(self) -> str:
        return f"{self.words} ({tr(VERDICTS[self.verdict])})"


def fault_lines(test: TaskFindings) -> list[FaultLine]:
    """Of the faults that stand."""
    numbered = enumerate(test.standing_faults, start=1)
    return [
        FaultLine(n, each.fault.code, fault_text(each.fault), each.verdict) for n, each in numbered
    ]


def reader_only_texts(case: Case) -> list[str]:
    """The meaning of “reader only”, if any fault is."""
    verdicts = {each.verdict for test in case.tests.values() for each in test.faults}
    return [tr(_READER_ONLY)] if "read" in verdicts else []


def cleared_text(test: TaskFindings) -> str:
    cleared = [fault_text(each.fault) for each in test.faults if each.verdict == "cleared"]
    form = later("Found by the reader and cleared by the clinician: {faults}.")
    return tr(form, faults="; ".join(cleared)) if cleared else ""


def fault_marks(test: TaskFindings, *, small: bool = False) -> list[Mark]:
    """The first mark of each fault bears its number. A small picture has room for few labels."""
    marks = [each.fault.marks for each in test.standing_faults]
    labelled = not small or sum(map(len, marks)) <= _MOST_LABELS_WHEN_SMALL
    return [
        mark.model_copy(
            update={"label": f"{f'({number})' * (place == 0)} {tr(mark.label) * labelled}".strip()}
        )
        for number, of_one in enumerate(marks, start=1)
        for place, mark in enumerate(of_one)
    ]


def turned_text(test: TaskFindings) -> str:
    return (
        tr("Turned {degrees}° to stand upright.", degrees=test.turned_deg)
        if test.turned_deg
        else ""
    )


def marks_key(marks: Iterable[Mark], set_aside: bool) -> str:
    """What the lines that are not plain ink mean."""
    tones = {mark.tone for mark in marks if len(mark.points_mm) > 1}
    meanings = {
        tr("Green: found as expected."): "found" in tones,
        tr("Orange: at fault."): "fault" in tones,
        tr("Dashed: where a missing part belongs, not drawn by the patient."): "missing" in tones,
        tr("Dotted or blue: the reader’s guides."): "guide" in tones,
        tr("Grey ink: set aside as not part of the drawing."): set_aside,
    }
    return " ".join(meaning for meaning, shown in meanings.items() if shown)
