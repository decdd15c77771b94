import json
import os
import subprocess
import sys

import pytest

from mcidesk.errors import Refusal
from mcidesk.scoring import model
from mcidesk.scoring.bundle import Bundle
from mcidesk.scoring.devices import CPU, Device
from mcidesk.scoring.encoding import Encoder
from mcidesk.scoring.scorer import Scorer
from tests.support.bundles import SHIPPED, TASKS, inkiness_bundle, sample_drawings, sample_file


def test_a_gpu_that_gives_wrong_numbers_is_never_used(tmp_path, monkeypatch):
    bundle, wrong = inkiness_bundle(tmp_path / "a"), inkiness_bundle(tmp_path / "b", gain=2)

    class Faulty(Device):
        def open(self, graph):
            return CPU.open(wrong.graph)

    monkeypatch.setattr(model, "gpus", lambda: (Faulty("GPU (faulty)", ""),))
    assert model.load_model(bundle, "auto").device_name == "CPU"
    with pytest.raises(Refusal, match=r"no GPU.*wrong answer"):
        model.load_model(bundle, "gpu")


@pytest.mark.filterwarnings("ignore:Specified provider")
def test_a_gpu_that_is_only_listed_is_not_claimed(tmp_path, monkeypatch):
    monkeypatch.setattr(model, "gpus", lambda: (Device("GPU (listed)", "QNNExecutionProvider"),))
    assert model.load_model(inkiness_bundle(tmp_path), "auto").device_name == "CPU"
    with pytest.raises(Refusal, match=r"GPU \(listed\)"):
        model.load_model(inkiness_bundle(tmp_path), "gpu")


def test_a_processor_that_saturates_8_bit_sums_gets_fp32(real_encoder, monkeypatch):
    class Saturating(Encoder):
        def tokens(self, images):
            tokens = super().tokens(images)
            return tokens.clip(-2, 2) if self._use.int8 else tokens

    monkeypatch.setattr(model, "Encoder", Saturating)
    assert model.load_model(Bundle.open(SHIPPED.with_name("prompt-tuning")), "cpu").device_name == "CPU"


@pytest.mark.parametrize("name", ["screening", "prompt-tuning"])
def test_the_gpu_path_on_a_software_adapter(real_encoder, name):
    driver = os.environ.get("MCIDESK_TEST_VULKAN_DRIVER")
    if not driver:
        pytest.skip("MCIDESK_TEST_VULKAN_DRIVER does not name a software Vulkan driver")
    env = os.environ | {"VK_DRIVER_FILES": driver, "ORT_WEBGPU_EP_ALLOW_SOFTWARE_ADAPTER": "1"}
    files = [f"--{task}={sample_file(task, 'impaired')}" for task in (*TASKS, "rocf")]
    command = [sys.executable, "-m", "mcidesk", "screen", *files, "--json", "--device=gpu"]
    result = json.loads(subprocess.check_output([*command, "--model", name], env=env))
    on_cpu = Scorer("cpu", [SHIPPED.with_name(name)]).assess(sample_drawings("impaired")).screening
    assert result["device"].startswith("GPU (WebGPU")
    assert result["rocf"]["device"].startswith("GPU (WebGPU")
    assert result["probability"] == pytest.approx(on_cpu.probability, abs=0.02)
