"""The recipe `rocf-score`: 18 judged elements, and the total that psychologists would give."""

import zlib
from pathlib import Path
from typing import Any

import numpy as np
import pandas as pd
import torch
from pydantic import Field
from safetensors import SafetensorError
from safetensors.torch import load_file, save

from mcidesk.errors import Refusal
from mcidesk.files import write_atomically
from mcidesk.frozen import Frozen
from mcidesk.ink.canonical import Frame
from mcidesk.ink.strokes import Floats
from mcidesk.scoring.manifest import Manifest
from mcidesk.scoring.model import Model
from mcidesk.scoring.results import Figure, ModelCard
from mcidesk.scoring.rocf import figure_image
from trainer.data.dataset import Case, Indices
from trainer.loop import Schedule
from trainer.method import Columns, Export, Fold, Method
from trainer.progress import progress_bar, tracked
from trainer.rocf.credit import Credit
from trainer.rocf.examples import frame_of, generate
from trainer.rocf.export import packed_graph, round_weights
from trainer.rocf.interval import Margin, cross_fitted
from trainer.rocf.learning import Generated, pretrain
from trainer.rocf.network import Architecture, FigureNetwork

_BATCH = 8
_INNER_FOLDS = 4


class ScoreOptions(Frozen):
    network: Architecture = Architecture()
    figures: int = Field(default=100_000, ge=1)
    """Generated to train the network."""
    pretraining: Schedule
    pretrained: Path | None = None
    """A file that keeps the network's weights between runs: read if it exists, else written."""


class RocfScoring(Method[ScoreOptions, Credit]):
    Options = ScoreOptions
    layouts = ("rocf",)
    tolerance = 0.1
    limits = (
        "Element scores were learnt from generated figures; only totals came from psychologists.",
        "Drawings that look alike got totals several points apart: confirm the score by eye.",
    )

    @property
    def frame(self) -> Frame:
        return frame_of(self.options.network.size_px)

    def prepare(self) -> None:
        """The network sees no real drawing in training, so every fold may share its readings."""
        images = np.array([self._image(case) for case in self.data.cases])
        key = zlib.crc32(f"{self.options} {self.setup.seed}".encode())
        weights = self.options.pretrained or self.setup.work / f"network-{key}.safetensors"
        if not weights.exists():
            write_atomically(weights, save(self._pretrained()), overwrite=True)
        self.network = FigureNetwork(self.options.network).eval()
        try:
            self.network.load_state_dict(load_file(weights))
        except (OSError, RuntimeError, SafetensorError) as error:
            raise Refusal(f"{weights}: not the weights of this recipe's network") from error
        round_weights(self.network)
        self.points, self.queries = self._read(images)

    def fit(self, fold: Fold) -> Credit:
        train = np.sort(fold.train)
        inner = self.divide(train, _INNER_FOLDS, fold.seed)
        folds = [(train.searchsorted(a), train.searchsorted(b)) for a, b in inner]
        return Credit.fit(self.points[train], self.queries[train], self.target.values[train], folds)

    def predict(self, fitted: Credit, indices: Indices) -> Columns:
        return {"prediction": fitted.total(self.points[indices], self.queries[indices])}

    def metrics(self, held_out: pd.DataFrame) -> dict[str, Any]:
        low, high = cross_fitted(held_out)
        return {
            "interval_coverage": float(held_out["target"].between(low, high).mean()),
            "interval_width": float((high - low).mean()),
        }

    def export(self, fitted: Credit, held_out: pd.DataFrame, card: ModelCard) -> Export:
        margin = Margin.fit(held_out["prediction"].to_numpy(), held_out["target"].to_numpy())
        coverage = self.metrics(held_out)["interval_coverage"]
        figures = (*card.figures, Figure(name="Coverage of the 90% interval", value=coverage))
        manifest = Manifest(
            kind="rocf",
            tasks=self.data.tasks,
            frame=self.frame,
            card=card.model_copy(update={"figures": figures}),
        )
        size_px = self.options.network.size_px
        return Export(manifest, packed_graph(self.network, size_px, fitted, margin))

    def app_answer(self, model: Model, manifest: Manifest, case: Case) -> float:
        return model.run(figure_image(case.inks[0], manifest.frame).image[None])["total"].item()

    def _image(self, case: Case) -> Floats:
        try:
            return figure_image(case.inks[0], self.frame).image
        except Refusal as refusal:
            raise Refusal(f"{case.id}: {refusal}") from refusal

    def _read(self, images: Floats) -> tuple[Floats, Floats]:
        """By image and element: the expected points and the query."""
        with torch.no_grad():
            batches = torch.tensor(images)[:, None].split(_BATCH)
            readings = [self.network(batch) for batch in tracked(batches, "Judging", len(batches))]
        points = torch.cat([reading.points for reading in readings])
        return points.numpy(), torch.cat([reading.queries for reading in readings]).numpy()

    def _generated(self, count: int, seed: int) -> np.ndarray:
        path = self.setup.work / f"figures-{seed}.npy"
        generate(path, count, self.options.network.size_px, seed)
        return np.load(path, mmap_mode="r")

    def _pretrained(self) -> dict[str, torch.Tensor]:
        options, setup = self.options, self.setup
        torch.manual_seed(setup.seed)
        network = FigureNetwork(options.network, fetch=True)
        figures = Generated.of(self._generated(options.figures, setup.seed), setup.compute.device)
        with progress_bar("Learning from generated figures", 1) as reach:
            fold = Fold(np.arange(0), setup.seed, setup.compute, advance=reach)
            pretrain(network, figures, options.pretraining, fold)
        return {name: value.cpu().contiguous() for name, value in network.state_dict().items()}
