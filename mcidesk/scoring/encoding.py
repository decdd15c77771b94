"""Running the encoder on canonical images."""

import cv2
import numpy as np
from numpy.typing import NDArray

from mcidesk.scoring.devices import CPU, Device
from mcidesk.scoring.encoder import MEAN, STD, read_weights
from mcidesk.scoring.manifest import EncoderUse


def brightness(images: NDArray[np.float32], use: EncoderUse) -> NDArray[np.float32]:
    """Canonical images (n, H, W) as grey pictures from 0 to 1, at the encoder's size."""
    sized = np.stack([cv2.resize(i, use.size_px, interpolation=cv2.INTER_AREA) for i in images])
    return sized if use.invert else 1 - sized


def pixels(images: NDArray[np.float32], use: EncoderUse) -> NDArray[np.float32]:
    """Canonical images (n, H, W) as the (n, 3, h, w) input of timm's network."""
    return (brightness(images, use)[:, None] - MEAN) / STD


class Encoder:
    """DINOv2-Small with registers, in ONNX Runtime."""

    def __init__(self, use: EncoderUse, device: Device = CPU) -> None:
        from mcidesk.scoring.encoder_graph import build_graph  # slow to import

        self._use = use
        # WebGPU's fused attention leaves the tokens 3% out on the software adapter.
        self._session = device.open(build_graph(read_weights(), use, fused=device is CPU))

    def tokens(self, images: NDArray[np.float32]) -> NDArray[np.float32]:
        """(n, 1 + patches, 384), the class token first.

        Images go through singly, so that 8-bit rounding of one never depends on another.
        """
        greys = brightness(images, self._use)
        return np.stack([self._session.run(None, {"grey": grey})[0] for grey in greys])
