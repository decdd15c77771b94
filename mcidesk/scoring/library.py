"""The bundles on this computer, and which of them are in use."""

import hashlib
from collections.abc import Iterable
from contextlib import suppress
from dataclasses import dataclass
from pathlib import Path

from mcidesk import paths
from mcidesk.errors import Refusal
from mcidesk.scoring.bundle import MANIFEST_FILE, Bundle, read_manifest, save_bundle
from mcidesk.scoring.manifest import Manifest

Slot = tuple[str, ...]
"""Bundles in one slot do the same job, so only one of them is used."""

_IN_USE = "in-use"
"""An empty file of this name, in the site's folder of a bundle's name, marks it as chosen."""
_SECOND_CHOICES = ("prompt-tuning",)
"""Shipped, but used only if chosen."""


@dataclass(frozen=True)
class InstalledBundle:
    path: Path
    manifest: Manifest
    active: bool
    shipped: bool


def slot(manifest: Manifest) -> Slot:
    one_for_each_task = manifest.kind in ("finding", "reader")
    return (manifest.kind, *manifest.tasks) if one_for_each_task else (manifest.kind,)


def installed() -> list[InstalledBundle]:
    """The shipped bundles, then the site's own, less any that is damaged and not in use."""
    shipped = _shipped()
    every = {}
    for path in (*shipped, *_folders(_site_folder())):
        try:
            every[path] = read_manifest(path)
        except Refusal:
            if path in shipped or _mark(path).exists():  # no other must answer in its place unseen
                raise
    usual = [path for path in shipped if path.name not in _SECOND_CHOICES]
    chosen = [path for path in every if _mark(path).exists()]
    active = {slot(every[path]): path for path in [*usual, *chosen]}.values()
    return [InstalledBundle(p, m, p in active, p in shipped) for p, m in every.items()]


def in_use(instead: Iterable[Path] = ()) -> list[Path]:
    """The active bundles, with those given taking the place of any in the same slot.

    A shipped bundle may be given by its name alone.
    """
    by_name = {Path(path.name): path for path in _shipped()}
    given = [p if (p / MANIFEST_FILE).exists() else by_name.get(p, p) for p in instead]
    by_slot = {slot(bundle.manifest): bundle.path for bundle in installed() if bundle.active}
    return list((by_slot | {slot(read_manifest(path)): path for path in given}).values())


def shipped_readers() -> list[Path]:
    return [path for path in _shipped() if read_manifest(path).kind in ("finder", "reader")]


def install(folder: Path) -> Path:
    """Copy in a bundle that passes its self-test. It is not used until it is activated.

    Its folder is named after all that it holds, so it can never replace a different one.
    """
    from mcidesk.scoring.loading import load_model

    bundle = Bundle.open(folder)
    load_model(bundle, "cpu")
    name = hashlib.sha256(bundle.manifest.model_dump_json().encode()).hexdigest()[:16]
    for other in _folders(_site_folder()):
        with suppress(Refusal):  # installing is how a damaged one is mended
            if read_manifest(other) == bundle.manifest:
                name = other.name
    save_bundle(bundle, _site_folder() / name)
    return _site_folder() / name


def activate(path: Path) -> None:
    """Use this bundle in its slot, in place of the one before and of any that is damaged."""
    wanted = slot(read_manifest(path))
    for other in (*_shipped(), *_folders(_site_folder())):
        with suppress(Refusal):
            if slot(read_manifest(other)) != wanted:
                continue
        deactivate(other)
    if path.parent == _site_folder() or path.name in _SECOND_CHOICES:
        _mark(path).parent.mkdir(parents=True, exist_ok=True)
        _mark(path).touch()


def deactivate(path: Path) -> None:
    """Stop using a chosen bundle; the usual one in its slot, if any, takes over."""
    _mark(path).unlink(missing_ok=True)


def _mark(path: Path) -> Path:
    return _site_folder() / path.name / _IN_USE


def _shipped() -> list[Path]:
    folders = _folders(paths.resource("bundles"))
    return sorted(folders, key=lambda path: path.name in _SECOND_CHOICES)


def _site_folder() -> Path:
    return paths.home() / "models"


def _folders(parent: Path) -> list[Path]:
    return sorted(manifest.parent for manifest in parent.glob(f"*/{MANIFEST_FILE}"))
