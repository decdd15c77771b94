"""Reading the audit trail."""

from mcidesk.language import later, tr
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
    said = {
        None: later("All {n:,} entries are as written. Seal {seal}."),
        "edit": later(
            "The audit trail was altered outside the app: after entry {n:,}, an entry was changed."
        ),
        "gap": later(
            "The audit trail was altered outside the app: after entry {n:,}, entries are missing."
        ),
    }
    return tr(said[check.fault], n=check.sound_entries, seal=check.seal)
