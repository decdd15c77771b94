"""The frozen DINOv2 encoder that bundles share: its shape, and getting its weights."""

import hashlib
import logging
from collections.abc import Callable
from pathlib import Path
from typing import Any

import numpy as np
from numpy.typing import NDArray

from mcidesk import paths
from mcidesk.errors import Refusal
from mcidesk.files import write_atomically
from mcidesk.language import tr

REPOSITORY = "timm/vit_small_patch14_reg4_dinov2.lvd142m"
FILE_NAME = "model.safetensors"
SHA256 = "dca70548ecd7b03ffba6172c4db403014511b5ee6073f9fca72ba9e6e602a25d"
SIZE_BYTES = 88_245_200
PATCH_PX = 14
WIDTH = 384
MEAN = np.array([0.485, 0.456, 0.406], np.float32)[:, None, None]
STD = np.array([0.229, 0.224, 0.225], np.float32)[:, None, None]


def _how_to_install() -> str:
    return tr(
        "on any computer, save {file} from huggingface.co/{repository} into a folder, then "
        "choose that folder in the app or run: mcidesk encoder --from FOLDER",
        file=FILE_NAME,
        repository=REPOSITORY,
    )


class EncoderMissing(Refusal):
    """The encoder's weights are not on this computer, or not whole."""


def weights_file() -> Path:
    return paths.cache() / "encoder" / FILE_NAME


def is_installed() -> bool:
    return weights_file().is_file()


def download(progress: Callable[[int, int], object] = lambda done, total: None) -> None:
    """Fetch the weights, telling `progress` how many bytes of how many have arrived."""
    from huggingface_hub import hf_hub_download
    from tqdm import tqdm

    class Reporter(tqdm):
        def __init__(self, *, initial: int = 0, **_: Any) -> None:
            super().__init__(disable=True, initial=initial)

        def update(self, n: float | None = 1) -> None:
            self.n += n or 0
            progress(min(int(self.n), SIZE_BYTES), SIZE_BYTES)

    logging.getLogger("huggingface_hub").setLevel(logging.ERROR)
    staging = paths.cache() / "encoder-download"
    try:
        hf_hub_download(REPOSITORY, FILE_NAME, local_dir=staging, token=False, tqdm_class=Reporter)
    except Exception as error:  # the client passes on whatever its transport raises
        raise EncoderMissing(
            tr("the encoder could not be downloaded: {how}", how=_how_to_install())
        ) from error
    try:
        install_from(staging)
    finally:
        (staging / FILE_NAME).unlink()


def install_from(folder: Path) -> None:
    source = folder / FILE_NAME
    if not source.is_file():
        raise Refusal(tr("{folder}: holds no {file_name}", folder=folder, file_name=FILE_NAME))
    if source.stat().st_size != SIZE_BYTES or not _is_genuine(data := source.read_bytes()):
        raise Refusal(
            tr(
                "{source}: is not the encoder {repository}, or is damaged",
                source=source,
                repository=REPOSITORY,
            )
        )
    weights_file().parent.mkdir(parents=True, exist_ok=True)
    write_atomically(weights_file(), data, overwrite=True)


def read_weights() -> dict[str, NDArray[np.float32]]:
    from safetensors.numpy import load

    if not is_installed():
        raise EncoderMissing(tr("the encoder is not installed: {how}", how=_how_to_install()))
    if not _is_genuine(data := weights_file().read_bytes()):
        raise EncoderMissing(tr("{path}: is damaged; run: mcidesk encoder", path=weights_file()))
    return load(data)


def _is_genuine(data: bytes) -> bool:
    return hashlib.sha256(data).hexdigest() == SHA256
