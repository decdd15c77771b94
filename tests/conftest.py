"""Fixtures for every test: a private home, no screen, and the real data where it is present."""

import os
import shutil
from pathlib import Path

import pytest
from hypothesis import settings

from mcidesk.records import keys
from mcidesk.records.store import Store
from mcidesk.scoring import encoder
from mcidesk.workflow.door import Door
from tests.support import release_1
from tests.support.stores import CHEAP_ARGON2, PASSPHRASE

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


@pytest.fixture
def released_home(home):
    """The test's home, holding what the first release left there."""
    shutil.copytree(release_1.FOLDER / "home", home)
    return home


@pytest.fixture
def released(released_home):
    """A door to the first release's records, brought up to date."""
    with Door.at() as door:
        door.people.unlock("Dr Example", release_1.SHOWN["passphrase"])
        yield door


@pytest.fixture
def clinic(home, monkeypatch):
    """A door to new records on disk, unlocked by their administrator, with two colleagues."""
    monkeypatch.setattr(keys, "ARGON2_COST", CHEAP_ARGON2)
    with Door.at(home) as door:
        door.people.create_records("Admin", PASSPHRASE)
        for role in ("clinician", "assistant"):
            door.people.add(role.title(), role, f"the {role}'s own")
        yield door


@pytest.fixture(scope="session")
def postgres():
    from tests.support import postgres

    if postgres.programs() is None:
        pytest.skip("PostgreSQL is not installed")
    with postgres.running(fsync="off") as server:
        yield server


@pytest.fixture
def tablets(postgres, tmp_path, monkeypatch):
    """A clinic that shares its records through a real server."""
    from tests.support.postgres import Tablets

    monkeypatch.setattr(keys, "ARGON2_COST", CHEAP_ARGON2)
    with Tablets(tmp_path / "tablets", postgres) as tablets:
        yield tablets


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


@pytest.hookimpl(wrapper=True)
def pytest_runtest_makereport(item, call):
    """With MCIDESK_TEST_NO_SKIPS, as in CI, a test that lacks something fails."""
    report = yield
    if (
        report.skipped
        and not hasattr(report, "wasxfail")
        and os.environ.get("MCIDESK_TEST_NO_SKIPS")
    ):
        _, _, reason = report.longrepr
        report.outcome, report.longrepr = "failed", f"Nothing may be skipped here. {reason}"
    return report
