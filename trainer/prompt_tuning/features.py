"""The frozen encoder's tokens for a few views of every drawing, computed once for all folds."""

import hashlib
from pathlib import Path

import numpy as np
import torch
from filelock import FileLock

from mcidesk.errors import Refusal
from mcidesk.scoring import encoder, encoding
from mcidesk.scoring.manifest import EncoderUse
from trainer.data.dataset import Dataset
from trainer.method import Setup
from trainer.papers.policies import Policy
from trainer.progress import tracked
from trainer.prompt_tuning.pictures import GreyEncoder, augmented_greys
from trainer.run import code_digest


def cache_tokens(data: Dataset, use: EncoderUse, views: int, policy: Policy, setup: Setup) -> Path:
    """A .npy file of (cases, 1 + views, tasks, tokens, width); view 0 is not augmented.

    Its name is a hash of all that went into it, so a stale one is never found, and it takes that
    name only once it is whole.
    """
    inputs = (data.digest(), use, views, policy, setup.seed, str(setup.compute), encoder.SHA256)
    name = hashlib.sha256(repr((inputs, code_digest())).encode()).hexdigest()[:16]
    path = setup.work / f"tokens-{name}.npy"
    with FileLock(path.with_suffix(".lock")):  # variants in other processes want the same file
        if not path.exists():
            try:
                _encode(path.with_suffix(".part"), data, use, views, policy, setup)
            except OSError as error:
                raise Refusal(f"{setup.work}: cannot be written ({error.strerror})") from error
            path.with_suffix(".part").replace(path)
    return path


def _encode(
    path: Path, data: Dataset, use: EncoderUse, views: int, policy: Policy, setup: Setup
) -> None:
    compute = setup.compute
    # Weights in the lower precision outright spare the casts that autocast makes at every layer.
    network = GreyEncoder(use).to(compute.device, compute.precision)
    patches = (use.size_px[0] // encoder.PATCH_PX) * (use.size_px[1] // encoder.PATCH_PX)
    shape = (len(data), 1 + views, len(data.tasks), 1 + patches, encoder.WIDTH)
    with path.open("wb") as file, torch.inference_mode():
        header = {"descr": np.dtype(np.float16).str, "fortran_order": False, "shape": shape}
        np.lib.format.write_array_header_1_0(file, header)
        for index, case in enumerate(tracked(data.cases, "Encoding drawings", len(data))):
            images, rng = case.images(), np.random.default_rng([setup.seed, index])
            augmented = [augmented_greys(images, use, policy, rng) for _ in range(views)]
            for greys in (encoding.brightness(images, use), *augmented):
                tokens = network(torch.from_numpy(greys).to(compute.device, compute.precision))
                file.write(tokens.half().cpu().numpy().tobytes())
