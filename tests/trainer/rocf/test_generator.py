"""A generated figure's scores and landmarks describe what was drawn."""

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

from mcidesk.scoring.rocf_outlines import LANDMARK_ELEMENTS, REFERENCE
from mcidesk.scoring.rocf_sheet import POINTS
from trainer.rocf.examples import NO_INK, generate
from trainer.rocf.faults import MISPLACEABLE, Shape, distorted, misplaced
from trainer.rocf.generator import NO_ELEMENT, Drawer, draw_figure
from trainer.synthetic.hand import Hand

seeds = st.integers(0, 2**32).map(np.random.default_rng)


@given(seeds)
def test_an_element_scores_exactly_when_it_has_ink(rng):
    figure = draw_figure(rng)
    assert set(figure.points) <= set(POINTS)
    assert set(np.flatnonzero(figure.points) + 1) == set(figure.owners) - {NO_ELEMENT}
    assert np.isfinite(figure.ink.points_mm).all()


@given(seeds)
def test_a_faultless_drawer_gets_36_with_the_landmarks_on_the_ink(rng):
    figure = draw_figure(rng, Drawer(), Hand(wobble=0.3))
    assert figure.points.sum() == 36
    for number in set(REFERENCE) - {8, 12}:  # their lines are spaced afresh
        pairs = zip(figure.ink.strokes, figure.owners, strict=True)
        ink = np.concatenate([stroke.xy_mm for stroke, owner in pairs if owner == number])
        landmarks = figure.landmarks_mm[number == LANDMARK_ELEMENTS]
        assert np.linalg.norm(landmarks[:, None] - ink, axis=2).min(axis=1).max() < 2.5


@pytest.mark.parametrize(
    ("drawer", "points"),
    [(Drawer(distorts=1), 1), (Drawer(misplaces=1, skew_mm=0), 1), (Drawer(1e3, 1, 1), 0.5)],
)
def test_faults_cost_what_osterrieth_says(drawer, points):
    figure = draw_figure(np.random.default_rng(0), drawer)
    assert {figure.points[number - 1] for number in MISPLACEABLE} == {points}


@given(seeds)
def test_every_fault_changes_its_element(rng):
    for number in REFERENCE:
        right = Shape.correct(number)
        wrong = distorted(right, rng)
        assert not np.array_equal(np.concatenate(wrong.lines), np.concatenate(right.lines))
        if number in MISPLACEABLE:
            assert np.abs(misplaced(right, rng).landmarks - right.landmarks).max() > 4


def test_recall_is_sparser_than_copying_and_together_they_span_the_scale():
    rng = np.random.default_rng(0)
    copies, recalls = (
        np.array([draw_figure(rng, Drawer.sample(rng, kind)).points.sum() for _ in range(100)])
        for kind in ("copy", "recall")
    )
    assert np.median(copies) > 28 > 20 > np.median(recalls)
    assert copies.max() == 36
    assert recalls.min() < 4


def test_examples_repeat_from_a_seed_and_their_owner_maps_lie_on_the_ink(tmp_path):
    for name in "ab":
        generate(tmp_path / f"{name}.npy", 6, 128, seed=1)
    first = np.load(tmp_path / "a.npy")
    assert first.tobytes() == np.load(tmp_path / "b.npy").tobytes()
    inked = first["image"].reshape(6, 32, 4, 32, 4).max(axis=(2, 4)) > 0
    assert inked[first["owners"] != NO_INK].mean() > 0.9
