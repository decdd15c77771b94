"""How the site's FHIR server knows its patients."""

import re

from PySide6.QtWidgets import QLineEdit

from mcidesk.language import tr
from mcidesk.ui.widgets import STRETCH, Banner, Card, field
from mcidesk.workflow.door import Door
from mcidesk.workflow.preferences import FhirSite


class FhirCard(Card):
    def __init__(self, door: Door) -> None:
        system, problem = QLineEdit(door.settings.get(FhirSite).system, maxLength=200), Banner()
        hint = tr(
            "Ask whoever runs the server. Without it, an export cannot find the patient there, "
            "and adds one."
        )
        named = field(tr("Identifier system of the record numbers"), system, hint)
        super().__init__("FHIR", named, problem, STRETCH)

        def save() -> None:
            text = system.text().strip()
            system.setText(f"urn:oid:{text}" if re.fullmatch(r"\d(\.\d+)+", text) else text)
            try:
                door.settings.put(FhirSite(system=system.text()))
                problem.say("")
            except ValueError:
                problem.say(tr("Not saved: it begins with https://, http:// or urn:."), "danger")

        system.editingFinished.connect(save)
