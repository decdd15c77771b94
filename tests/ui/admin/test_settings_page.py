"""Settings take effect, and are kept."""

import io

import pytest
from PIL import Image

from mcidesk.records.models import Clinic
from mcidesk.scoring import devices
from tests.support.user import PASSPHRASE
from tests.support.visits import add_visit


@pytest.mark.qt_no_exception_capture
def test_the_letterhead_is_saved_with_a_logo_of_modest_size(user, tmp_path, fault_hook):
    Image.new("CMYK", (3000, 600), "teal").save(tmp_path / "logo.png", "JPEG")
    (tmp_path / "broken.png").write_text("not a picture")
    user.press("Settings", "Letter", "Choose…")
    user.choose_path(tmp_path / "broken.png")
    assert "broken.png: not a picture" in user.sees()
    user.press("OK", "Choose…")
    user.choose_path(tmp_path / "logo.png")
    user.fill({"Clinic's name": "Memory & Ageing"})
    user.press("Patients")
    clinic = user.store.settings.get(Clinic)
    assert (clinic.name, clinic.paper) == ("Memory & Ageing", "Letter")
    assert Image.open(io.BytesIO(clinic.logo_png)).size == (600, 120)


def test_asking_for_a_gpu_that_is_not_there_says_so(user, monkeypatch):
    monkeypatch.setattr(devices, "gpus", tuple)
    user.press("Settings", "Tests", "GPU")
    assert "The models cannot run" in user.sees()
    user.press("CPU", "The result")
    assert "The models cannot run" not in user.sees()
    user.go("visit", add_visit(user.store, probability=None).id)
    assert "ran on the CPU" in user.sees()


def test_the_passphrase_changes_and_the_recovery_key_does_not(newcomer):
    user, new = newcomer, "nine patient otters"
    key = user.set_up_records()
    user.press("Settings", "Security", "Change my passphrase…")
    user.fill({"Present passphrase": "guess", "New passphrase": new, "New passphrase again": new})
    user.press("Change it")
    assert "not the passphrase" in user.sees()
    user.fill({"Present passphrase": PASSPHRASE})
    user.press("Change it", "Lock")
    user.unlock(new)
    user.press("Show the recovery key…")
    user.fill({"Your passphrase": new})
    user.press("Show it")
    assert key in user.sees()
