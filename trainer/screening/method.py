"""The `screening` recipe. Every step has a closed form, so there are no epochs to choose."""

from dataclasses import dataclass
from itertools import compress
from typing import Any

import numpy as np
import pandas as pd
import torch
from pydantic import Field

from mcidesk.errors import Refusal
from mcidesk.frozen import Frozen
from mcidesk.ink.canonical import CANONICAL
from mcidesk.scoring.encoder import PATCH_PX
from mcidesk.scoring.encoding import Encoder
from mcidesk.scoring.evidence import Shown, reading_row
from mcidesk.scoring.manifest import Bands, EncoderUse, Manifest
from mcidesk.scoring.model import Array, Model
from mcidesk.scoring.results import ModelCard
from mcidesk.scoring.screening import band_of
from mcidesk.tasks.artwork import shipped
from mcidesk.tasks.catalog import TASKS
from mcidesk.tasks.reading import Reading
from mcidesk.tasks.spec import Drawing
from trainer.bands import choose_bands
from trainer.data.dataset import Case, Dataset, Indices
from trainer.data.labels import some_of
from trainer.data.layouts import shipped_readers
from trainer.encoder import install_encoder
from trainer.graph import to_onnx
from trainer.method import Columns, Export, Fold, Method
from trainer.progress import console
from trainer.screening.calibration import calibrate, combinations
from trainer.screening.evidence import Evidence, fit_evidence
from trainer.screening.features import describe, learn_prompts
from trainer.screening.figures import band_figures, by_combination
from trainer.screening.head import OUTPUTS, Head
from trainer.screening.judge import Judge, bounded, burden


class ScreeningOptions(Frozen):
    measures: dict[str, str] = Field(default_factory=lambda: {"clock": "numeral_offset_deg"})
    """By task, the reading's measure that stands in place of its distance from typical."""
    inner_folds: int = Field(default=10, ge=2)
    encoder: bool = False
    """Also weigh the frozen encoder's view, which needs several hundred people to be of use."""
    patches: int = Field(default=12, ge=4, le=18)
    """Along each side of the encoder's input."""
    ridge_penalty: float = Field(default=10.0, gt=0)
    encoder_share: float = Field(default=0.1, ge=0, le=1)
    """The encoder's share of each drawing's weight, before the data have their say."""
    generated_people: int = Field(default=80, ge=2)
    int8: bool = True


@dataclass(frozen=True, eq=False)
class Fitted:
    evidence: Evidence
    judge: Judge
    bands: list[Bands]
    prevalence: float


