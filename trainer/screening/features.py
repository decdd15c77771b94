"""Everything that is computed once from the drawings, before any label is seen."""

from collections.abc import Iterable

import cv2
import numpy as np
import torch
from numpy.typing import NDArray
from torch import Tensor

from mcidesk.ink.canonical import canonical
from mcidesk.paper.trace import trace
from mcidesk.scoring.encoding import Encoder
from trainer.screening.evidence import Features
from trainer.screening.geometry import Geometry, as_shares
from trainer.screening.prompts import attend, learn_prompt
from trainer.synthetic.person import draw_person

Array = NDArray[np.float32]

_MOST_IMPAIRMENT = 0.5
_BLOT = cv2.getStructuringElement(cv2.MORPH_ELLIPSE, (5, 5))


def learn_prompts(encoder: Encoder, tasks: tuple[str, ...], people: int) -> Tensor:
    """From generated drawings alone."""
    levels = enumerate(np.linspace(0, _MOST_IMPAIRMENT, people))
    drawings = [draw_person(seed, level) for seed, level in levels]
    images = np.array([[canonical(d[task].ink).image for d in drawings] for task in tasks])
    return torch.stack(
        [learn_prompt(torch.tensor(own), torch.tensor(encoder.tokens(own))) for own in images]
    )


def describe(
    people: Iterable[tuple[Array, Array]], encoder: Encoder | None, prompts: Tensor | None
) -> Features:
    """Takes each person's images and readings in turn, so that memory does not grow with them."""
    geometry = Geometry()
    rows = []
    for images, readings in people:
        ink = geometry.oriented(torch.tensor(images))
        pooled = blotted = torch.zeros(len(images), 1)
        if encoder and prompts is not None:
            pooled, blotted = (
                attend(torch.tensor(encoder.tokens(given)), prompts)[1]
                for given in (images, np.stack([_blotted(image) for image in images]))
            )
        maps = as_shares(ink), geometry.distances(ink)
        rows.append((*maps, torch.tensor(readings), pooled, blotted - pooled))
    return Features(*(torch.stack(column) for column in zip(*rows, strict=True)))


def _blotted(image: Array) -> Array:
    """The canonical image that the drawing would give if its pen were 2 pixels broader."""
    broad = cv2.dilate(cv2.resize(image, None, fx=2, fy=2), _BLOT)
    return canonical(trace(broad > 0.5, 1.0)).image
