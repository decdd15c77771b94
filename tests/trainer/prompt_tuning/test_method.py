from dataclasses import replace

import numpy as np
import pandas as pd
import pytest
import torch

from mcidesk.scoring.bundle import Bundle
from mcidesk.scoring.manifest import EncoderUse
from mcidesk.scoring.model import Model
from tests.support.training import easy_dataset
from tests.support.visits import CARD
from trainer.compute import Compute
from trainer.evaluation.figures import figures
from trainer.method import Fold, Setup
from trainer.papers.policies import Policy
from trainer.prompt_tuning import features
from trainer.prompt_tuning.method import PromptTuning
from trainer.prompt_tuning.pictures import augmented_greys
from trainer.recipe import load_recipe
from trainer.run import fit_fold

DATA = easy_dataset("triplets").subset(range(8))
EVERYBODY = np.arange(8)
pytestmark = pytest.mark.usefixtures("real_encoder")


def prepared(tmp_path, *settings):
    recipe = load_recipe("prompt-tuning", ["size_px=28", *settings], rehearse=True)
    method = PromptTuning(recipe.method_options(), DATA, Setup(tmp_path))
    method.prepare()
    return method


def test_a_stale_cache_is_never_used(tmp_path, monkeypatch):
    encoded = []
    monkeypatch.setattr(features, "_encode", lambda path, *_: encoded.append(path.touch()))
    first, *rest = DATA.cases
    usual = {
        "data": DATA,
        "use": EncoderUse(),
        "views": 2,
        "policy": Policy(),
        "setup": Setup(tmp_path),
    }
    changes = [
        {},
        {"data": replace(DATA, cases=(replace(first, inks=first.inks[::-1]), *rest))},
        {"use": EncoderUse(invert=False)},
        {"use": EncoderUse(size_px=(112, 112))},
        {"views": 3},
        {"policy": Policy(name="trivial")},
        {"setup": Setup(tmp_path, seed=1)},
        {"setup": Setup(tmp_path, Compute("cpu", torch.bfloat16))},
    ]
    for change in changes * 2:
        assert features.cache_tokens(**usual | change).parent == tmp_path
    assert len(encoded) == len(changes)
    monkeypatch.setattr(features, "code_digest", lambda: "newer")
    features.cache_tokens(**usual)
    assert len(encoded) == len(changes) + 1


def test_the_papers_protocol_keeps_the_epoch_with_the_best_f1_on_the_reported_fold(tmp_path):
    method, fold = prepared(tmp_path), Fold(EVERYBODY[:4], 0, peek=EVERYBODY[4:])
    network = fit_fold(method, fold)
    with torch.no_grad():
        rows = pd.DataFrame(method.predict(network, fold.peek)).assign(target=[0, 1, 0, 1])
        assert rows["prediction"].values == pytest.approx(
            method.reference(network, fold.peek), abs=0.01
        )
    assert figures("binary", rows)["f1"] == max(row["validation"] for row in fold.history)


def test_exact_encodes_fresh_pictures_at_every_step_and_caches_nothing(tmp_path, monkeypatch):
    method, seen = prepared(tmp_path, "exact=true", "schedule.epochs=2"), []
    network = method._network()
    network.greys.register_forward_pre_hook(lambda _, given: seen.extend(given[0].numpy()))
    monkeypatch.setattr(method, "_network", lambda: network)
    fit_fold(method, Fold(EVERYBODY, 0))
    assert len({picture.tobytes() for picture in seen}) == len(seen) == 2 * 8 * 3
    assert not list(tmp_path.iterdir())


def test_a_lora_bundle_carries_its_adapted_encoder(tmp_path):
    method = prepared(tmp_path, "lora_rank=4", "query=cls", "strategies=[]", "schedule.epochs=1")
    network = fit_fold(method, Fold(EVERYBODY, 0))
    assert all(w.any() for name, w in network.named_parameters() if "lora_B" in name)
    with torch.no_grad():
        expected = method.reference(network, EVERYBODY[:2])
    folds = {"repeat": 0, "fold": [0, 0, 1, 1], "person": list("abcd"), "target": [0, 1, 0, 1]}
    held_out = pd.DataFrame(folds | {"prediction": np.tile(expected, 2)})
    export = method.export(network, held_out, CARD)
    model = Model(Bundle(tmp_path, export.manifest, export.onnx))
    answers = [method.app_answer(model, export.manifest, case) for case in DATA.cases[:2]]
    assert export.manifest.encoder is None
    assert answers == pytest.approx(expected, abs=1e-4)


@pytest.mark.parametrize(("invert", "paper"), [(True, 0), (False, 1)])
def test_augmentation_moves_ink_a_little_and_fills_in_with_paper(invert, paper):
    images = np.zeros((3, 256, 256), np.float32)
    images[:, 120:136, 120:136] = 1
    rng, centres = np.random.default_rng(0), []
    for _ in range(10):
        for grey in augmented_greys(images, EncoderUse(invert=invert), Policy(), rng):
            centres.append(np.argwhere(abs(grey - paper) > 0.5).mean(axis=0) - 111.5)
    assert 4 < np.abs(centres).max() < 0.03 * 224 + 1
