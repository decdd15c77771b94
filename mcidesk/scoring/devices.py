"""The processors that ONNX Runtime can use here."""

import os
from dataclasses import dataclass
from functools import cache
from importlib import import_module
from importlib.util import find_spec
from typing import Any, Literal

# The app's only use of the network is the encoder's download.
os.environ["ORT_DISABLE_TELEMETRY"] = "1"

import onnxruntime as ort

ort.disable_telemetry_events()
ort.set_default_logger_severity(4)  # its failures are raised too, and become one-line refusals

RUNTIME_VERSION: str = ort.__version__

Choice = Literal["auto", "cpu", "gpu"]

_WEBGPU_PLUGIN = "onnxruntime_ep_webgpu"
_BUILT_IN_GPUS = {
    "CUDAExecutionProvider": ("CUDA", {"use_tf32": "0"}),
    "DmlExecutionProvider": ("DirectML", {}),
    "CoreMLExecutionProvider": ("Core ML", {"ModelFormat": "MLProgram"}),
}


class DeviceFailed(Exception):
    """A processor could not run a model, or ran it wrongly."""


@dataclass(frozen=True)
class Device:
    name: str
    provider: str
    adapter: Any = None
    """The hardware behind a plug-in provider."""

    def open(self, graph: bytes) -> ort.InferenceSession:
        """A session that really runs here: ONNX Runtime would otherwise slip back to the CPU."""
        options = ort.SessionOptions()
        # Idle workers that spin would take the processor from the pen.
        options.add_session_config_entry("session.intra_op.allow_spinning", "0")
        providers = None
        if self.adapter is not None:
            options.add_provider_for_devices([self.adapter], {})
        else:
            providers = [(self.provider, _BUILT_IN_GPUS.get(self.provider, ("", {}))[1])]
        try:
            session = ort.InferenceSession(graph, options, providers, enable_fallback=False)
        except Exception as error:  # its exceptions share no narrower base
            raise DeviceFailed(f"{self.name} cannot load it") from error
        if session.get_providers()[0] != self.provider:
            raise DeviceFailed(f"{self.name} is listed but does not start")
        return session


CPU = Device("CPU", "CPUExecutionProvider")


@cache
def gpus() -> tuple[Device, ...]:
    """The GPUs on offer. Asking may crash a bad driver, so `gpu_trial` asks first."""
    found = [
        Device(f"GPU ({name})", provider)
        for provider, (name, _) in _BUILT_IN_GPUS.items()
        if provider in ort.get_available_providers()
    ]
    if find_spec(_WEBGPU_PLUGIN):
        try:
            plugin = import_module(_WEBGPU_PLUGIN)
            ort.register_execution_provider_library("webgpu", plugin.get_library_path())
        except Exception as error:  # as above
            if found:
                return tuple(found)
            raise DeviceFailed("the WebGPU plug-in does not load") from error
        for adapter in ort.get_ep_devices():
            if adapter.ep_name == plugin.get_ep_name():
                real = adapter.device.type == ort.OrtHardwareDeviceType.GPU
                maker = adapter.device.vendor if real else "software adapter"
                name = f"GPU (WebGPU, {maker})" if maker else "GPU (WebGPU)"
                found.append(Device(name, adapter.ep_name, adapter))
    return tuple(found)
