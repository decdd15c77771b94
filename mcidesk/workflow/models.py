"""Changing the models that score this clinic's visits."""

from pathlib import Path

from mcidesk.scoring import library
from mcidesk.scoring.bundle import read_manifest
from mcidesk.workflow.area import Area


class ModelRules(Area):
    def install(self, folder: Path) -> None:
        """A bundle that passes its self-test. It is not used until it is activated."""
        self._require("manage")
        self._audit("model_installed", library.install(folder))

    def activate(self, path: Path) -> None:
        self._require("manage")
        with self._store.together():
            self._audit("model_activated", path)
            library.activate(path)

    def deactivate(self, path: Path) -> None:
        self._require("manage")
        with self._store.together():
            self._audit("model_stopped", path)
            library.deactivate(path)

    def _audit(self, code: str, path: Path) -> None:
        card = read_manifest(path).card
        self._store.audit.record(code, model=f"{card.name}, version {card.version} ({path.name})")
