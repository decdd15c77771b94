"""The recipe `prompt-tuning`."""

from typing import Any

import numpy as np
import pandas as pd
import torch
from numpy.typing import NDArray
from torch import Tensor, nn

from mcidesk.ink.canonical import CANONICAL
from mcidesk.scoring import encoder, encoding
from mcidesk.scoring.manifest import EncoderUse, Manifest
from mcidesk.scoring.model import Model
from mcidesk.scoring.results import Figure, ModelCard
from mcidesk.tasks.artwork import shipped
from trainer.bands import choose_bands
from trainer.data.dataset import Case, Indices
from trainer.encoder import install_encoder
from trainer.evaluation.figures import TITLES, figures
from trainer.evaluation.summary import interval, resampled_figures
from trainer.graph import to_onnx
from trainer.loop import train
from trainer.method import Columns, Export, Fold, Method
from trainer.prompt_tuning.calibration import Scaling, scaled_without_them
from trainer.prompt_tuning.features import cache_tokens
from trainer.prompt_tuning.loss import bin_weights, moca_focal_loss
from trainer.prompt_tuning.network import HEALTHY, IMPAIRED, OUTPUTS, TASKS, BundleGraph, Head
from trainer.prompt_tuning.options import Options
from trainer.prompt_tuning.pictures import GreyEncoder, ImageEncoder, augmented_greys
from trainer.prompt_tuning.sampling import Sampler, Step

_PEOPLE_AT_ONCE = 8


class Network(nn.Module):
    """The head, and the encoder unless its tokens are cached."""

    def __init__(self, head: Head, greys: GreyEncoder | None) -> None:
        super().__init__()
        self.head, self.greys = head, greys

    def forward(self, given: Tensor) -> tuple[Tensor, Tensor, Tensor]:
        if self.greys is not None:
            given = self.greys(given.flatten(0, 1)).unflatten(0, (-1, TASKS))
        with torch.autocast(given.device.type, enabled=False):  # too small to gain by it
            return self.head(given.float())


