"""A bundle on disk: an ONNX graph and the manifest that describes it."""

import hashlib
import json
from dataclasses import dataclass
from pathlib import Path

from pydantic import ValidationError

from mcidesk.errors import Refusal
from mcidesk.files import write_atomically
from mcidesk.language import tr
from mcidesk.scoring.manifest import FORMAT_VERSION, Manifest

MANIFEST_FILE = "manifest.json"
GRAPH_FILE = "model.onnx"


@dataclass(frozen=True, eq=False)
class Bundle:
    path: Path
    manifest: Manifest
    graph: bytes

    @classmethod
    def open(cls, folder: Path) -> "Bundle":
        manifest = read_manifest(folder)
        graph = _read(folder / GRAPH_FILE)
        if manifest.sha256 != hashes(manifest, graph):
            raise Refusal(
                tr(
                    "{folder}: the bundle is damaged (its files do not match their hashes)",
                    folder=folder,
                )
            )
        return cls(folder, manifest, graph)


def read_manifest(folder: Path) -> Manifest:
    path = folder / MANIFEST_FILE
    try:
        fields = json.loads(_read(path))
        if fields["format_version"] > FORMAT_VERSION:
            raise Refusal(
                tr("{path}: made for a newer MCI Desk; upgrade the app to use it", path=path)
            )
        return Manifest.model_validate(fields)
    except ValidationError as error:
        where = ".".join(map(str, error.errors()[0]["loc"]))
        raise Refusal(
            tr("{path}: the bundle is damaged ({where} is not valid)", path=path, where=where)
        ) from error
    except (ValueError, KeyError, TypeError) as error:
        raise Refusal(
            tr("{path}: the bundle is damaged (this is not a manifest)", path=path)
        ) from error


def save_bundle(bundle: Bundle, folder: Path) -> None:
    folder.mkdir(parents=True, exist_ok=True)
    write_atomically(folder / GRAPH_FILE, bundle.graph, overwrite=True)
    text = bundle.manifest.model_dump_json(indent=1) + "\n"
    write_atomically(folder / MANIFEST_FILE, text.encode(), overwrite=True)


def hashes(manifest: Manifest, graph: bytes) -> dict[str, str]:
    """The cut-offs are hashed too: a changed digit there would move people between bands."""
    cutoffs = json.dumps([(b.tasks, b.low_under, b.elevated_from) for b in manifest.bands])
    return {
        GRAPH_FILE: hashlib.sha256(graph).hexdigest(),
        "bands": hashlib.sha256(cutoffs.encode()).hexdigest(),
    }


def _read(path: Path) -> bytes:
    try:
        return path.read_bytes()
    except OSError as error:
        raise Refusal(
            tr("{path}: the bundle cannot be read ({cause})", path=path, cause=error.strerror)
        ) from error
