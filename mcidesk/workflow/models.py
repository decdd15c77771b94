"""Changing the models that score this clinic's visits."""

from pathlib import Path

from mcidesk.records.progress import Progress, unwatched
from mcidesk.scoring import encoder, library
from mcidesk.scoring.bundle import read_manifest
from mcidesk.scoring.manifest import Manifest
from mcidesk.workflow.area import Area


def lacks_encoder(manifest: Manifest) -> bool:
    return manifest.encoder is not None and not encoder.is_installed()


class ModelRules(Area):
    def install(self, folder: Path, progress: Progress = unwatched) -> None:
        """A bundle that passes its self-test. It is not used until it is activated.

        `progress` is of fetching the encoder, if the self-test needs it and it is not here yet.
        """
        self._require("manage")
        if lacks_encoder(read_manifest(folder)):
            encoder.download(lambda done, total: progress(done / total))
        self._audit("model_installed", library.install(folder))
        self._share()

    def activate(self, path: Path) -> None:
        self._require("manage")
        with self._store.together():
            self._audit("model_activated", path)
            library.activate(path)
        self._share()

    def deactivate(self, path: Path) -> None:
        self._require("manage")
        with self._store.together():
            self._audit("model_stopped", path)
            library.deactivate(path)
        self._share()

    def _share(self) -> None:
        if self._store.is_shared:
            from mcidesk.sharing.bundles import publish

            publish(self._store)

    def _audit(self, code: str, path: Path) -> None:
        card = read_manifest(path).card
        self._store.audit.record(code, model=f"{card.name}, version {card.version} ({path.name})")
