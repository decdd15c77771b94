import json
import os
import subprocess
import sys

import pytest

from mcidesk.cli.doctor import examine
from mcidesk.errors import Refusal
from mcidesk.scoring import gpu_trial, loading, model
from mcidesk.scoring.bundle import Bundle
from mcidesk.scoring.devices import CPU, Device
from mcidesk.scoring.encoding import Encoder
from mcidesk.scoring.loading import load_model
from mcidesk.scoring.scorer import Scorer
from tests.support.bundles import SHIPPED, TASKS, inkiness_bundle, sample_drawings, sample_file


@pytest.fixture
def slow_bundle(tmp_path, monkeypatch):
    """One for which a GPU is worth trying, on a computer that has tried none."""
    monkeypatch.setenv("MCIDESK_CACHE", str(tmp_path / "cache"))
    monkeypatch.setattr(loading, "_QUICK_S", 0)
    return inkiness_bundle(tmp_path / "bundle")


@pytest.fixture
def offer(monkeypatch):
    """Puts these GPUs on offer, and tries them in this process, which alone knows of them."""

    def offer(*devices):
        monkeypatch.setattr(gpu_trial, "_apart", gpu_trial._try)
        for module in (gpu_trial, loading):
            monkeypatch.setattr(module, "gpus", lambda: devices)

    return offer


def test_a_gpu_that_gives_wrong_numbers_is_never_used(slow_bundle, offer, tmp_path):
    class Faulty(Device):
        def open(self, graph):
            return CPU.open(inkiness_bundle(tmp_path / "wrong", gain=2).graph)

    offer(Faulty("GPU (faulty)", ""))
    assert load_model(slow_bundle, "auto").device_name == "CPU"
    with pytest.raises(Refusal, match=r"no GPU.*wrong answer"):
        load_model(slow_bundle, "gpu")


@pytest.mark.filterwarnings("ignore:Specified provider")
def test_a_gpu_that_is_only_listed_is_not_claimed(slow_bundle, offer):
    offer(Device("GPU (listed)", "QNNExecutionProvider"))
    assert load_model(slow_bundle, "auto").device_name == "CPU"
    with pytest.raises(Refusal, match=r"GPU \(listed\)"):
        load_model(slow_bundle, "gpu")


@pytest.mark.parametrize(
    ("plugin", "reason"),
    [
        ("def get_library_path(): return 'absent'", "plug-in does not load"),
        ("import os; os._exit(139)", "driver crashed"),
        ("import time; time.sleep(600)", "did not answer"),
    ],
)
def test_a_bad_plug_in_or_driver_leaves_the_cpu_and_is_tried_once(
    slow_bundle, plugin, reason, tmp_path, monkeypatch, capsys
):
    (tmp_path / "onnxruntime_ep_webgpu.py").write_text(plugin)
    monkeypatch.syspath_prepend(tmp_path)
    monkeypatch.setattr(gpu_trial, "_PATIENCE_S", 2 if "sleep" in plugin else 60)
    examine("cpu", [slow_bundle.path])
    assert reason in capsys.readouterr().out
    monkeypatch.setattr(gpu_trial, "_apart", None)
    assert load_model(slow_bundle, "auto").device_name == "CPU"


def test_a_gpu_that_fails_after_a_good_trial_is_tried_apart_at_the_next_start(slow_bundle, offer):
    offer(Device("GPU (sound)", CPU.provider))
    assert load_model(slow_bundle, "gpu").device_name == "GPU (sound)"
    offer()
    with pytest.raises(Refusal, match="no longer there"):
        load_model(slow_bundle, "gpu")
    assert gpu_trial.trial_of(slow_bundle).fastest is None


def test_a_processor_that_saturates_8_bit_sums_gets_fp32(real_encoder, monkeypatch):
    class Saturating(Encoder):
        def tokens(self, images):
            tokens = super().tokens(images)
            return tokens.clip(-2, 2) if self._use.int8 else tokens

    monkeypatch.setattr(model, "Encoder", Saturating)
    assert load_model(Bundle.open(SHIPPED.with_name("prompt-tuning")), "cpu").device_name == "CPU"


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