class PromptTuning(Method[Options, Network]):
    Options = Options
    layouts = ("triplets",)
    paper_protocol = "It keeps the epoch with the best F1 on the very fold that it then reports."
    limits = (
        "It needs all three drawings.",
        "It does not read the drawings, so a wrong time or wrong numerals can come out low.",
        "Attention shows where the model looked, not what is wrong with a drawing.",
    )

    @property
    def use(self) -> EncoderUse:
        size, invert = self.options.size_px, "invert" in self.options.strategies
        return EncoderUse(size_px=(size, size), invert=invert)

    @property
    def cached(self) -> bool:
        return not (self.options.exact or self.options.lora_rank)

    def prepare(self) -> None:
        install_encoder()
        if self.cached:
            views, policy = self.options.views, self.options.policy
            self._cache = cache_tokens(self.data, self.use, views, policy, self.setup)
        else:
            self._images = self.data.images()

    def fit(self, fold: Fold) -> Network:
        options, network, stored = self.options, self._network(), self._stored()
        training_moca = self.data.scores[fold.train]

        def loss(step: Step, rng: np.random.Generator) -> Tensor:
            given = self._to_device(self._augmented(stored, step.sources, rng))
            if step.own_share < 1:
                others = given.index_select(0, torch.from_numpy(step.partners).to(given.device))
                given.mul_(step.own_share).add_(others, alpha=1 - step.own_share)
            p_healthy = network(given)[0].softmax(dim=1)[:, HEALTHY]
            weights: NDArray[np.floating] = np.ones(len(given))
            if "bin_weights" in options.strategies:
                weights = bin_weights(step.moca, training_moca, options.loss.bin_gamma)
            labels = self._to_device(np.array([step.healthy, step.moca, weights], np.float32))
            return moca_focal_loss(
                p_healthy,
                labels[0],
                labels[1],
                labels[2],
                options.loss,
                soft_target="soft_target" in options.strategies,
                modulator="modulator" in options.strategies,
            )

        def f1_on_reported_fold() -> float:
            assert fold.peek is not None
            rows = pd.DataFrame(dict(self._predict(network, stored, fold.peek)))
            return figures("binary", rows.assign(target=self.target.values[fold.peek]))["f1"]

        sampler = Sampler(options, self.data.scores, fold.train)
        judge = None if fold.peek is None else f1_on_reported_fold
        train(network, options.schedule, fold, batches=sampler.epoch, loss=loss, judge=judge)
        return network

    def predict(self, fitted: Network, indices: Indices) -> Columns:
        return self._predict(fitted, self._stored(), indices)

    def reference(self, fitted: Network, indices: Indices) -> NDArray[np.floating]:
        whole = Network(fitted.head, fitted.greys or GreyEncoder(self.use)).cpu()
        greys = self._plain_greys(self.data.images(indices=indices))
        return whole(torch.from_numpy(greys))[0].softmax(dim=1)[:, IMPAIRED].numpy()

    def metrics(self, held_out: pd.DataFrame) -> dict[str, Any]:
        weights = self._network().parameters()
        return {"trainable_parameters": sum(w.numel() for w in weights if w.requires_grad)}

    def export(self, fitted: Network, held_out: pd.DataFrame, card: ModelCard) -> Export:
        side, tasks = self.options.size_px // encoder.PATCH_PX, self.data.tasks
        if self.options.lora_rank:
            assert fitted.greys is not None
            own_encoder = ImageEncoder(fitted.greys, self.use, CANONICAL.size_px[0])
            inputs = {"images": torch.zeros(TASKS, *CANONICAL.size_px)}
        else:
            own_encoder, inputs = None, {"tokens": torch.zeros(TASKS, 1 + side**2, encoder.WIDTH)}
        scaling = Scaling.fitted(held_out)
        briers = resampled_figures("binary", scaled_without_them(held_out))["brier"]
        brier = Figure(name=TITLES["brier"], value=briers[0], interval=interval(briers))
        shown = tuple(brier if figure.name == brier.name else figure for figure in card.figures)
        manifest = Manifest(
            kind="screening",
            tasks=tasks,
            layouts={"trail": shipped("trail").layout},
            encoder=None if own_encoder else self.use,
            bands=(choose_bands(tasks, held_out["target"], scaling.applied(held_out)),),
            prevalence=float(self.target.values.mean()),
            overlays=("attention",),
            card=card.model_copy(update={"figures": shown}),
        )
        graph = BundleGraph(fitted.head, side, own_encoder, scaling)
        return Export(manifest, to_onnx(graph, inputs, OUTPUTS))

    def app_answer(self, model: Model, manifest: Manifest, case: Case) -> float:
        return model.run(case.images(manifest.frame))["uncalibrated"].item()

    def _network(self) -> Network:
        head = Head(self.options.query)  # first, so that it starts alike with and without a cache
        return Network(head, None if self.cached else GreyEncoder(self.use, self.options.lora_rank))

    def _stored(self) -> NDArray:
        """Cached tokens, or canonical images, by case."""
        return np.load(self._cache, mmap_mode="r") if self.cached else self._images

    def _augmented(self, stored: NDArray, sources: Indices, rng: np.random.Generator) -> NDArray:
        tasks = np.arange(TASKS)
        if self.cached:
            return stored[sources, rng.integers(1, stored.shape[1], sources.shape), tasks]
        policy = self.options.policy
        return np.stack([augmented_greys(i, self.use, policy, rng) for i in stored[sources, tasks]])

    def _plain_greys(self, images: NDArray[np.float32]) -> NDArray[np.float32]:
        return np.stack([encoding.brightness(person, self.use) for person in images])

    def _predict(self, network: Network, stored: NDArray, indices: Indices) -> Columns:
        risks, weights = [], []
        for start in range(0, len(indices), _PEOPLE_AT_ONCE):
            some = indices[start : start + _PEOPLE_AT_ONCE]
            given = stored[some, 0] if self.cached else self._plain_greys(stored[some])
            with self.setup.compute.autocast():
                logits, by_task, _ = network(self._to_device(given))
            risks.append(logits.softmax(dim=1)[:, IMPAIRED].cpu().numpy())
            weights.append(by_task.cpu().numpy())
        named = zip(self.data.tasks, np.concatenate(weights).T, strict=True)
        return {"prediction": np.concatenate(risks), **{f"weight_{t}": w for t, w in named}}

    def _to_device(self, array: NDArray) -> Tensor:
        return torch.from_numpy(array).to(self.setup.compute.device).float()
