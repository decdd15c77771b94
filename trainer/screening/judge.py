"""From evidence and faults to log-odds. Any leading axes count people.

A few mildly impaired people cannot teach the weight of a gross fault, so the weights are clinical
priors, and the band is held to what was read.
"""

from collections.abc import Sequence
from typing import NamedTuple

import numpy as np
import torch
from torch import Tensor, nn
from torch.nn import functional

from mcidesk.scoring.manifest import Bands
from trainer.screening.calibration import Calibration

FAULT_LOG_ODDS = (0.2, 1.0, 2.5)
"""What the worst fault of a drawing adds if it is slight, clear or gross."""
_FURTHER_SHARE = 0.25
"""One drawing's faults are much the same news, so each further one adds only this share."""
_MOST_LOG_ODDS = 4.0
_MOST_SPREADS = 2.0
"""However unusual a drawing is, it counts as at most this many standard deviations."""
_MARGIN = 0.05
_SHARPNESS = 6.0
_Z_90 = 1.645


class Judgement(NamedTuple):
    log_odds: Tensor
    margin: Tensor
    """Half the 90% interval."""
    contributions: Tensor
    """By task. With the intercept they sum to the log-odds."""
    of_faults: Tensor
    """By task, the part of its contribution that its faults made."""
    slopes: Tensor
    """How the log-odds change with each piece of evidence."""


def bounded(evidence: Tensor, standard: tuple[Tensor, Tensor]) -> Tensor:
    """`standard` is the mean and the spread of the training people's evidence."""
    return _MOST_SPREADS * torch.tanh((evidence - standard[0]) / standard[1] / _MOST_SPREADS)


def burden(counts: Tensor) -> Tensor:
    """The log-odds of a drawing's faults, from their count at each weight."""
    each = counts.new_tensor(FAULT_LOG_ODDS)
    worst = (counts.clamp(max=1) * each).amax(dim=-1)
    return (worst + _FURTHER_SHARE * ((counts * each).sum(dim=-1) - worst)).clamp(
        max=_MOST_LOG_ODDS
    )


class Judge(nn.Module):
    def __init__(
        self,
        standard: tuple[Tensor, Tensor],
        usual_burden: Tensor,
        calibrations: Sequence[Calibration],
        bands: Sequence[Bands],
    ) -> None:
        super().__init__()
        self.centre, self.spread = nn.Buffer(standard[0]), nn.Buffer(standard[1])
        self.usual_burden = nn.Buffer(usual_burden)
        self.combinations = _table([c.present for c in calibrations])
        self.coefficients = _table([c.weights for c in calibrations])
        self.covariances = _table([c.covariance for c in calibrations])
        self.cut_offs = nn.Buffer(_table([(b.low_under, b.elevated_from) for b in bands]).logit())

    def forward(self, evidence: Tensor, counts: Tensor, present: Tensor) -> Judgement:
        chosen = (1 - (self.combinations - present).abs().sum(dim=1)).relu()
        coefficients = chosen @ self.coefficients
        covariance = (chosen[:, None, None] * self.covariances).sum(dim=0)
        standing = bounded(evidence, (self.centre, self.spread))
        weights = coefficients[1:].reshape(self.centre.shape)
        counts = counts * present[:, None]
        faults = burden(counts)
        contributions = (weights * standing).sum(dim=-1) + faults - present * self.usual_burden
        free = coefficients[0] + contributions.sum(dim=-1)

        low_under, elevated_from = (chosen @ self.cut_offs).unbind()
        gross = counts[..., 2].amax(dim=-1).clamp(max=1)
        faulted = counts[..., 1:].amax(dim=(-2, -1)).clamp(max=1)
        # With a clear fault the band is not low, with a gross one it is elevated, and with
        # neither it is not elevated. The limit is approached smoothly, which keeps people's order.
        side = 2 * faulted - 1
        limit = elevated_from + (faulted - gross) * (low_under - elevated_from) + side * _MARGIN
        room = _SHARPNESS * side * (free - limit)
        log_odds = limit + side * functional.softplus(room) / _SHARPNESS
        cause = faulted[..., None] * faults**2 + (1 - faulted[..., None]) * contributions.relu()
        cause = cause + 1e-6 * present
        moved = (log_odds - free)[..., None] * cause / cause.sum(dim=-1, keepdim=True)

        design = torch.cat([torch.ones_like(free)[..., None], standing.flatten(-2)], dim=-1)
        flattening = 1 - (standing / _MOST_SPREADS) ** 2
        return Judgement(
            log_odds=log_odds,
            margin=_Z_90 * ((design @ covariance) * design).sum(dim=-1).sqrt(),
            contributions=contributions + moved,
            of_faults=faults + faulted[..., None] * moved,
            slopes=weights * flattening / self.spread,
        )


def _table(rows: Sequence[object]) -> nn.Buffer:
    return nn.Buffer(torch.tensor(np.array(rows), dtype=torch.float32))
