"""A fitted screener as the graph that the app runs, with its explanations."""

import torch
from torch import Tensor, nn
from torch.nn import functional

from trainer.screening.evidence import Evidence, first_evidence
from trainer.screening.geometry import GRID, REGIONS, Geometry, as_shares, chamfer_px, total
from trainer.screening.judge import Judge
from trainer.screening.prompts import attend, side

OUTPUTS = ("probability", "interval", "weights", "contributions", "faults", "signed", "attention")
"""The last comes only with the encoder."""


class Head(nn.Module):
    def __init__(self, evidence: Evidence, judge: Judge, prompts: Tensor | None) -> None:
        super().__init__()
        self.geometry, self.judge = Geometry(), judge
        self.prompts = None if prompts is None else nn.Buffer(prompts)
        self.pictured = nn.Buffer(evidence.pictured)
        # Only the drawings that are judged by their pictures need the geometry.
        self.own = nn.Buffer(evidence.pictured.nonzero()[:, 0])
        self.among_tasks = nn.Buffer(torch.eye(len(evidence.pictured))[:, self.own])
        self.typical_shares = nn.Buffer(evidence.typical_shares[self.own])
        self.typical_distances = nn.Buffer(evidence.typical_distances[self.own])
        self.ridge = nn.Buffer(evidence.ridge)
        self.ridge_offset = nn.Buffer(evidence.ridge_offset)

    def forward(
        self, images: Tensor, readings: Tensor, present: Tensor, tokens: Tensor | None = None
    ) -> tuple[Tensor, ...]:
        tasks = len(images)
        ink = self.geometry.oriented(images[self.own])
        shares, distances = as_shares(ink), self.geometry.distances(ink)
        far = chamfer_px(shares, distances, self.typical_shares, self.typical_distances)
        lost, maps = torch.zeros(tasks), []
        if tokens is not None and self.prompts is not None:
            attention, pooled = attend(tokens, self.prompts)
            lost = (pooled * self.ridge).sum(dim=-1)
            by_patch = (tokens[:, 1:] @ self.ridge[..., None])[..., 0] - lost[:, None]
            patches = (tasks, side(attention.shape[1]), -1)
            maps = [(attention * by_patch).reshape(patches), attention.reshape(patches)]
        first = first_evidence(self.among_tasks @ (far - 1) + 1, readings[:, -1], self.pictured)
        evidence = torch.stack([first, lost - self.ridge_offset], dim=-1)

        # The drawings as they are, and then with one more clear fault in each in turn.
        further = torch.eye(tasks + 1)[:, 1:, None] * torch.tensor([0.0, 1.0, 0.0])
        judged = self.judge(evidence.expand(tasks + 1, -1, -1), readings[:, :-1] + further, present)
        log_odds, margin, contributions = (
            judged.log_odds[:1],
            judged.margin[0],
            judged.contributions[0],
        )
        emphasis = present * contributions.abs().exp()
        per_unit = judged.slopes[0][..., None, None]
        by_cell = self.among_tasks @ self._by_cell(ink, shares, distances, far).flatten(1)
        signed = per_unit[:, 0] * by_cell.reshape(tasks, GRID, GRID)
        if maps:
            signed = signed + per_unit[:, 1] * _onto_grid(maps[0])
        return (
            log_odds.sigmoid(),
            torch.cat([log_odds - margin, log_odds + margin]).sigmoid(),
            emphasis / emphasis.sum(),
            contributions,
            torch.stack([judged.of_faults[0], judged.log_odds[1:] - log_odds], dim=-1),
            signed,
            *maps[1:],
        )

    def _by_cell(self, ink: Tensor, shares: Tensor, distances: Tensor, far: Tensor) -> Tensor:
        """How much each cell's ink adds to the log distance, which erasing it would take away."""
        mean = total(shares * self.typical_distances)[:, None, None, None]
        stray = (shares * (self.typical_distances - mean)).sum(dim=1) / far[:, None, None]
        erased = total(
            self.typical_shares[:, None, None] * self.geometry.distances_after_erasing(ink)
        )
        gap = erased - total(self.typical_shares * distances)[:, None, None]
        needed = torch.log(1 + gap / far[:, None, None])
        cells = ink.sum(dim=1).reshape(-1, REGIONS, GRID // REGIONS, REGIONS, GRID // REGIONS)
        within = cells / (cells.sum(dim=(2, 4), keepdim=True) + 1e-3)
        return stray - (needed[:, :, None, :, None] * within).reshape(stray.shape)


def _onto_grid(maps: Tensor) -> Tensor:
    """Resampled so that each map's sum is kept."""
    finer = functional.interpolate(maps[None], size=(GRID, GRID), mode="bilinear")[0]
    return finer * (maps.shape[-1] / GRID) ** 2
