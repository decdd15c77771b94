"""How this clinic likes the app to behave."""

from contextlib import suppress
from typing import Literal, TypeVar

from pydantic import Field

from mcidesk.errors import Refusal
from mcidesk.files import write_atomically
from mcidesk.records.models import Account, Setting
from mcidesk.records.store import Store
from mcidesk.workflow.area import Area

Group = TypeVar("Group", bound=Setting)

_LAST_USER_FILE = "last-user.txt"


class Preferences(Setting):
    key = "preferences"
    device: Literal["auto", "cpu", "gpu"] = "auto"
    idle_minutes: int = Field(default=10, ge=1)
    score_first: bool = True
    """Whether the clinician's own scoring, rather than the result, follows the last test."""


class SettingRules(Area):
    def get(self, group: type[Group]) -> Group:
        return self._store.settings.get(group)

    def put(self, value: Setting) -> None:
        self._store.settings.put(value)


def last_user(store: Store) -> str:
    """Kept outside the records, because it is offered before they are unlocked."""
    try:
        return store.folder.with_name(_LAST_USER_FILE).read_text(encoding="utf-8")
    except (OSError, UnicodeError):
        return ""


def set_user(store: Store, name: str) -> None:
    """Say who is at the desk: the examiner of new visits, and the author in the audit trail."""
    if not name.strip():
        raise Refusal("Please give your name. It goes on the visits that you run.")
    store.act_as(Account(name=" ".join(name.split()), role="administrator"))


def remember_user(store: Store) -> None:
    """Only once the records are open: until then, the name may be a misplaced passphrase."""
    with suppress(Refusal):  # the demonstration has no folder, and a full disk is no reason to stop
        path = store.folder.with_name(_LAST_USER_FILE)
        write_atomically(path, store.account.name.encode(), overwrite=True)
