"""The bundles on this computer, and which of them are in use."""

from collections.abc import Iterable
from contextlib import suppress
from dataclasses import dataclass
from pathlib import Path

from mcidesk import paths
from mcidesk.errors import Refusal
from mcidesk.scoring.bundle import GRAPH_FILE, MANIFEST_FILE, Bundle, read_manifest, save_bundle
from mcidesk.scoring.manifest import Manifest

_IN_USE = "in-use"
"""An empty file of this name marks a site's bundle as chosen."""


@dataclass(frozen=True)
class InstalledBundle:
    path: Path
    manifest: Manifest
    active: bool
    shipped: bool


def slot(manifest: Manifest) -> tuple[str, ...]:
    """Bundles in one slot do the same job, so only one of them is used."""
    one_for_each_task = manifest.kind in ("finding", "reader")
    return (manifest.kind, *manifest.tasks) if one_for_each_task else (manifest.kind,)


def installed() -> list[InstalledBundle]:
    """The shipped bundles, then the site's own, less any that is damaged and not in use."""
    shipped = {path: read_manifest(path) for path in _folders(paths.resource("bundles"))}
    every = dict(shipped)
    chosen = []
    for path in _folders(_site_folder()):
        in_use = (path / _IN_USE).exists()
        try:
            every[path] = read_manifest(path)
        except Refusal:
            if in_use:  # another model must not answer in its place unnoticed
                raise
        if in_use:
            chosen.append(path)
    active = {slot(every[path]): path for path in [*shipped, *chosen]}.values()
    return [InstalledBundle(p, m, p in active, p in shipped) for p, m in every.items()]


def in_use(instead: Iterable[Path] = ()) -> list[Path]:
    """The active bundles, with those given taking the place of any in the same slot."""
    by_slot = {slot(bundle.manifest): bundle.path for bundle in installed() if bundle.active}
    return list((by_slot | {slot(read_manifest(path)): path for path in instead}).values())


def install(folder: Path) -> Path:
    """Copy in a bundle that passes its self-test. It is not used until it is activated."""
    from mcidesk.scoring.model import load_model

    bundle = Bundle.open(folder)
    load_model(bundle, "cpu")
    target = _site_folder() / bundle.manifest.sha256[GRAPH_FILE][:16]
    save_bundle(bundle, target)
    return target


def activate(path: Path) -> None:
    """Use this bundle in its slot, in place of the one before and of any that is damaged."""
    wanted = slot(read_manifest(path))
    for other in _folders(_site_folder()):
        with suppress(Refusal):
            if slot(read_manifest(other)) != wanted:
                continue
        deactivate(other)
    if path.parent == _site_folder():
        (path / _IN_USE).touch()


def deactivate(path: Path) -> None:
    """Stop using a site's bundle; the shipped one in its slot, if any, takes over."""
    if path.parent == _site_folder():
        (path / _IN_USE).unlink(missing_ok=True)


def _site_folder() -> Path:
    return paths.home() / "models"


def _folders(parent: Path) -> list[Path]:
    return sorted(manifest.parent for manifest in parent.glob(f"*/{MANIFEST_FILE}"))
