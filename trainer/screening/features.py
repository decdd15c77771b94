"""Everything that is computed once from the drawings, before any label is seen."""

from collections.abc import Iterable
from dataclasses import dataclass

import cv2
import numpy as np
import torch
from numpy.typing import NDArray
from torch import Tensor

from mcidesk.ink.canonical import canonical
from mcidesk.paper.trace import trace
from mcidesk.scoring.encoder import Encoder
from trainer.screening.evidence import Features
from trainer.screening.geometry import Geometry, as_shares
from trainer.screening.misfiling import draw_something_else
from trainer.screening.prompts import attend, learn_prompt
from trainer.synthetic.person import draw_person

_RECOGNISABLE = (0.0, 0.5)
_RUINED = (0.8, 1.0)
"""Ranges of the generator's impairment."""
_BLOT = cv2.getStructuringElement(cv2.MORPH_ELLIPSE, (5, 5))


@dataclass(frozen=True, eq=False)
class Pretrained:
    """What is learnt from generated drawings alone."""

    prompts: Tensor
    recognisable: Tensor
    """Class tokens (people, tasks, width); the next two are (drawings, width)."""
    something_else: Tensor
    ruined: Tensor


def pretrain(encoder: Encoder, tasks: tuple[str, ...], people: int) -> Pretrained:
    def drawn(first_seed: int, impairments: tuple[float, float]) -> tuple[Tensor, Tensor]:
        levels = enumerate(np.linspace(*impairments, people), first_seed)
        drawings = [draw_person(seed, level) for seed, level in levels]
        images = np.array([[canonical(d[task].ink).image for task in tasks] for d in drawings])
        return torch.tensor(images), torch.tensor(np.array([encoder.tokens(i) for i in images]))

    images, tokens = drawn(0, _RECOGNISABLE)
    rng = np.random.default_rng(0)
    others = np.array([canonical(draw_something_else(rng)).image for _ in range(people)])
    return Pretrained(
        prompts=torch.stack([learn_prompt(images[:, t], tokens[:, t]) for t in range(len(tasks))]),
        recognisable=tokens[:, :, 0].clone(),
        something_else=torch.tensor(encoder.tokens(others)[:, 0]),
        ruined=drawn(people, _RUINED)[1][:, :, 0].flatten(0, 1).clone(),
    )


def describe(people: Iterable[NDArray[np.float32]], encoder: Encoder, prompts: Tensor) -> Features:
    """Takes each person's canonical images in turn, so that memory does not grow with them."""
    geometry = Geometry()
    rows = []
    for images in people:
        ink = geometry.oriented(torch.tensor(images))
        tokens = torch.tensor(encoder.tokens(images))
        pooled = attend(tokens, prompts)[1]
        blotted = torch.tensor(encoder.tokens(np.stack([_blotted(image) for image in images])))
        shift = attend(blotted, prompts)[1] - pooled
        rows.append((as_shares(ink), geometry.distances(ink), pooled, shift, tokens[:, 0].clone()))
    return Features(*(torch.stack(column) for column in zip(*rows, strict=True)))


def _blotted(image: NDArray[np.float32]) -> NDArray[np.float32]:
    """The canonical image that the drawing would give if its pen were 2 pixels broader."""
    broad = cv2.dilate(cv2.resize(image, None, fx=2, fy=2), _BLOT)
    return canonical(trace(broad > 0.5, 1.0)).image
