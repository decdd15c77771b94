import json
from dataclasses import replace

import pytest

from mcidesk.errors import Refusal
from mcidesk.scoring import library
from mcidesk.scoring.bundle import Bundle
from mcidesk.scoring.loading import load_model
from tests.support.bundles import SHIPPED, inkiness_bundle


def edited(change):
    def damage(folder):
        fields = json.loads((folder / "manifest.json").read_text())
        change(fields)
        (folder / "manifest.json").write_text(json.dumps(fields))

    return damage


@pytest.mark.parametrize(
    ("damage", "cause"),
    [
        (lambda folder: (folder / "model.onnx").write_bytes(b"x"), "hashes"),
        (lambda folder: (folder / "model.onnx").unlink(), "cannot be read"),
        (lambda folder: (folder / "manifest.json").write_text("{"), "not a manifest"),
        (lambda folder: (folder / "manifest.json").write_text("[]"), "not a manifest"),
        (edited(lambda fields: fields.pop("card")), "card is not valid"),
        (edited(lambda fields: fields["bands"][0].update(low_under=0.3)), "hashes"),
        (edited(lambda fields: fields.update(format_version=99)), "newer"),
        (edited(lambda fields: fields["known_answer"].update(probability=[0.9])), "wrong answer"),
        (edited(lambda fields: fields["frame"].update(size_px=[64, 64])), "cannot run"),
    ],
)
def test_a_damaged_bundle_is_refused_by_name(tmp_path, damage, cause):
    damage(inkiness_bundle(tmp_path / "mine").path)
    with pytest.raises(Refusal, match=f"mine.*{cause}"):
        load_model(Bundle.open(tmp_path / "mine"), "cpu")


def test_a_graph_that_is_not_one_is_refused(tmp_path):
    with pytest.raises(Refusal, match="damaged"):
        load_model(replace(inkiness_bundle(tmp_path), graph=b"nonsense"), "cpu")


def test_a_sites_bundle_is_used_only_once_chosen_and_can_be_switched_back(tmp_path):
    first, second = (library.install(inkiness_bundle(tmp_path / str(g), g).path) for g in (1, 2))
    for chosen in (SHIPPED, first, second, first, SHIPPED):
        library.activate(chosen)
        assert set(library.in_use()) & {SHIPPED, first, second} == {chosen}
    assert SHIPPED not in library.in_use([second])


def test_a_damaged_bundle_in_use_is_never_silently_replaced(tmp_path):
    path = library.install(inkiness_bundle(tmp_path / "mine").path)
    library.activate(path)
    (path / "manifest.json").write_text("")
    with pytest.raises(Refusal, match="damaged"):
        library.in_use()
    library.activate(SHIPPED)
    assert SHIPPED in library.in_use()
