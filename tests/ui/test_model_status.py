"""Choosing a model that needs the encoder, with and without a network to fetch it from."""

import shutil
from queue import SimpleQueue

import pytest
from PySide6.QtWidgets import QProgressBar

from mcidesk.records.store import Store
from mcidesk.scoring import encoder
from mcidesk.scoring.manifest import EncoderUse
from tests.support.small_bundle import write_small_bundle
from tests.support.visits import add_visit


@pytest.fixture(scope="module")
def small_bundles(small_bundles, real_encoder, tmp_path_factory):
    """With a second choice, which always says 10%."""
    folder = shutil.copytree(small_bundles, tmp_path_factory.mktemp("two") / "bundles")
    write_small_bundle(folder / "prompt-tuning", 0.1, "large", EncoderUse(size_px=(28, 28)))
    return folder


@pytest.fixture
def network(small_bundles, real_encoder, tmp_path, monkeypatch):
    """A download gets a quarter of the way, and waits to be told whether it succeeds."""
    outcomes = SimpleQueue()

    def download(progress):
        progress(1, 4)
        if not outcomes.get():
            raise encoder.EncoderMissing("no network")
        encoder.install_from(real_encoder.parent)

    monkeypatch.setenv("MCIDESK_CACHE", str(tmp_path / "cache"))
    monkeypatch.setattr(encoder, "download", download)
    yield outcomes
    outcomes.put(False)


@pytest.fixture
def user(network, quick_models, open_window):
    user = open_window(Store.in_memory())
    user.press("Models")
    assert user.desk.assessor.state == "ready" and "needs an image encoder" in user.sees()
    return user


def choose_the_other(user):
    user.press("Use this model", "Use it")


def is_downloading(user):
    return [bar.value() for bar in user.visible(QProgressBar)] == [25]


def test_the_second_choice_fetches_its_encoder_and_then_scores(user, network):
    choose_the_other(user)
    user.wait(lambda: is_downloading(user))
    user.go("visit", add_visit(user.store, probability=None).id, "result")
    network.put(True)
    user.wait(lambda: "about 10%" in user.sees())


def test_going_back_during_the_download_scores_whatever_becomes_of_it(user, network):
    for _ in range(3):
        choose_the_other(user)
    user.wait(lambda: is_downloading(user))
    choose_the_other(user)
    network.put(False)
    user.wait(network.empty)
    user.go("visit", add_visit(user.store, probability=None).id, "result")
    assert "about 70%" in user.sees() and user.desk.assessor.state == "ready"


def test_a_visit_drawn_offline_is_scored_once_the_encoder_comes_from_a_folder(
    user, network, real_encoder
):
    visit = add_visit(user.store, probability=None)
    network.put(False)
    choose_the_other(user)
    user.wait(lambda: "could not be downloaded" in user.sees())
    assert encoder.REPOSITORY in user.sees()
    user.go("visit", visit.id, "sign")
    user.press("Sign the visit…")
    assert "it will have no result" in user.sees()
    user.press("Cancel", "Result")
    assert "Waiting for the models" in user.sees()
    user.press("Install from a folder…")
    user.choose_path(real_encoder.parent)
    user.wait(lambda: "about 10%" in user.sees())


@pytest.mark.parametrize("online", [True, False])
def test_a_clinics_own_model_gets_the_encoder_for_its_self_test(
    user, network, small_bundles, real_encoder, online
):
    network.put(online)
    user.press("Install a model…")
    user.choose_path(small_bundles / "prompt-tuning")
    assert "needs an image encoder" in user.sees()
    user.press("Install")
    if not online:
        assert "No network" in user.sees()
        user.press("Cancel")
        for folder in (real_encoder.parent, small_bundles / "prompt-tuning"):
            user.press("Install a model…")
            user.choose_path(folder)
    assert "installed here" in user.sees()
