"""The scorer's network: a shortened ResNet, a little attention, and one query for each element."""

from typing import Any, Literal, NamedTuple

import numpy as np
import timm
import torch
from pydantic import Field
from torch import Tensor, nn
from torch.nn import functional

from mcidesk.frozen import Frozen
from mcidesk.scoring.rocf_outlines import LANDMARK_ELEMENTS, REFERENCE
from mcidesk.scoring.rocf_sheet import POINTS

STRIDE = 16
_HEADS = 8
_PEAK_CELLS = 1.5
"""A landmark is averaged near its best cell only: between two candidates there is nothing."""


class Architecture(Frozen):
    backbone: Literal["resnet18.a1_in1k", "resnet34.a1_in1k"] = "resnet34.a1_in1k"
    imagenet: bool = True
    """Start from timm's ImageNet weights (Apache-2.0), which are downloaded."""
    stages: int = Field(default=3, ge=1, le=3)
    """Of the ResNet's four. The last alone would overfill the bundle."""
    size_px: int = Field(default=256, ge=32, multiple_of=STRIDE)
    width: int = Field(default=256, ge=_HEADS, multiple_of=_HEADS)
    layers: int = Field(default=2, ge=1)


class Reading(NamedTuple):
    """Logits, but for queries and landmarks. Every tensor's first axis is the image."""

    elements: Tensor
    """(18, 4), over `POINTS`."""
    queries: Tensor
    """(18, width): what each element was judged from."""
    turns: Tensor
    """(4,), over the clockwise quarter turns that would stand the page up."""
    places: Tensor
    """(landmarks, cells)."""
    landmarks: Tensor
    """(landmarks, 2), from -1 to 1 across the image."""
    owners: Tensor | None
    """(19, size / 4, size / 4): whose ink lies there; 0 is no element's. Only for training."""

    @property
    def points(self) -> Tensor:
        """(18,), as expected."""
        beliefs = self.elements.float().softmax(-1)
        return torch.stack([beliefs[..., k] * points for k, points in enumerate(POINTS)]).sum(0)


class FigureNetwork(nn.Module):
    cells: Tensor
    membership: Tensor

    def __init__(self, shape: Architecture, *, fetch: bool = False) -> None:
        super().__init__()
        imagenet = fetch and shape.imagenet
        resnet: Any = timm.create_model(shape.backbone, pretrained=imagenet, in_chans=1)
        side, width = shape.size_px // STRIDE, shape.width
        self.stem = nn.Sequential(
            resnet.conv1, resnet.bn1, resnet.act1, resnet.maxpool, resnet.layer1
        )
        self.body = nn.Sequential(*(resnet.layer2, resnet.layer3)[: shape.stages - 1])
        step = 2 ** (3 - shape.stages)
        self.embed = nn.Conv2d(32 * 2**shape.stages, width, step, step)
        self.embed_norm = nn.LayerNorm(width)
        self.position = nn.Parameter(_waves(cell_centres(side), width))
        sizes = (width, _HEADS, 2 * width, 0.0)
        self.context = nn.ModuleList(
            nn.TransformerEncoderLayer(*sizes, batch_first=True, norm_first=True)
            for _ in range(shape.layers)
        )
        self.context_norm = nn.LayerNorm(width)
        self.queries = nn.Parameter(0.5 * torch.randn(len(REFERENCE), width))
        self.judges = nn.ModuleList(
            nn.TransformerDecoderLayer(*sizes, batch_first=True, norm_first=True)
            for _ in range(shape.layers)
        )
        self.judge_norm = nn.LayerNorm(width)
        self.points = nn.Parameter(0.02 * torch.randn(len(REFERENCE), width, len(POINTS)))
        self.turns = nn.Linear(width, 4)
        self.places = nn.Linear(width, len(LANDMARK_ELEMENTS))
        self.beyond = nn.Parameter(torch.zeros(len(LANDMARK_ELEMENTS), width, 2))
        self.owner_coarse = nn.Linear(width, 32 * 16)
        self.owner_fine = nn.Conv2d(64, 32, 1)
        self.owners = nn.Conv2d(32, len(REFERENCE) + 1, 3, padding=1)
        membership = torch.from_numpy(np.equal.outer(list(REFERENCE), LANDMARK_ELEMENTS)).float()
        self.register_buffer("membership", membership, persistent=False)
        self.register_buffer("cells", cell_centres(side), persistent=False)

    def forward(self, images: Tensor, *, owners: bool = False) -> Reading:
        """`images` is (batch, 1, size, size), 1 for ink."""
        fine = self.stem(3 * images)
        grid = self.embed(self.body(fine))
        tokens = self.embed_norm(grid.flatten(2).mT) + self.position
        for layer in self.context:
            tokens = layer(tokens)
        tokens = self.context_norm(tokens)
        places = self.places(tokens).mT.float()
        # Each element's query starts from what lies at its own corners.
        pooling = self.membership / self.membership.sum(1, keepdim=True) @ places.softmax(-1)
        judged = self.queries + pooling @ tokens
        for layer in self.judges:
            judged = layer(judged, tokens)
        judged = self.judge_norm(judged)
        # A missing element may belong outside the image, where no cell can point.
        beyond = torch.einsum("blw,lwx->blx", self.membership.T @ judged, self.beyond)
        return Reading(
            elements=torch.einsum("bew,ewp->bep", judged, self.points),
            queries=judged,
            turns=self.turns(tokens.mean(1)),
            places=places,
            landmarks=self._peaks(places) + 0.1 * beyond.float(),
            owners=self._owners(tokens, fine, grid.shape[-1]) if owners else None,
        )

    def _peaks(self, places: Tensor) -> Tensor:
        best = self.cells[places.argmax(-1)]
        apart = (self.cells - best[:, :, None]).square().sum(-1) * len(self.cells) / 4
        weights = (places - (apart / (2 * _PEAK_CELLS**2)).square()).softmax(-1)
        return (weights[..., None] * self.cells).sum(-2)

    def _owners(self, tokens: Tensor, fine: Tensor, side: int) -> Tensor:
        coarse = functional.pixel_shuffle(self.owner_coarse(tokens).mT.unflatten(2, (side, -1)), 4)
        return self.owners((self.owner_fine(fine) + coarse).relu())


def cell_centres(side: int, device: torch.device | None = None) -> Tensor:
    """(side², 2): x and y from -1 to 1, row by row."""
    steps = (torch.arange(side, device=device) + 0.5) * 2 / side - 1
    return torch.cartesian_prod(steps, steps).flip(1)


def _waves(cells: Tensor, width: int) -> Tensor:
    phases = (cells[:, :, None] * torch.logspace(0, 1.3, width // 4)).flatten(1)
    return 0.7 * torch.cat([phases.sin(), phases.cos()], dim=1)
