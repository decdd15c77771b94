"""The site's own models, and the choice among them, as settings that are shared like any other."""

import re

from pydantic import ConfigDict

from mcidesk import paths
from mcidesk.files import make_folder, write_atomically
from mcidesk.records.models import Setting
from mcidesk.records.store import Store
from mcidesk.scoring import library
from mcidesk.scoring.bundle import GRAPH_FILE, MANIFEST_FILE


class SiteModel(Setting):
    """One for each, under its folder's name."""

    key = "model"
    model_config = ConfigDict(ser_json_bytes="base64", val_json_bytes="base64")

    graph: bytes = b""
    manifest: bytes = b""


class ModelsInUse(Setting):
    key = "models_in_use"
    names: tuple[str, ...] = ()


def publish(store: Store) -> None:
    """Make this tablet's models the clinic's."""
    installed = library.installed()
    for path in (bundle.path for bundle in installed if not bundle.shipped):
        if not store.settings.has(f"{SiteModel.key}/{path.name}"):
            graph, manifest = ((path / name).read_bytes() for name in (GRAPH_FILE, MANIFEST_FILE))
            store.settings.put(
                SiteModel(graph=graph, manifest=manifest), audited=False, name=path.name
            )
    in_use = ModelsInUse(names=[bundle.path.name for bundle in installed if bundle.active])
    store.settings.put(in_use, audited=False)


def catch_up(store: Store) -> bool:
    """Make the clinic's models this tablet's. Returns whether those in use have changed.

    A model is checked against its hashes and self-test here, as always, when it is loaded.
    """
    for name in store.settings.names(SiteModel):
        folder = paths.home() / "models" / name
        if re.fullmatch(r"\w[\w.-]*", name) and not (folder / MANIFEST_FILE).exists():
            model = store.settings.get(SiteModel, name)
            make_folder(folder)
            write_atomically(folder / GRAPH_FILE, model.graph, overwrite=True)
            write_atomically(folder / MANIFEST_FILE, model.manifest, overwrite=True)
    names, before = store.settings.get(ModelsInUse).names, library.in_use()
    for bundle in library.installed():
        if bundle.active != (bundle.path.name in names):
            (library.deactivate if bundle.active else library.activate)(bundle.path)
    return library.in_use() != before
