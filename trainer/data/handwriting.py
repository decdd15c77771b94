"""The public handwriting sets, from their publishers' archives to the files that are read."""

import re
import shutil
from pathlib import Path

import ncompress
import numpy as np
from PIL import Image

from mcidesk.errors import Refusal

PEN_FILES = ("pendigits-orig-tra.txt", "pendigits-orig-tes.txt")
THAI_FILE = "thai.npz"
_THAI_PX = 96
_WRITER_AND_SUFFIX = re.compile(r"(?:\d+_)?(.*)\.png")
"""A writer's files share a name, after an optional number."""


def gather_handwriting(folder: Path) -> None:
    """Leave in the folder only `PEN_FILES` and `THAI_FILE`."""
    unpacked = list(folder.iterdir())
    pictures = sorted(folder.glob("*/data/raw/*/*/*.png"))
    packed = [folder / f"pendigits-orig.{part}.Z" for part in ("tra", "tes")]
    if not pictures or not all(file.exists() for file in packed):
        raise Refusal("the handwriting's archives do not hold the files that they used to")
    for source, name in zip(packed, PEN_FILES, strict=True):
        (folder / name).write_bytes(ncompress.decompress(source.read_bytes()))
    writers = [_WRITER_AND_SUFFIX.sub(r"\1", picture.name) for picture in pictures]
    np.savez_compressed(
        folder / THAI_FILE,
        image=np.array([_grey(picture) for picture in pictures]),
        digit=np.array([int(picture.parent.name) % 10 for picture in pictures], np.uint8),
        writer=np.unique(writers, return_inverse=True)[1],
    )
    for path in unpacked:
        shutil.rmtree(path) if path.is_dir() else path.unlink()


def _grey(path: Path) -> np.ndarray:
    with Image.open(path) as drawn:
        page = Image.alpha_composite(Image.new("RGBA", drawn.size, "white"), drawn.convert("RGBA"))
    return np.array(page.convert("L").resize((_THAI_PX, _THAI_PX)))
