"""The clock reader's network: a U-shaped stack of convolutions that sees the whole face."""

import torch
from torch import Tensor, nn
from torch.nn import functional

from mcidesk.tasks.clock.parts import OWNERS
from mcidesk.tasks.clock.sighting import DETAILS, PLACES, TURNS

OUTPUTS = ("places", "owners", "details", "turns")
_RARE = -4.0
"""Nearly every cell holds no numeral or hand, and learning starts from there."""


def _layer(inputs: int, outputs: int, stride: int = 1, size: int = 3) -> nn.Sequential:
    convolution = nn.Conv2d(inputs, outputs, size, stride, (size - stride + 1) // 2, bias=False)
    return nn.Sequential(convolution, nn.BatchNorm2d(outputs), nn.ReLU(inplace=True))


class _Residual(nn.Module):
    def __init__(self, width: int) -> None:
        super().__init__()
        self.body = nn.Sequential(_layer(width, width), _layer(width, width)[:2])

    def forward(self, x: Tensor) -> Tensor:
        return (x + self.body(x)).relu()


class ClockNetwork(nn.Module):
    """Gives `OUTPUTS` as logits. Layers are named by how many pixels a cell spans."""

    def __init__(self) -> None:
        super().__init__()
        self.down4 = nn.Sequential(_layer(1, 32, 4, 8), _layer(32, 32))
        self.down8 = nn.Sequential(_layer(32, 64, 2), _Residual(64))
        self.down16 = nn.Sequential(_layer(64, 128, 2), _Residual(128))
        self.down32 = nn.Sequential(_layer(128, 128, 2), _Residual(128))
        self.whole = nn.Sequential(nn.Linear(128, 128), nn.ReLU())
        self.turns = nn.Linear(128, TURNS)
        self.up16 = _layer(128, 96)
        self.widen8 = _layer(64, 96, size=1)
        self.up8 = _layer(96, 96)
        self.details = nn.Sequential(
            _layer(96, 96, size=1), nn.Conv2d(96, sum(DETAILS.values()), 1)
        )
        self.narrow8 = nn.Conv2d(96, 32, 1)
        self.up4 = _layer(32, 32)
        self.fine = nn.Conv2d(32, len(PLACES) + len(OWNERS), 1)
        nn.init.constant_(self.fine.bias[: len(PLACES)], _RARE)  # type: ignore[index]

    def forward(self, images: Tensor) -> tuple[Tensor, ...]:
        at4 = self.down4(images)
        at8 = self.down8(at4)
        at16 = self.down16(at8)
        at32 = self.down32(at16)
        whole = self.whole(at32.mean(dim=(2, 3)))
        at16 = self.up16(at16 + _doubled(at32 + whole[..., None, None]))
        at8 = self.up8(self.widen8(at8) + _doubled(at16))
        fine = self.fine(self.up4(at4 + _doubled(self.narrow8(at8))))
        places, owners = fine.split([len(PLACES), len(OWNERS)], dim=1)
        return places, owners, self.details(at8), self.turns(whole)


class Exported(nn.Module):
    """Takes one image, (1, size, size), as the app gives it."""

    def __init__(self, network: ClockNetwork) -> None:
        super().__init__()
        self.network = network.to(memory_format=torch.contiguous_format)

    def forward(self, images: Tensor) -> tuple[Tensor, ...]:
        places, owners, details, turns = (output[0] for output in self.network(images[None]))
        return places.sigmoid(), owners.softmax(dim=0), details, turns.softmax(dim=0)


def _doubled(maps: Tensor) -> Tensor:
    return functional.interpolate(maps, scale_factor=2)
