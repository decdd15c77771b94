"""The one way to the records for the window and the command line."""

from datetime import datetime
from functools import cached_property
from pathlib import Path
from typing import TYPE_CHECKING, Self

from mcidesk.records.models import Account, Sealed, Visit
from mcidesk.records.store import Store
from mcidesk.workflow.area import Permission, may
from mcidesk.workflow.audit import AuditTrail
from mcidesk.workflow.backups import Backups
from mcidesk.workflow.patients import PatientRules
from mcidesk.workflow.people import People
from mcidesk.workflow.preferences import SettingRules

if TYPE_CHECKING:
    from mcidesk.workflow.exports import Exports
    from mcidesk.workflow.imports import Imports
    from mcidesk.workflow.models import ModelRules
    from mcidesk.workflow.sharing import Sharing
    from mcidesk.workflow.sheets import Sheets
    from mcidesk.workflow.sittings import Sittings
    from mcidesk.workflow.visits import VisitRules


class Door:
    """Every call is made as the account that unlocked it, and any thread may make one.

    The areas with large libraries behind them are imported when first used, for a quick launch.
    """

    def __init__(self, store: Store) -> None:
        self._store = store
        self.patients = PatientRules(store)
        self.people = People(store)
        self.settings = SettingRules(store)
        self.audit = AuditTrail(store)
        self.backups = Backups(store)

    @classmethod
    def at(cls, home: Path | None = None) -> Self:
        """To the records in the app's folder, or another. It starts locked."""
        return cls(Store.at(home, _seal_released))

    @classmethod
    def in_memory(cls) -> Self:
        """To empty records that are unlocked, and gone once closed."""
        return cls(Store.in_memory())

    @cached_property
    def visits(self) -> "VisitRules":
        from mcidesk.workflow.visits import VisitRules

        return VisitRules(self._store)

    @cached_property
    def exports(self) -> "Exports":
        from mcidesk.workflow.exports import Exports

        return Exports(self._store)

    @cached_property
    def sittings(self) -> "Sittings":
        from mcidesk.workflow.sittings import Sittings

        return Sittings(self._store)

    @cached_property
    def imports(self) -> "Imports":
        from mcidesk.workflow.imports import Imports

        return Imports(self._store)

    @cached_property
    def sheets(self) -> "Sheets":
        from mcidesk.workflow.sheets import Sheets

        return Sheets(self._store)

    @cached_property
    def models(self) -> "ModelRules":
        from mcidesk.workflow.models import ModelRules

        return ModelRules(self._store)

    @cached_property
    def sharing(self) -> "Sharing":
        from mcidesk.workflow.sharing import Sharing

        return Sharing(self._store)

    @property
    def is_shared(self) -> bool:
        """Ask this before using `sharing`, which one tablet alone never has to load."""
        return self._store.is_shared

    @property
    def account(self) -> Account:
        return self._store.account

    def may(self, permission: Permission) -> bool:
        return may(self.account, permission)

    @property
    def throwaway(self) -> bool:
        """Whether these are the demonstration's records, which are kept nowhere."""
        return self._store.throwaway

    @property
    def exists(self) -> bool:
        """False at the first run."""
        return self._store.exists

    @property
    def locked(self) -> bool:
        return self._store.locked

    def now(self) -> datetime:
        return self._store.now()

    def lock(self) -> None:
        self._store.lock()

    def close(self) -> None:
        self._store.close()

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *_: object) -> None:
        self.close()


def _seal_released(store: Store, visit: Visit) -> Sealed:
    from mcidesk.workflow.released import seal_released

    return seal_released(store, visit)
