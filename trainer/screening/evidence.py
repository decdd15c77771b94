"""Two pieces of evidence from each drawing: how unusual it is, and the encoder's view."""

from dataclasses import dataclass

import torch
from torch import Tensor

from mcidesk.errors import Refusal
from trainer.data.dataset import Indices
from trainer.screening.geometry import chamfer_px
from trainer.target import HEALTHY_FROM_MOCA

_FEWEST_AVERAGED = 4
"""An average of fewer drawings could be recognised as someone's."""
_UNMEASURABLE = 45.0
"""A measure counts as this much at most, and so does one that could not be taken."""
_BLOT_PENALTY = 30.0
"""Keeps the regression off whatever the pen's width changes."""


@dataclass(frozen=True, eq=False)
class Features:
    """What is computed from each person's drawings alone; all are (people, tasks, ...)."""

    shares: Tensor
    distances: Tensor
    readings: Tensor
    pooled: Tensor
    """The encoder's tokens; without the encoder, zeros."""
    blot_shift: Tensor
    """How `pooled` changes when the same drawing is made with a much broader pen."""


@dataclass(frozen=True, eq=False)
class Evidence:
    pictured: Tensor
    """By task, 1 if it is judged by its picture, and 0 if by a measure of its reading."""
    typical_shares: Tensor
    typical_distances: Tensor
    ridge: Tensor
    """(tasks, width): from pooled tokens to MoCA points lost."""
    ridge_offset: Tensor

    def of(self, features: Features, people: Indices) -> Tensor:
        """(people, tasks, 2); higher is worse."""
        shares, distances = features.shares[people], features.distances[people]
        far = chamfer_px(shares, distances, self.typical_shares, self.typical_distances)
        lost = (features.pooled[people] * self.ridge).sum(dim=-1) - self.ridge_offset
        first = first_evidence(far, features.readings[people, :, -1], self.pictured)
        return torch.stack([first, lost], dim=-1)


def first_evidence(far_px: Tensor, measures: Tensor, pictured: Tensor) -> Tensor:
    """The logarithm of the distance from typical, or of the measure."""
    measures = torch.where(measures < 0, _UNMEASURABLE, measures).clamp(max=_UNMEASURABLE)
    return pictured * far_px.log() + (1 - pictured) * (1 + measures).log()


def fit_evidence(
    features: Features, moca: Tensor, people: Indices, pictured: Tensor, penalty: float
) -> Evidence:
    """The penalty is fixed, so the more people there are, the more the regression may learn."""
    healthy = people[(moca[people] >= HEALTHY_FROM_MOCA).numpy()]
    if len(healthy) < _FEWEST_AVERAGED:
        raise Refusal(f"too few people score {HEALTHY_FROM_MOCA} or more to learn what is typical")
    pooled = features.pooled[people].transpose(0, 1)
    centre, spread = pooled.mean(dim=1), pooled.std(dim=1) + 1e-6
    x = (pooled - centre[:, None]) / spread[:, None]
    width = x.shape[-1]
    lost = moca[people].mean() - moca[people]
    shifts = features.blot_shift[people].transpose(0, 1) / spread[:, None]
    restraint = penalty * width * torch.eye(width) + _BLOT_PENALTY * shifts.mT @ shifts
    ridge = torch.linalg.solve(x.mT @ x + restraint, x.mT @ lost) / spread
    return Evidence(
        pictured,
        features.shares[healthy].mean(dim=0),
        features.distances[healthy].mean(dim=0),
        ridge,
        (ridge * centre).sum(dim=-1),
    )
