"""Downloads, from a server that the test runs on the loopback address."""

import shutil
import threading
from dataclasses import replace
from functools import partial
from http.server import HTTPServer, SimpleHTTPRequestHandler
from types import SimpleNamespace

import pytest
from typer.testing import CliRunner

from mcidesk.errors import Refusal
from mcidesk.scoring.bundle import Bundle
from mcidesk.scoring.loading import load_model
from tests.support.handwriting import publish_handwriting
from tests.support.training import easy_dataset, save_ink, toy_recipe, write_triplets
from trainer import cli
from trainer.data.fetch import PUBLIC_SETS, fetch
from trainer.data.handwriting import PEN_FILES, THAI_FILE
from trainer.data.layouts import load_dataset
from trainer.readers.handwriting import read_handwriting


class Handler(SimpleHTTPRequestHandler):
    def copyfile(self, source, outputfile):
        outputfile.write(source.read(self.server.bytes_sent))


@pytest.fixture(autouse=True)
def server(tmp_path, monkeypatch):
    """Stands in for both publishers, so that no test can reach the real ones."""
    site = write_triplets(tmp_path / "site", 10)
    shutil.make_archive(site / "images", "zip", site, "images")
    save_ink(easy_dataset("clocks").cases[0].inks[0], site / "clock_shulman/5_perfect/1_1.json")
    shutil.make_archive(site / "clock_shulman", "zip", site, "clock_shulman")
    monkeypatch.setenv("MCIDESK_CACHE", str(tmp_path / "cache"))
    monkeypatch.setenv("no_proxy", "127.0.0.1")
    with HTTPServer(("127.0.0.1", 0), partial(Handler, directory=site)) as server:
        server.site, server.bytes_sent = site, -1
        server.address = f"http://127.0.0.1:{server.server_port}"
        for name, public in list(PUBLIC_SETS.items()):
            here = tuple(f"{server.address}/{a.rpartition('/')[2]}" for a in public.addresses)
            monkeypatch.setitem(PUBLIC_SETS, name, replace(public, addresses=here))
        thread = threading.Thread(target=server.serve_forever, args=(0.01,))
        thread.start()
        yield server
        server.shutdown()
        thread.join()


def trainer(*arguments, **more):
    return CliRunner().invoke(cli.app, arguments, catch_exceptions=False, **more)


def test_fetch_shows_credit_and_terms_and_leaves_sets_that_load(tmp_path):
    output = trainer("fetch", "triplets", "clocks").stdout
    for name, size in (("triplets", 10), ("clocks", 1)):
        public = PUBLIC_SETS[name]
        assert public.credit in output and public.terms in output
        data = load_dataset(public.folder, tmp_path / "work")
        assert (data.layout, len(data), data.source) == (name, size, public.credit)


def test_the_handwriting_is_fetched_and_a_reader_rehearsed_on_it(server, tmp_path):
    publish_handwriting(
        *(server.site / a.rpartition("/")[2] for a in PUBLIC_SETS["handwriting"].addresses)
    )
    trainer("fetch", "handwriting")
    folder = PUBLIC_SETS["handwriting"].folder
    assert {file.name for file in folder.iterdir()} == {*PEN_FILES, THAI_FILE}
    handwriting = read_handwriting(folder)
    assert (len(handwriting.arabic), len(handwriting.thai)) == (2, 1)
    assert sorted(handwriting.thai[0]) == sorted(handwriting.arabic[0]) == list("0123456789")
    trainer("reader", "clock", "--rehearse", "--out", f"{tmp_path}/run")
    model = load_model(Bundle.open(tmp_path / "run" / "bundle"), "cpu")
    assert (model.manifest.kind, model.manifest.tasks) == ("reader", ("clock",))
    assert "rehearsal" in model.manifest.card.name


def test_a_mirror_replaces_the_publishers_address(server):
    shutil.move(server.site / "clock_shulman.zip", server.site / "images")
    trainer("fetch", "clocks", "--mirror", f"{server.address}/images/")
    assert PUBLIC_SETS["clocks"].folder.is_dir() and not PUBLIC_SETS["triplets"].folder.exists()


@pytest.mark.parametrize(
    ("harm", "message"),
    [
        (lambda server: (server.site / "label.csv").unlink(), "label.csv: cannot be downloaded"),
        (lambda server: setattr(server, "bytes_sent", 100), "images.zip: the download broke off"),
        (lambda server: (server.site / "images.zip").write_text("<html>"), "not a zip"),
    ],
)
def test_a_failed_download_leaves_nothing(server, harm, message):
    harm(server)
    with pytest.raises(Refusal, match=message):
        fetch(PUBLIC_SETS["triplets"])
    assert not list(PUBLIC_SETS["triplets"].folder.parent.iterdir())


def test_a_bare_cv_offers_to_fetch_and_downloads_only_on_a_yes(tmp_path, monkeypatch):
    (tmp_path / "toy.toml").write_text(toy_recipe().to_toml())
    bare = ("cv", "--recipe", f"{tmp_path}/toy.toml", "--out", f"{tmp_path}/run", "--fp32")
    with pytest.raises(Refusal, match="or run: python -m trainer fetch triplets"):
        trainer(*bare)
    terminal = SimpleNamespace(stdin=SimpleNamespace(isatty=lambda: True))
    monkeypatch.setattr("trainer.data.fetch.sys", terminal)
    assert trainer(*bare, input="n\n").exit_code == 1
    assert not PUBLIC_SETS["triplets"].folder.exists()
    assert "in 10 people" in trainer(*bare, input="y\n").stdout