class Screening(Method[ScreeningOptions, Fitted]):
    Options = ScreeningOptions
    layouts = ("triplets",)
    limits = (
        "The weight of a fault is a clinical prior, not learnt: too few of its people made gross "
        "ones. No fault lowers the estimate.",
        "The band is held to the reading: never low with a clear fault, elevated with a gross one "
        "or a test left blank or not grasped, and never elevated for being merely unusual.",
        "Little schooling brings faults in well people, and so raises the estimate.",
    )

    @property
    def use(self) -> EncoderUse | None:
        side_px = self.options.patches * PATCH_PX
        return EncoderUse(size_px=(side_px, side_px)) if self.options.encoder else None

    def select(self, data: Dataset) -> Dataset:
        """Those whom the app would not decline."""
        self.readings: dict[str, list[Reading]] = {}
        declined = []
        for case in data.cases:
            try:
                self.readings[case.id] = [
                    shipped_readers().read_alone(TASKS[task].kind, Drawing(ink))
                    for task, ink in zip(data.tasks, case.inks, strict=True)
                ]
            except Refusal as refusal:
                declined.append(f"{case.id}: {refusal}")
        if declined:
            console.print(
                f"Cases that are declined, left out: {len(declined)} ({some_of(declined)})."
            )
        return data.subset(i for i, case in enumerate(data.cases) if case.id in self.readings)

    def prepare(self) -> None:
        encoder = self.prompts = None
        if self.use:
            install_encoder()
            encoder = Encoder(self.use)
            self.prompts = learn_prompts(encoder, self.data.tasks, self.options.generated_people)
        self.features = describe(map(self._inputs, self.data.cases), encoder, self.prompts)

    def fit(self, fold: Fold) -> Fitted:
        tasks, options = self.data.tasks, self.options
        moca = torch.tensor(self.data.scores, dtype=torch.float32)
        pictured = torch.tensor([float(task not in options.measures) for task in tasks])
        impaired = self.target.values[fold.train]

        def learnt_from(people: Indices) -> Evidence:
            return fit_evidence(self.features, moca, people, pictured, options.ridge_penalty)

        # The calibration and the bands see only evidence from models that did not see the person.
        unseen = torch.zeros(len(self.data), len(tasks), 2)
        folds = min(options.inner_folds, int(impaired.sum()), int((1 - impaired).sum()))
        for inner, held in self.divide(fold.train, max(2, folds), fold.seed):
            unseen[held] = learnt_from(inner).of(self.features, held)
        unseen = unseen[fold.train]
        standard = unseen.mean(dim=0), unseen.std(dim=0) + 1e-6
        evidence = bounded(unseen, standard).double().numpy()
        burdens = burden(self.features.readings[fold.train, :, :-1])
        usual = burdens.mean(dim=0)
        calibrations, bands = [], []
        for present in combinations(len(tasks)):
            offset = (burdens - usual).double().numpy() @ present
            share = options.encoder_share * options.encoder
            calibrations.append(calibrate(evidence, offset, impaired, present, share))
            chances = calibrations[-1].probability(evidence, offset)
            bands.append(choose_bands(tuple(compress(tasks, present)), impaired, chances))
        judge = Judge(standard, usual, calibrations, bands)
        return Fitted(learnt_from(fold.train), judge, bands, float(impaired.mean()))

    def predict(self, fitted: Fitted, indices: Indices) -> Columns:
        evidence = fitted.evidence.of(self.features, indices)
        counts = self.features.readings[indices, :, :-1]
        columns: dict[str, Any] = {}
        for present, bands in zip(fitted.judge.combinations, fitted.bands, strict=True):
            name = "+".join(bands.tasks)
            chances = fitted.judge(evidence, counts, present).log_odds.sigmoid().double().numpy()
            columns.setdefault("prediction", chances)
            columns[f"probability:{name}"] = chances
            columns[f"band:{name}"] = [band_of(chance, bands) for chance in chances]
        return columns

    def metrics(self, held_out: pd.DataFrame) -> dict[str, Any]:
        return {"combinations": by_combination(held_out)}

    def app_answer(self, model: Model, manifest: Manifest, case: Case) -> float:
        images, readings = self._inputs(case)
        return float(model.run(images, readings=readings)["probability"][0])

    def export(self, fitted: Fitted, held_out: pd.DataFrame, card: ModelCard) -> Export:
        images, readings = self._inputs(self.data.cases[0])
        example = {"images": images, "readings": readings, "present": np.ones(len(images), "f4")}
        if use := self.use:
            example["tokens"] = Encoder(use).tokens(images)
        figures = band_figures(held_out, "+".join(self.data.tasks))
        manifest = Manifest(
            kind="screening",
            tasks=self.data.tasks,
            layouts={"trail": shipped("trail").layout},
            encoder=use and use.model_copy(update={"int8": self.options.int8}),
            measures=self.options.measures,
            bands=tuple(fitted.bands),
            prevalence=fitted.prevalence,
            overlays=("signed", "attention") if use else ("signed",),
            card=card.model_copy(update={"figures": (*card.figures, *figures)}),
        )
        head = Head(fitted.evidence, fitted.judge, self.prompts)
        inputs = {name: torch.tensor(value) for name, value in example.items()}
        return Export(manifest, to_onnx(head, inputs, OUTPUTS if use else OUTPUTS[:-1]))

    def _inputs(self, case: Case) -> tuple[Array, Array]:
        """Its upright images, and its rows of `readings`."""
        read = list(zip(self.data.tasks, case.inks, self.readings[case.id], strict=True))
        shown = [Shown.of(ink, reading, CANONICAL, upright=True) for _, ink, reading in read]
        rows = [reading_row(reading, self.options.measures.get(task)) for task, _, reading in read]
        return np.stack([one.image.image for one in shown]), np.stack(rows)
