import numpy as np
import pytest
import torch
from hypothesis import given
from hypothesis import strategies as st
from hypothesis.extra.numpy import arrays
from scipy.special import expit

from mcidesk.ink.canonical import draw_lines
from mcidesk.scoring.manifest import Bands
from mcidesk.scoring.screening import band_of
from trainer.screening.calibration import Calibration, calibrate
from trainer.screening.geometry import GRID, REGIONS, Geometry, as_shares, chamfer_px
from trainer.screening.judge import Judge

ALL = (True, True, True)


def maps(*line):
    image = draw_lines([np.array(line, float)], (256, 256), 2.5)
    return Geometry().oriented(torch.tensor(image[None]))


def apart(one, other):
    geometry = Geometry()
    sides = [part for ink in (one, other) for part in (as_shares(ink), geometry.distances(ink))]
    return chamfer_px(*sides).item()


def test_distance_grows_with_displacement_and_with_a_change_of_direction():
    line = maps((100, 128), (156, 128))
    near, far = (maps((100, 128 + by), (156, 128 + by)) for by in (8, 30))
    assert apart(line, line) < apart(line, near) < apart(line, far)
    assert apart(line, maps((128, 100), (128, 156))) > apart(line, far)


def test_the_quick_erasure_is_exact():
    ink, cells = maps((20, 30), (200, 90), (60, 220)), GRID // REGIONS
    erased = ink.clone()
    erased[..., cells : 2 * cells, 2 * cells : 3 * cells] = 0
    quick = Geometry().distances_after_erasing(ink)[:, 1, 2]
    assert quick.numpy() == pytest.approx(Geometry().distances(erased).numpy(), abs=0.1)


def only_the_encoder_knows(people):
    rng = np.random.default_rng(0)
    evidence = rng.normal(size=(people, 3, 2))
    return evidence, (rng.random(people) < expit(evidence[..., 1].sum(axis=1) - 1)).astype(float)


def test_few_people_keep_the_prior_shares_and_many_overrule_them():
    def encoder_weight(people):
        """Its true value is 1."""
        evidence, impaired = only_the_encoder_knows(people)
        return calibrate(evidence, np.zeros(people), impaired, ALL, 0.1).weights[2::2].mean()

    assert encoder_weight(85) < 0.2
    assert encoder_weight(918) > 0.4


def test_each_combination_is_calibrated_on_its_own_drawings_alone():
    evidence, impaired = only_the_encoder_knows(300)
    offset = np.linspace(-1, 1, 300)
    fitted = calibrate(evidence, offset, impaired, (False, True, False), 0.1)
    chances = fitted.probability(evidence, offset)
    assert chances.mean() == pytest.approx(impaired.mean(), abs=0.005)
    others_changed = evidence * np.array([9, 1, 9])[:, None]
    assert fitted.probability(others_changed, offset) == pytest.approx(chances)


def judged(evidence, counts):
    fitted = Calibration(ALL, np.array([-1.2, 0.6, 0, 0.6, 0, 0.6, 0]), np.eye(7) / 100)
    bands = Bands(tasks=("clock", "cube", "trail"), low_under=0.15, elevated_from=0.45)
    judge = Judge((torch.zeros(3, 2), torch.ones(3, 2)), torch.full((3,), 0.2), [fitted], [bands])
    chance = judge(evidence, counts, torch.ones(3)).log_odds.sigmoid().item()
    return chance, band_of(chance, bands)


@given(
    arrays(np.float32, (3, 2), elements=st.floats(-50, 50, width=32)),
    arrays(np.float32, (3, 3), elements=st.sampled_from([0, 0, 0, 0, 1, 2])),
    st.tuples(st.integers(0, 2), st.integers(0, 2)),
)
def test_no_fault_lowers_the_estimate_and_the_band_is_held_to_the_reading(evidence, counts, more):
    evidence, counts = torch.tensor(evidence), torch.tensor(counts)
    chance, band = judged(evidence, counts)
    _, clear, gross = counts.sum(dim=0).tolist()
    assert band == "elevated" if gross else band != ("low" if clear else "elevated")
    counts[more] += 1
    assert judged(evidence, counts)[0] >= chance - 1e-6
