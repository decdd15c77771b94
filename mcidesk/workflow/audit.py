"""Reading the audit trail."""

from mcidesk.records.events import Action
from mcidesk.records.models import AuditEntry, TrailCheck
from mcidesk.workflow.area import Area


class AuditTrail(Area):
    def entries(
        self, *, patient_id: int | None, action: Action | None, before_id: int | None, limit: int
    ) -> list[AuditEntry]:
        """Newest first. For the next page, pass the last entry's id as `before_id`."""
        return self._store.audit.entries(
            patient_id=patient_id, action=action, before_id=before_id, limit=limit
        )

    def check(self) -> TrailCheck:
        return self._store.audit.check()


def verdict(check: TrailCheck) -> str:
    if check.fault is None:
        return f"All {check.sound_entries:,} entries are as written. Seal {check.seal}."
    fault = "an entry was changed" if check.fault == "edit" else "entries are missing"
    where = f"after entry {check.sound_entries:,}"
    return f"The audit trail was altered outside the app: {where}, {fault}."
