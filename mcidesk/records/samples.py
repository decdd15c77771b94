"""Strokes as bytes, with every bit of every sample kept.

One byte says which channels are present. Each follows in turn, as little-endian doubles. A stroke
that took long to draw is saved in parts: the byte's top bit says that a part continues the last.
"""

from collections.abc import Iterable

import numpy as np

from mcidesk.ink.strokes import Stroke, joined

_CHANNEL_SHAPES = {"xy_mm": (2,), "t_ms": (), "event_ms": (), "pressure": (), "tilt_deg": (2,)}
_CONTINUES = 0x80
_DOUBLE = np.dtype("<f8")


def pack(stroke: Stroke, *, continues: bool = False) -> bytes:
    present, parts = _CONTINUES if continues else 0, []
    for bit, (name, shape) in enumerate(_CHANNEL_SHAPES.items()):
        if (values := getattr(stroke, name)) is not None:
            if np.shape(values) != (len(stroke.xy_mm), *shape):
                raise ValueError(f"{name} does not have one value for each sample")
            present |= 1 << bit
            parts.append(np.asarray(values, _DOUBLE).tobytes())
    return b"".join([bytes([present]), *parts])


def unpack(packed: Iterable[bytes]) -> tuple[Stroke, ...]:
    """An attempt's strokes, from all that was packed for it, in order."""
    strokes: list[list[Stroke]] = []
    for data in packed:
        if not (strokes and data[0] & _CONTINUES):
            strokes.append([])
        strokes[-1].append(_part(data))
    return tuple(map(joined, strokes))


def _part(data: bytes) -> Stroke:
    shapes = {
        name: shape
        for bit, (name, shape) in enumerate(_CHANNEL_SHAPES.items())
        if data[0] >> bit & 1
    }
    values = np.frombuffer(data, _DOUBLE, offset=1).copy()
    count = len(values) // sum(shape[0] if shape else 1 for shape in shapes.values())
    channels, start = {}, 0
    for name, shape in shapes.items():
        end = start + count * (shape[0] if shape else 1)
        channels[name] = values[start:end].reshape(count, *shape)
        start = end
    return Stroke(**channels)
