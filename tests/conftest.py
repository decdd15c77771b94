"""Fixtures for every test: a private home, no screen, and the real data where it is present."""

import os
from pathlib import Path

import pytest
from hypothesis import settings

from mcidesk.records.store import Store
from mcidesk.scoring import encoder
from mcidesk.workflow.door import Door

os.environ.setdefault("OMP_NUM_THREADS", "1")  # the tests run side by side
os.environ.setdefault("QT_QPA_PLATFORM", "offscreen")
settings.register_profile("seeded", derandomize=True, deadline=None, max_examples=30, database=None)
settings.load_profile("seeded")


@pytest.fixture(autouse=True)
def home(tmp_path, monkeypatch):
    """No test touches the real patient data."""
    folder = tmp_path / "home"
    monkeypatch.setenv("MCIDESK_HOME", str(folder))
    return folder


@pytest.fixture
def store():
    """Empty records in memory."""
    with Store.in_memory() as store:
        yield store


@pytest.fixture
def door(store):
    return Door(store)


@pytest.fixture(scope="session")
def real_data():
    """The folder of real drawings, which is not part of the project."""
    default = Path(__file__).parents[2] / "shared" / "data"
    folder = Path(os.environ.get("MCIDESK_TEST_DATA", default))
    if not folder.is_dir():
        pytest.skip("the real drawings are absent: set MCIDESK_TEST_DATA to their folder")
    return folder


@pytest.fixture(scope="session")
def real_encoder():
    """The real DINOv2 weights, downloaded once."""
    if not encoder.is_installed():
        try:
            encoder.download()
        except encoder.EncoderMissing:
            pytest.skip("the encoder cannot be downloaded")
    return encoder.weights_file()
