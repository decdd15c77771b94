"""Making a bundle from a graph."""

from pathlib import Path

from mcidesk.scoring.bundle import Bundle, hashes, save_bundle
from mcidesk.scoring.manifest import Manifest
from mcidesk.scoring.model import Model


def write_bundle(folder: Path, manifest: Manifest, graph: bytes) -> Bundle:
    """Record the graph's answer to the test pattern, in fp32 on the CPU, and seal both files."""
    answer = Model(Bundle(folder, manifest, graph)).pattern_answer()
    sealed = {"known_answer": answer, "sha256": hashes(manifest, graph)}
    bundle = Bundle(folder, manifest.model_copy(update=sealed), graph)
    save_bundle(bundle, folder)
    return bundle
