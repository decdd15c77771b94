"""Composed clocks as batches of images with their answers, and the loss on them."""

from typing import NamedTuple

import cv2
import numpy as np
import torch
from numpy.random import Generator
from torch import Tensor
from torch.nn import functional

from mcidesk.ink.canonical import Frame, draw_lines
from mcidesk.ink.strokes import Floats, turning
from mcidesk.paper.trace import centre_lines
from mcidesk.tasks.clock.parts import OWNERS, SCRIPTS
from mcidesk.tasks.clock.sighting import DETAILS, SIZE_UNITS, TO_ROOT_UNITS, TURNS
from trainer.readers.clock.composing import Composed

FRAME = Frame(size_px=(224, 224), box_px=(5, 5, 218, 218), line_px=1.5)
_SIDE_PX = FRAME.size_px[0]
_CELL_PX = 4
_MOST_NUMERALS, _MOST_HANDS = 40, 13
_NO_INK = 255
_TURNED_SHARE = 0.12
_TRACED_SHARE = 0.6
_LEGIBLE_TURN_DEG = 25
"""A clock turned further is only asked which way is up; the app then reads it upright."""
_SPOT_CELLS = 1.1
_PAINTING_ORDER = ("other", "face", "spoke", "tick", "words", "time", "numeral", "hand")


class Lesson(NamedTuple):
    """Places and sizes are in shares of the image's side. Unused rows hold -1."""

    image: Tensor
    owners: Tensor
    numerals: Tensor
    """x, y, width, height and value."""
    hands: Tensor
    """The root's x and y, then the tip's."""
    script: Tensor
    turn_deg: Tensor


