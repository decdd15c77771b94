"""The finder's network: a small U-Net that sees the whole page before it labels any ink."""

from itertools import pairwise

import torch
from torch import Tensor, nn
from torch.nn import functional

from mcidesk.scoring.finder_view import CELLS, KINDS, Role

_WIDTHS = (32, 48, 64, 96)
_ANSWERS = (len(Role), len(KINDS) + 1, 2)
"""For each cell: its role, its drawing's kind, and the way to that drawing's middle."""
_FINER = 2
"""Each of the last layer's places answers for this many cells each way."""


def _layer(before: int, after: int, stride: int = 1, kernel: int = 3) -> nn.Sequential:
    convolution = nn.Conv2d(before, after, kernel, stride, (kernel - 1) // 2, bias=False)
    return nn.Sequential(convolution, nn.BatchNorm2d(after), nn.ReLU(inplace=True))


class Finder(nn.Module):
    def __init__(self) -> None:
        super().__init__()
        self.down = nn.ModuleList(
            nn.Sequential(_layer(before, after, *shape), _layer(after, after))
            for before, after, shape in zip(
                (1, *_WIDTHS), _WIDTHS, ((4, 6), (2, 3), (2, 3), (2, 3)), strict=False
            )
        )
        self.whole = nn.Linear(_WIDTHS[-1], _WIDTHS[-1])
        self.narrow = nn.ModuleList(
            nn.Conv2d(wide, narrow, 1) for narrow, wide in pairwise(_WIDTHS)
        )
        self.up = nn.ModuleList(_layer(width, width) for width in _WIDTHS)
        self.answer = nn.Conv2d(_WIDTHS[0], sum(_ANSWERS) * _FINER**2, 1)

    def forward(self, images: Tensor) -> Tensor:
        """(pages, answers, cells), before any softmax."""
        seen, levels = images[:, None].contiguous(memory_format=torch.channels_last), []
        for down in self.down:
            levels.append(seen := down(seen))
        seen = self.up[-1](seen + self.whole(seen.mean(dim=(2, 3)))[..., None, None])
        for level in reversed(range(len(self.narrow))):
            wider = functional.interpolate(self.narrow[level](seen), scale_factor=2.0)
            seen = self.up[level](levels[level] + wider)
        return functional.pixel_shuffle(self.answer(seen), _FINER).flatten(2)


def loss_on(answers: Tensor, batch: dict[str, Tensor]) -> Tensor:
    cells = batch["cells"][:, None].expand(-1, sum(_ANSWERS), -1)
    roles, kinds, to_middle = answers.gather(2, cells).float().mT.split(_ANSWERS, dim=-1)
    named = batch["kinds"].any(dim=-1)
    # A doubtful drawing has two right answers.
    right = kinds.log_softmax(-1)[named].masked_fill(~batch["kinds"][named], -1e4).logsumexp(-1)
    missed = (to_middle - batch["to_middle"])[named].abs()
    return functional.cross_entropy(roles.mT, batch["roles"]) - 0.4 * right.mean() + missed.mean()


class Exported(nn.Module):
    """The bundle's graph, for one page."""

    OUTPUTS = ("roles", "kinds", "to_middle")

    def __init__(self, finder: Finder) -> None:
        super().__init__()
        self.finder = finder

    def forward(self, images: Tensor) -> tuple[Tensor, ...]:
        return self.finder(images).reshape(-1, CELLS, CELLS).split(_ANSWERS)
