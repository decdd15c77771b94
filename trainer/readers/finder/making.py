"""Training the finder, and its bundle."""

from datetime import date

import numpy as np
import torch
from numpy.random import Generator
from torch import Tensor
from torch.utils.data import default_collate

from mcidesk.ink.canonical import Frame
from mcidesk.scoring.finder_view import SIZE_PX
from mcidesk.scoring.manifest import Manifest
from mcidesk.scoring.results import ModelCard
from trainer.graph import to_onnx
from trainer.loop import Schedule
from trainer.method import Export
from trainer.readers.finder.network import Exported, Finder, loss_on
from trainer.readers.finder.pages import Stock, compose, example
from trainer.readers.handwriting import read_handwriting
from trainer.readers.job import Job

_SCHEDULE = Schedule(
    epochs=41,
    batch_size=32,
    learning_rate=4e-3,
    weight_decay=0.05,
    warmup_epochs=1,
    decay="cosine",
)
_STEPS = 400
_DRAWINGS = 20_000
_REHEARSED_DRAWINGS = 40


def make(job: Job) -> Export:
    count = _REHEARSED_DRAWINGS if job.rehearse else _DRAWINGS
    handwriting = read_handwriting(job.handwriting)
    stock = Stock.made(np.random.default_rng(job.fold.seed), handwriting, count)
    network = Finder()

    def loss(rng: Generator) -> Tensor:
        pages = default_collate([example(compose(stock, rng)) for _ in range(_SCHEDULE.batch_size)])
        batch = {name: column.to(job.fold.compute.device) for name, column in pages.items()}
        return loss_on(network(batch["image"]), batch)

    job.learn(network, _SCHEDULE, _STEPS, loss)
    card = ModelCard(
        name="Finder",
        version=date.today().isoformat(),
        recipe="reader finder",
        population=f"{_SCHEDULE.epochs * _STEPS * _SCHEDULE.batch_size:,} generated pages, "
        "lettered with the same public handwriting as the clock reader's. No real drawing.",
        people=len(handwriting.arabic) + len(handwriting.thai),
        evaluation="Its figures on real drawings are in the manual, under Finding the drawing.",
        limits=("Writing or a slip inside the drawing's outline is taken as part of it.",),
    )
    frame = Frame(size_px=(SIZE_PX, SIZE_PX), keep_aspect=True)
    graph = to_onnx(Exported(network), {"images": torch.zeros(1, *frame.size_px)}, Exported.OUTPUTS)
    return Export(Manifest(kind="finder", tasks=("page",), frame=frame, card=card), graph)
