"""What the encoder is shown: the paper's shared augmentation (section 5.1), and normalisation."""

import cv2
import numpy as np
import torch
from numpy.typing import NDArray
from torch import Tensor, nn

from mcidesk.scoring import encoder, encoding
from mcidesk.scoring.manifest import EncoderUse
from trainer.encoder import load_encoder
from trainer.papers import policies

Images = NDArray[np.float32]

_SHIFT_SHARE = 0.03
_JITTER = 0.15
_BLUR_PROBABILITY = 0.25
_BLUR_KERNELS_PX = (3, 5)
_NOISE_SD = 0.02


def augmented_greys(
    images: Images, use: EncoderUse, policy: policies.Policy, rng: np.random.Generator
) -> Images:
    """One person's canonical images as augmented grey pictures at the encoder's size."""
    greys = encoding.brightness(policies.augment(images, policy, rng), use)
    return np.stack([_augment(grey, 0.0 if use.invert else 1.0, rng) for grey in greys])


def _augment(grey: Images, paper: float, rng: np.random.Generator) -> Images:
    """The paper also jitters saturation and hue, which leave a grey picture as it is."""
    size = grey.shape[::-1]
    shift = np.rint(rng.uniform(-_SHIFT_SHARE, _SHIFT_SHARE, 2) * size)
    moved = cv2.warpAffine(grey, np.c_[np.eye(2), shift], size, borderValue=(paper,))
    brightness, contrast = rng.uniform(1 - _JITTER, 1 + _JITTER, 2).tolist()
    moved = np.clip(moved * brightness, 0, 1)
    moved = np.clip(contrast * moved + (1 - contrast) * moved.mean(), 0, 1)
    if rng.random() < _BLUR_PROBABILITY:
        kernel = int(rng.choice(_BLUR_KERNELS_PX))
        moved = cv2.GaussianBlur(moved, (kernel, kernel), 0)
    return np.clip(moved + _NOISE_SD * rng.standard_normal(grey.shape, np.float32), 0, 1)


class GreyEncoder(nn.Module):
    """From grey pictures (n, h, w) to tokens, with low-rank adapters if a rank is given."""

    def __init__(self, use: EncoderUse, lora_rank: int = 0) -> None:
        super().__init__()
        self.encoder = load_encoder(use)
        self.mean = nn.Buffer(torch.tensor(encoder.MEAN))
        self.std = nn.Buffer(torch.tensor(encoder.STD))
        if lora_rank:
            import peft  # slow to load, and needed by two variants only

            config = peft.LoraConfig(r=lora_rank, lora_alpha=2 * lora_rank, target_modules=["qkv"])
            peft.inject_adapter_in_model(config, self.encoder)

    def forward(self, greys: Tensor) -> Tensor:
        return self.encoder((greys[:, None] - self.mean) / self.std)


class ImageEncoder(nn.Module):
    """From canonical images to tokens, for a bundle that must carry its own, adapted, encoder."""

    def __init__(self, greys: GreyEncoder, use: EncoderUse, side_px: int) -> None:
        super().__init__()
        self.greys, self.invert = greys, use.invert
        # The app's resizing is linear and works on each axis alone, so one matrix repeats it.
        identity = np.eye(side_px, dtype=np.float32)
        shrink = cv2.resize(identity, (side_px, use.size_px[1]), interpolation=cv2.INTER_AREA)
        self.shrink = nn.Buffer(torch.tensor(shrink))

    def forward(self, images: Tensor) -> Tensor:
        sized = self.shrink @ images @ self.shrink.T
        return self.greys(sized if self.invert else 1 - sized)