def lesson_of(clock: Composed, rng: Generator) -> Lesson:
    turn_deg = rng.uniform(-180, 180) if rng.random() < _TURNED_SHARE else rng.normal(0, 6)
    shape = turning(turn_deg)
    points = np.concatenate(clock.lines) @ shape
    low, span = points.min(axis=0), np.ptp(points, axis=0)
    near, far = np.reshape(FRAME.box_px, (2, 2)) + rng.uniform(0, 3, (2, 2)) * [[1], [-1]]
    scale = (far - near) / np.maximum(span, 0.4 * span.max())
    shape, shift = shape * scale, (near + far) / 2 - (low + span / 2) * scale
    lines = [line @ shape + shift for line in clock.lines]
    numerals, hands = np.full((_MOST_NUMERALS, 5), -1.0), np.full((_MOST_HANDS, 4), -1.0)
    for row, (value, written) in zip(numerals, clock.numerals, strict=False):
        box = (written @ shape + shift + 0.5) / _SIDE_PX
        row[:] = *(box.min(axis=0) + box.max(axis=0)) / 2, *np.ptp(box, axis=0), value
    for row, ends in zip(hands, clock.hands, strict=False):
        row[:] = ((ends @ shape + shift + 0.5) / _SIDE_PX).ravel()
    owners = np.full((_SIDE_PX // _CELL_PX,) * 2, _NO_INK, np.uint8)
    cells = [np.rint(16 * ((line + 0.5) / _CELL_PX - 0.5)).astype(np.int32) for line in lines]
    for owner in _PAINTING_ORDER:
        owned = [line for line, whose in zip(cells, clock.owners, strict=True) if whose == owner]
        cv2.polylines(owners, owned, False, OWNERS.index(owner), 1, cv2.LINE_4, 4)
    if rng.random() < _TRACED_SHARE:
        lines = _through_paper(lines, rng)
    image = draw_lines(lines, FRAME.size_px, FRAME.line_px)
    arrays = image[None], owners, numerals, hands, SCRIPTS.index(clock.script), turn_deg
    return Lesson(*(torch.as_tensor(np.float32(array)) for array in arrays))


def _through_paper(lines: list[Floats], rng: Generator) -> list[Floats]:
    """As the tracer gives them back from a small picture, where close lines run together."""
    zoom = rng.uniform(1.3, 2.0)
    page = np.zeros((round(zoom * _SIDE_PX),) * 2, np.uint8)
    fixed = [np.rint(16 * zoom * line).astype(np.int32) for line in lines]
    width_px = int(rng.choice([2, 3, 4, 5], p=[0.35, 0.4, 0.17, 0.08]))
    cv2.polylines(page, fixed, False, 255, width_px, cv2.LINE_AA, 4)
    if rng.random() < 0.12:  # a faint line breaks up
        grain = cv2.resize(rng.random((70, 70), np.float32), page.shape)
        page[grain < rng.uniform(0.15, 0.3)] = 0
    return [line / zoom for line in centre_lines(page > rng.integers(120, 250))]


def loss_on(outputs: tuple[Tensor, ...], batch: Lesson) -> Tensor:
    places, owners, details, turns = (output.float() for output in outputs)
    numerals, roots, tips = batch.numerals, batch.hands[..., :2], batch.hands[..., 2:]
    spots = [_spots(at, places.shape[-1]) for at in (numerals[..., :2], tips, roots)]
    wanted = torch.stack(spots, dim=1)
    misses = functional.binary_cross_entropy_with_logits(places, wanted, reduction="none")
    misses = (misses * (places.sigmoid() - wanted) ** 2).sum(dim=(2, 3)).mean(dim=0)
    loss = misses @ misses.new_tensor([0.12, 0.35, 0.15])
    weights = owners.new_tensor([0.4, 0.6, 1, 2, 2, 3, 2, 2])
    loss = loss + functional.cross_entropy(
        owners, batch.owners.long(), weights, ignore_index=_NO_INK
    )

    written = numerals[..., 4] >= 0
    legible = written & (batch.turn_deg.abs() < _LEGIBLE_TURN_DEG)[:, None]
    said, values = _details_at(details, numerals[..., :2]), numerals[..., 4].long()
    answers = {
        "tens": (values // 10).clamp(max=DETAILS["tens"] - 1),
        "units": values % 10,
        "script": batch.script.long()[:, None].expand_as(values),
    }
    for (name, answer), weight in zip(answers.items(), (1, 1.5, 0.2), strict=True):
        wrong = functional.cross_entropy(
            said[name].mT, answer.clamp(min=0), reduction="none", label_smoothing=0.01
        )
        loss = loss + weight * _mean(wrong, legible)
    loss = loss + 0.4 * _mean(
        (said["size"] - SIZE_UNITS * numerals[..., 2:4]).abs().sum(-1), written
    )
    to_root = _details_at(details, tips)["to_root"] - TO_ROOT_UNITS * (roots - tips)
    loss = loss + 0.6 * _mean(to_root.abs().sum(dim=-1), tips[..., 0] >= 0)

    steps = batch.turn_deg[:, None] * TURNS / 360 - torch.arange(TURNS, device=turns.device)
    shares = (1 - ((steps + TURNS / 2) % TURNS - TURNS / 2).abs()).relu()
    wrong = functional.cross_entropy(turns, shares, reduction="none")
    return loss + 0.6 * _mean(wrong, written.sum(dim=1) >= 3)


def _spots(at: Tensor, cells: int) -> Tensor:
    offsets = at[..., None] * cells - 0.5 - torch.arange(cells, device=at.device)
    x, y = torch.exp(-0.5 * (offsets / _SPOT_CELLS) ** 2).unbind(dim=2)
    return (y[..., None] * x[..., None, :]).amax(dim=1)


def _details_at(details: Tensor, at: Tensor) -> dict[str, Tensor]:
    """A little off the true place, as the app's peaks will be."""
    grid = 2 * (at + 0.006 * torch.randn_like(at)) - 1
    sampled = functional.grid_sample(details, grid[:, None], align_corners=False)[:, :, 0].mT
    return dict(zip(DETAILS, sampled.split(list(DETAILS.values()), dim=-1), strict=True))


def _mean(values: Tensor, counted: Tensor) -> Tensor:
    return (values * counted).sum() / counted.sum().clamp(min=1)
