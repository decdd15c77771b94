"""Whether a visit's results have been seen, which decides if its scores count as blind.

The audit trail is the memory, so the answer outlasts a lock or a restart.
"""

from mcidesk.findings.derive import derive
from mcidesk.findings.values import Case, TaskFindings
from mcidesk.records.models import Visit
from mcidesk.records.store import Store
from mcidesk.scoring.results import Assessment
from mcidesk.tasks.reading import Reading


def is_seen(store: Store, visit: Visit) -> bool:
    if visit.signature or visit.version > 1:
        return True
    return store.audit.has("results_seen", visit.id)


def mark_seen(store: Store, visit: Visit) -> None:
    if not is_seen(store, visit):
        store.audit.record("results_seen", visit.patient.id, visit.id)


def blind_case(visit: Visit) -> Case:
    """Of all that the models said, it keeps only which way is up."""
    said = visit.assessment or Assessment()
    framing = {task: Reading(turned_deg=each.turned_deg) for task, each in said.readings.items()}
    findings = derive(
        visit.model_copy(update={"assessment": Assessment(readings=framing)})
    ).findings
    tests = {task: _blind(test, said) for task, test in findings.tests.items()}
    unassessed = visit.model_copy(update={"assessment": None})
    return Case(unassessed, findings, blind=True).with_findings(tests=tests, concerns=None)


def _blind(test: TaskFindings, said: Assessment) -> TaskFindings:
    """A time is a stopwatch's reading and no opinion, so it is offered even for blind scoring."""
    timed = {item.key for item in test.score.rubric if item.unit == "seconds"}
    suggested = {key: value for key, value in test.suggested.items() if key in timed}
    measures = tuple(m for m in test.measures if m.group == "pen" or m.is_time)
    turned_deg = said.rocf.get(test.task, test).turned_deg
    left = {"suggested": suggested, "measures": measures, "turned_deg": turned_deg}
    return test.model_copy(update=left | {"undecided": (), "marks": ()})
