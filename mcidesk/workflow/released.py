"""Sealing the versions that the first release signed, which kept no findings."""

from mcidesk.records.models import Sealed, Visit
from mcidesk.records.store import Store
from mcidesk.upgrade.findings import released_findings
from mcidesk.workflow.cases import context


def seal_released(store: Store, visit: Visit) -> Sealed:
    """The report is made from these findings when it is first asked for, and is then kept."""
    return Sealed(findings_json=released_findings(visit, **context(store, visit)).model_dump_json())
