"""Reading a version of a visit with its findings: stored if it is signed, and else derived."""

from dataclasses import replace
from typing import TypedDict

from mcidesk.findings.derive import derive
from mcidesk.findings.norms import Norms
from mcidesk.findings.rules import Rules
from mcidesk.findings.values import Case, Findings
from mcidesk.records.models import Clinic, Visit
from mcidesk.records.store import Store
from mcidesk.workflow import blinding


class Site(TypedDict):
    rules: Rules
    norms: Norms


class Context(TypedDict):
    clinic: Clinic
    earlier: list[Case]
    previous: Case | None


def read_case(
    store: Store, visit_id: int, version: int | None, *, results: bool, compared: bool = True
) -> Case:
    """Asking for the `results` is what ends blind scoring, if the models have given any."""
    visit = store.visits.get(visit_id, version)
    if results and visit.assessment:
        blinding.mark_seen(store, visit)
    if not (results or blinding.is_seen(store, visit)):
        return blinding.blind_case(visit)
    case = _sealed(store, visit) or derive(
        visit, **site(store), **context(store, visit, compared=compared)
    )
    newest = store.visits.get(visit_id, strokes=False).version if version else visit.version
    return replace(case, superseded_by=newest if newest > visit.version else None)


def overview(store: Store, visit: Visit) -> Case:
    """A visit as it may appear beside others: without results that nobody has asked to see."""
    if not blinding.is_seen(store, visit):
        return blinding.blind_case(visit)
    return _sealed(store, visit) or derive(visit, **site(store))


def site(store: Store) -> Site:
    return Site(rules=store.settings.get(Rules), norms=store.settings.get(Norms))


def context(store: Store, visit: Visit, *, compared: bool = True) -> Context:
    """All else in the records that a version's findings depend on. Earlier visits are slow."""

    def outline(visit_id: int, version: int | None = None) -> Case:
        return overview(store, store.visits.get(visit_id, version, strokes=False))

    ids = store.visits.ids(visit.patient.id)
    return Context(
        clinic=store.settings.get(Clinic),
        earlier=[outline(visit_id) for visit_id in ids[: ids.index(visit.id)] if compared],
        previous=outline(visit.id, visit.version - 1) if visit.version > 1 else None,
    )


def _sealed(store: Store, visit: Visit) -> Case | None:
    sealed = store.visits.sealed(visit.id, visit.version, with_pdf=False)
    return Case(visit, Findings.model_validate_json(sealed.findings_json)) if sealed else None
