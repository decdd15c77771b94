"""A bundle running on one processor."""

import time
from collections.abc import Sequence
from functools import lru_cache

import numpy as np
from numpy.typing import NDArray

from mcidesk.scoring.bundle import Bundle
from mcidesk.scoring.devices import CPU, Device, DeviceFailed
from mcidesk.scoring.encoding import Encoder
from mcidesk.scoring.pattern import pattern_images

Array = NDArray[np.float32]

_CHECKED_VALUES = 32
"""How many values of each output the known answer keeps."""
_TOLERANCE = 5e-3
_INT8_TOLERANCE = 0.02
"""Both are shares of an output's largest value, or of 1 if that is more."""
_TOKENS = "tokens"
_TOKEN_TOLERANCE = 0.02
_INT8_TOKEN_TOLERANCE = 0.15
"""Both are shares of the sampled tokens' length. Sound 8-bit arithmetic errs by under 0.1."""
_DRAWINGS_REMEMBERED = 12
_PATTERN_READING = np.array([1, 0, 0, 10], np.float32)


class Model:
    """With the defaults this is the reference computation: fp32 on the CPU."""

    def __init__(self, bundle: Bundle, device: Device = CPU, *, int8: bool = False) -> None:
        self.bundle = bundle
        self.manifest = bundle.manifest
        self.device_name = f"{device.name} (8-bit)" if int8 else device.name
        self.frame = bundle.manifest.frame
        self._int8 = int8
        self._session = device.open(bundle.graph)
        self._inputs = [wanted.name for wanted in self._session.get_inputs()]
        self._outputs = [output.name for output in self._session.get_outputs()]
        self.takes_readings = "readings" in self._inputs
        use = self.manifest.encoder
        self._encoder = use and Encoder(use.model_copy(update={"int8": int8}), device)
        self._remembered = lru_cache(_DRAWINGS_REMEMBERED)(self._encode)

    def run(
        self, images: Array, present: Sequence[bool] | None = None, readings: Array | None = None
    ) -> dict[str, Array]:
        """The graph's outputs for one person's canonical images, in the manifest's task order."""
        images = np.asarray(images, np.float32)
        shown = np.ones(len(images)) if present is None else present
        offered = {"images": images, "present": np.asarray(shown, np.float32)}
        offered["readings"] = (
            np.tile(_PATTERN_READING, (len(images), 1)) if readings is None else readings
        )
        if self._encoder:
            offered["tokens"] = np.stack([self._remembered(image.tobytes()) for image in images])
        feed = {name: offered[name] for name in self._inputs}
        return dict(zip(self._outputs, self._session.run(None, feed), strict=True))

    def prepare(self, image: Array) -> None:
        """Do now the slow part of a later `run` that includes this image."""
        if self._encoder:
            self._remembered(image.tobytes())

    def _encode(self, image: bytes) -> Array:
        assert self._encoder
        shape = (1, *self.manifest.frame.size_px[::-1])
        return self._encoder.tokens(np.frombuffer(image, np.float32).reshape(shape))[0]

    def pattern_answer(self) -> dict[str, tuple[float, ...]]:
        """A sample of every output for the built-in test pattern."""
        self._remembered.cache_clear()
        images = pattern_images(self.manifest)
        outputs = self.run(images)
        if self._encoder:  # a head may lean on it too lightly for a fault to show in the outputs
            outputs[_TOKENS] = self._remembered(images[0].tobytes())
        return {
            name: tuple(
                round(float(value), 6)
                for value in output.ravel()[:: -(-output.size // _CHECKED_VALUES)]
            )
            for name, output in outputs.items()
        }

    def check(self) -> float:
        """Pass the bundle's known-answer check, and return the seconds that it took."""
        started = time.perf_counter()
        try:
            answer = self.pattern_answer()
        except Exception as error:  # ONNX Runtime's exceptions share no narrower base
            raise DeviceFailed(f"{self.device_name} cannot run it") from error
        elapsed = time.perf_counter() - started
        known = self.manifest.known_answer
        if answer.keys() != known.keys() or not all(
            self._agrees(name, answer[name], values) for name, values in known.items()
        ):
            raise DeviceFailed(f"{self.device_name} gives a wrong answer to the self-test")
        return elapsed

    def _agrees(self, name: str, found: Sequence[float], known: Sequence[float]) -> bool:
        if len(found) != len(known):
            return False
        gaps = np.abs(np.subtract(found, known))
        if name == _TOKENS:
            share = _INT8_TOKEN_TOLERANCE if self._int8 else _TOKEN_TOLERANCE
            return bool(np.linalg.norm(gaps) <= share * np.linalg.norm(known))
        share = _INT8_TOLERANCE if self._int8 else _TOLERANCE
        return bool(gaps.max() <= share * max(1, *np.abs(known)))
