"""What every area of the door has: the records, and the rule of who may do what."""

from typing import Literal

from mcidesk.language import later, tr
from mcidesk.records.models import Account, Role
from mcidesk.records.refusals import Locked, NotAllowed
from mcidesk.records.store import Store

Permission = Literal["sign", "refile", "export_all", "set_up", "delete", "manage"]
"""Giving tests, scoring them and handing out one visit's report need none."""

_CLINICAL: tuple[Role, ...] = ("clinician", "administrator")
_RULES: dict[Permission, tuple[tuple[Role, ...], str]] = {
    "sign": (_CLINICAL, later("Only a clinician can sign or amend a visit.")),
    "refile": (
        _CLINICAL,
        later("Only a clinician can merge patients, move a visit or settle changes."),
    ),
    "export_all": (_CLINICAL, later("Only a clinician can export everyone's visits.")),
    "set_up": (_CLINICAL, later("Only a clinician can change the clinic's settings.")),
    "delete": (("administrator",), later("Only an administrator can delete a patient.")),
    "manage": (("administrator",), later("Only an administrator can do that.")),
}


def may(account: Account, permission: Permission) -> bool:
    return not account.disabled and account.role in _RULES[permission][0]


class Area:
    def __init__(self, store: Store) -> None:
        self._store = store

    def _require(self, permission: Permission) -> None:
        if self._store.locked:  # whoever was last at the desk is no longer known to be
            raise Locked(tr("The records are locked."))
        if not may(self._store.account, permission):
            raise NotAllowed(tr(_RULES[permission][1]))
