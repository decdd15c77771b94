"""How this clinic likes the app to behave, and who may change that."""

from typing import Literal, TypeVar

from pydantic import Field

from mcidesk.records.models import Setting
from mcidesk.workflow.area import Area

Group = TypeVar("Group", bound=Setting)

_FOR_ANYONE = {"screens"}
"""Whoever gives the tests has to be able to choose and calibrate the patient's screen."""
_FOR_CLINICIANS = {"clinic", "preferences", "protocol", "rules", "norms", "fhir"}
"""Any other group, such as where backups go, takes an administrator."""


class Preferences(Setting):
    key = "preferences"
    device: Literal["auto", "cpu", "gpu"] = "auto"
    idle_minutes: int = Field(default=10, ge=1)
    score_first: bool = True
    """Whether the clinician's own scoring, rather than the result, follows the last test."""


class FhirSite(Setting):
    key = "fhir"
    system: str = Field(default="", pattern=r"^((https?://|urn:)[^\s\\|,$]+)?$")
    """The URI by which the site's FHIR server knows its record numbers."""


class SettingRules(Area):
    def get(self, group: type[Group]) -> Group:
        return self._store.settings.get(group)

    def put(self, value: Setting) -> None:
        if value.key not in _FOR_ANYONE:
            self._require("set_up" if value.key in _FOR_CLINICIANS else "manage")
        self._store.settings.put(value)
