"""What the making of any reader is given."""

from collections.abc import Callable
from dataclasses import dataclass
from pathlib import Path

import numpy as np
import torch
from torch import Tensor, nn

from trainer.loop import Schedule, train
from trainer.method import Fold

_REHEARSED_STEPS = 2


@dataclass(frozen=True)
class Job:
    handwriting: Path
    """The folder that `python -m trainer fetch handwriting` fills."""
    fold: Fold
    rehearse: bool = False
    """Only try the steps out."""

    def learn(
        self,
        network: nn.Module,
        schedule: Schedule,
        steps: int,
        loss: Callable[[np.random.Generator], Tensor],
    ) -> None:
        """Resumable epochs of `steps` batches, each of which `loss` makes up afresh."""
        if self.rehearse:
            schedule = schedule.model_copy(update={"epochs": 1, "warmup_epochs": 0})
        train(
            network.to(memory_format=torch.channels_last),
            schedule,
            self.fold,
            batches=lambda _: range(_REHEARSED_STEPS if self.rehearse else steps),
            loss=lambda _, rng: loss(rng),
        )
