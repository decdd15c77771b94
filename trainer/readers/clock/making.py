"""Training the clock reader, and its bundle."""

from datetime import date

import torch
from numpy.random import Generator
from torch import Tensor

from mcidesk.scoring.manifest import Manifest
from mcidesk.scoring.results import ModelCard
from trainer.graph import to_onnx
from trainer.loop import Schedule
from trainer.method import Export
from trainer.readers.clock.composing import compose_clock
from trainer.readers.clock.lessons import FRAME, Lesson, lesson_of, loss_on
from trainer.readers.clock.network import OUTPUTS, ClockNetwork, Exported
from trainer.readers.handwriting import read_handwriting
from trainer.readers.job import Job

_SCHEDULE = Schedule(
    epochs=140,
    batch_size=12,
    learning_rate=3e-3,
    weight_decay=0.05,
    warmup_epochs=2,
    decay="cosine",
)
_STEPS = 120


def make(job: Job) -> Export:
    handwriting = read_handwriting(job.handwriting)
    network = ClockNetwork()

    def loss(rng: Generator) -> Tensor:
        clocks = (compose_clock(rng, handwriting) for _ in range(_SCHEDULE.batch_size))
        columns = zip(*(lesson_of(clock, rng) for clock in clocks), strict=True)
        batch = Lesson(*(torch.stack(column).to(job.fold.compute.device) for column in columns))
        outputs = network(batch.image.contiguous(memory_format=torch.channels_last))
        with torch.autocast(job.fold.compute.device, enabled=False):
            return loss_on(outputs, batch)

    job.learn(network, _SCHEDULE, _STEPS, loss)
    clocks = _SCHEDULE.epochs * _STEPS * _SCHEDULE.batch_size
    card = ModelCard(
        name="Clock reader",
        version=date.today().isoformat(),
        recipe="reader clock",
        population=f"{clocks:,} generated clocks, composed from digits by "
        f"{len(handwriting.arabic)} writers (Alpaydin and Alimoglu, CC BY 4.0) and Thai digits by "
        f"{len(handwriting.thai)} (kittinan/thai-handwriting-number, MIT). No real clock.",
        people=len(handwriting.arabic) + len(handwriting.thai),
        evaluation="Its agreement with a reading of real clocks is in the manual, under Readers.",
        limits=("It reads Arabic, Roman and Thai numerals only.",),
    )
    graph = to_onnx(Exported(network), {"images": torch.zeros(1, *FRAME.size_px)}, OUTPUTS)
    return Export(Manifest(kind="reader", tasks=("clock",), frame=FRAME, card=card), graph)
