import numpy as np
import pytest

from mcidesk.scoring.bundle import Bundle
from mcidesk.scoring.finder_view import CELLS, Role
from mcidesk.scoring.model import Model
from trainer.readers.command import reader
from trainer.readers.finder.pages import Stock, compose, example
from trainer.readers.handwriting import Handwriting, thai_typeface, typefaces


def test_every_answer_lies_on_ink():
    rng = np.random.default_rng(0)
    stock = Stock.made(rng, Handwriting(typefaces(), [thai_typeface()]), 40)
    pages = [example(compose(stock, rng)) for _ in range(60)]
    inked = [
        page["image"].reshape(CELLS, 2, CELLS, 2).any(axis=(1, 3)).ravel()[page["cells"]]
        for page in pages
    ]
    assert np.mean(inked) == pytest.approx(1, abs=0.04)  # a few fall where faint pencil broke up
    roles, kinds = (np.concatenate([page[key] for page in pages]) for key in ("roles", "kinds"))
    assert set(roles) == set(Role)
    assert (kinds.any(axis=1) == (roles == Role.DRAWING)).all()


def test_a_rehearsal_makes_a_bundle_that_runs(real_data, tmp_path):
    reader("finder", real_data / "digits", tmp_path, "cpu", rehearse=True)
    model = Model(Bundle.open(tmp_path / "bundle"))
    model.check()
    assert model.run(np.zeros((1, 128, 128)))["roles"].shape == (len(Role), CELLS, CELLS)
