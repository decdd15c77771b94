import os
import subprocess
import sys
import threading
from http.server import BaseHTTPRequestHandler, HTTPServer

import numpy as np
import pytest
import timm
import torch

from mcidesk.errors import Refusal
from mcidesk.ink.canonical import canonical
from mcidesk.scoring import encoder, encoding
from mcidesk.scoring.manifest import EncoderUse
from tests.support.bundles import sample_drawings


@pytest.fixture
def no_encoder(real_encoder, tmp_path, monkeypatch):
    monkeypatch.setenv("MCIDESK_CACHE", str(tmp_path / "cache"))


@pytest.fixture
def hub(real_encoder):
    """A stand-in for the model hub on this computer, which serves the weights until told not to."""

    class Handler(BaseHTTPRequestHandler):
        def do_HEAD(self):
            self.send_response(server.status)
            self.send_header("Content-Length", str(encoder.SIZE_BYTES))
            self.send_header("ETag", f'"{encoder.SHA256}"')
            self.send_header("X-Repo-Commit", "0" * 40)
            self.end_headers()

        def do_GET(self):
            self.do_HEAD()
            self.wfile.write(real_encoder.read_bytes())

    server = HTTPServer(("127.0.0.1", 0), Handler)
    server.status = 200
    threading.Thread(target=server.serve_forever, daemon=True).start()
    yield server
    server.shutdown()
    server.server_close()


def download_from(hub, tmp_path):
    address = f"http://127.0.0.1:{hub.server_port}"
    env = os.environ | {"HF_ENDPOINT": address, "HF_HOME": str(tmp_path), "NO_PROXY": "127.0.0.1"}
    code = "from mcidesk.scoring import encoder; encoder.download(lambda done, total: print(done))"
    return subprocess.run([sys.executable, "-c", code], env=env, capture_output=True, text=True)


def test_the_graph_is_timms_network_at_any_size(real_encoder):
    use = EncoderUse(size_px=(126, 84), invert=False)
    network = timm.create_model(
        encoder.REPOSITORY.removeprefix("timm/"),
        pretrained=True,
        pretrained_cfg_overlay={"file": str(real_encoder)},
        img_size=use.size_px[::-1],
    ).eval()
    images = np.stack([canonical(drawing.ink).image for drawing in sample_drawings().values()])
    with torch.no_grad():
        expected = network.forward_features(torch.tensor(encoding.pixels(images, use))).numpy()
    expected = np.delete(expected, np.s_[1:5], axis=1)
    assert encoding.Encoder(use).tokens(images) == pytest.approx(expected, abs=2e-3)


def test_the_download_reports_its_progress(no_encoder, hub, tmp_path):
    arrived = [int(line) for line in download_from(hub, tmp_path).stdout.split()]
    assert len(arrived) > 2
    assert arrived == sorted(arrived)
    assert arrived[-1] == encoder.SIZE_BYTES
    assert encoder.is_installed()


def test_a_failed_download_says_how_to_install_from_a_folder(no_encoder, hub, tmp_path):
    hub.status = 404
    assert "mcidesk encoder --from FOLDER" in download_from(hub, tmp_path).stderr
    assert not encoder.is_installed()


def test_only_the_genuine_weights_install_from_a_folder(real_encoder, no_encoder, tmp_path):
    with pytest.raises(encoder.EncoderMissing):
        encoder.read_weights()
    (tmp_path / encoder.FILE_NAME).write_bytes(real_encoder.read_bytes()[:-1] + b"?")
    with pytest.raises(Refusal, match="damaged"):
        encoder.install_from(tmp_path)
    encoder.install_from(real_encoder.parent)
    assert encoder.read_weights()["cls_token"].shape == (1, 1, 384)
