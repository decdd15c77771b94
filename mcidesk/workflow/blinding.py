"""Whether a visit's results have been seen, which decides if its scores count as blind.

The audit trail is the memory, so the answer outlasts a lock or a restart.
"""

from mcidesk.records.models import Visit
from mcidesk.records.store import Store


def is_seen(store: Store, visit: Visit) -> bool:
    if visit.signature or visit.version > 1:
        return True
    return store.audit.has("results_seen", visit.id)


def mark_seen(store: Store, visit: Visit) -> None:
    if not is_seen(store, visit):
        store.audit.record("results_seen", visit.patient.id, visit.id)


def masked(store: Store, visit: Visit) -> Visit:
    """The visit as an overview may show it: without results that nobody has asked to see."""
    return visit if is_seen(store, visit) else visit.model_copy(update={"assessment": None})
