"""Training the network on generated figures, where every element's score and place are known."""

from dataclasses import dataclass

import numpy as np
import torch
from numpy.random import Generator
from torch import Tensor
from torch.nn import functional

from mcidesk.scoring.rocf_outlines import LANDMARK_ELEMENTS
from mcidesk.scoring.rocf_sheet import POINTS
from trainer.data.dataset import Indices
from trainer.loop import Schedule, shuffled_batches, train
from trainer.method import Fold
from trainer.rocf.examples import NO_INK, OWNER_STRIDE
from trainer.rocf.network import FigureNetwork, Reading
from trainer.rocf.warp import Warp

_TURNED_SHARE = 10
"""One generated figure in this many is laid sideways or upside down."""


@dataclass(frozen=True, eq=False)
class Generated:
    """Generated figures, held on the training device."""

    images: Tensor
    owners: Tensor
    points: Tensor
    landmarks: Tensor
    drawn: Tensor
    """By landmark, whether its element is there at all."""

    @classmethod
    def of(cls, records: np.ndarray, device: str) -> "Generated":
        fields = [records[name] for name in ("image", "owners", "points", "landmarks")]
        fields.append(records["points"][:, LANDMARK_ELEMENTS - 1] > 0)
        return cls(*(torch.from_numpy(np.array(field)).to(device) for field in fields))


def pretrain(network: FigureNetwork, figures: Generated, schedule: Schedule, fold: Fold) -> None:
    everything = np.arange(len(figures.images))

    def loss(batch: Indices, rng: Generator) -> Tensor:
        chosen = torch.from_numpy(batch).to(figures.images.device, non_blocking=True)
        warp = Warp(len(chosen), chosen.device)
        images, turns = some_turned(warp.ink(figures.images[chosen]), rng)
        reading = network(images, owners=True)
        return _loss(reading, figures, chosen, warp, turns)

    train(
        network.to(memory_format=torch.channels_last),
        schedule,
        fold,
        batches=lambda rng: shuffled_batches(everything, schedule.batch_size, rng),
        loss=loss,
        stage="generated",
    )


def _loss(
    reading: Reading, figures: Generated, chosen: Tensor, warp: Warp, turns: Tensor
) -> Tensor:
    upright = slice(len(chosen) - len(chosen) // _TURNED_SHARE)
    loss = 0.3 * functional.cross_entropy(reading.turns, turns)
    reading, points = _rows(reading, upright), figures.points[chosen][upright]
    classes = (2 * points).clamp(max=len(POINTS) - 1).long()
    loss = loss + 2 * functional.cross_entropy(reading.elements.mT, classes)
    size = figures.images.shape[-1]
    landmarks = warp.points((figures.landmarks[chosen] + 0.5) * 2 / size - 1)[upright]
    weights = 0.3 + 0.7 * figures.drawn[chosen][upright]
    misses = (reading.landmarks - landmarks).abs().sum(-1)
    surprise = -(_shared_among_cells(landmarks, reading) * reading.places.log_softmax(-1)).sum(-1)
    loss = loss + (weights * (2 * misses + 0.3 * surprise)).mean()
    assert reading.owners is not None
    owners = warp.labels(figures.owners[chosen], size // OWNER_STRIDE)[upright]
    return loss + functional.cross_entropy(reading.owners, owners, ignore_index=NO_INK)


def _shared_among_cells(landmarks: Tensor, reading: Reading) -> Tensor:
    """Bilinear shares of the four nearest cells, whose mean is the landmark itself."""
    side = round(reading.places.shape[-1] ** 0.5)
    at = ((landmarks + 1) * side / 2 - 0.5).clamp(0, side - 1)
    x, y = (1 - (at[..., None] - torch.arange(side, device=at.device)).abs()).relu().unbind(-2)
    return (y[..., None] * x[..., None, :]).flatten(-2)


def some_turned(images: Tensor, rng: Generator) -> tuple[Tensor, Tensor]:
    """Turns the last few anticlockwise, and says by how many quarters."""
    turns = torch.zeros(len(images), dtype=torch.long, device=images.device)
    first = len(images) - len(images) // _TURNED_SHARE
    # A small batch turns only one image, which must not always go the same way.
    for place, quarters in enumerate(rng.permutation([1, 2, 3]).tolist()):
        some = slice(first + place, None, 3)
        images[some], turns[some] = images[some].rot90(quarters, (2, 3)), quarters
    return images, turns


def _rows(reading: Reading, rows: slice) -> Reading:
    return Reading._make(None if part is None else part[rows] for part in reading)
