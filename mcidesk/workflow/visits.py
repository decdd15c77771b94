"""The rules of a visit, from its first score to its signature and any amendment."""

from mcidesk.records.models import Visit
from mcidesk.workflow.area import Area


class VisitRules(Area):
    def view(self, visit_id: int, version: int | None = None) -> Visit:
        return self._store.visits.view(visit_id, version)
