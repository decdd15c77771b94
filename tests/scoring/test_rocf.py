"""The shipped complex figure bundle, through the app's own scoring."""

from dataclasses import replace

import numpy as np
import pytest

from mcidesk.errors import Refusal
from mcidesk.ink.strokes import Ink, Stroke
from mcidesk.paper.reading import read_drawing
from mcidesk.paths import resource
from mcidesk.scoring.bundle import Bundle
from mcidesk.scoring.loading import load_model
from mcidesk.scoring.model import Model
from mcidesk.scoring.rocf import POINTS, score_rocf, suggested_points, turned
from mcidesk.scoring.rocf_outlines import LANDMARKS, REFERENCE, outlines
from tests.support.visits import make_drawing
from trainer.rocf.examples import scanned
from trainer.rocf.generator import Drawer, draw_figure
from trainer.synthetic.hand import Hand

SEED = 2**40
"""Beyond the seeds of the figures that the bundle learnt from."""


@pytest.fixture(scope="module")
def model():
    return load_model(Bundle.open(resource("bundles", "rocf")), "cpu")


@pytest.fixture(scope="module")
def copy():
    return draw_figure(np.random.default_rng(SEED), Drawer(), Hand())


def without(figure, *numbers):
    pairs = zip(figure.ink.strokes, figure.owners, strict=True)
    return replace(figure.ink, strokes=tuple(s for s, owner in pairs if owner not in numbers))


def laid(ink, turns):
    """On a page that needs this many clockwise quarter turns to stand upright."""
    strokes = tuple(Stroke(turned(s.xy_mm - 150, -turns) + 150) for s in ink.strokes)
    return replace(ink, strokes=strokes, page_mm=(300, 300))


def distance_mm(element, ink):
    points = np.concatenate(element.lines_mm)
    return np.linalg.norm(points[:, None] - ink.points_mm, axis=2).min(axis=1).mean()


def test_the_bundle_is_small_and_trained(model):
    assert len(model.bundle.graph) < 15e6
    assert model.manifest.card.people == 202


def test_a_faultless_copy_scores_near_the_top_in_pen_and_as_a_scan(model, copy):
    for ink in (copy.ink, scanned(copy.ink, np.random.default_rng(0))):
        score = score_rocf(model, ink)
        assert 32 <= score.total <= 36
        assert score.interval[0] < score.total <= score.interval[1] <= 36
        assert score.turned_deg == 0


def test_scores_follow_the_known_ones_of_new_generated_figures(model):
    """The totals run lower, because psychologists are stricter than the generator."""
    figures = [draw_figure(np.random.default_rng(SEED + n)) for n in range(24)]
    scores = [score_rocf(model, figure.ink) for figure in figures]
    known = np.array([figure.points for figure in figures])
    assert np.corrcoef([score.total for score in scores], known.sum(axis=1))[0, 1] > 0.95
    given = np.array(
        [[element.suggestion for element in score.elements] for score in scores], float
    )
    assert (given == known)[~np.isnan(given)].mean() > 0.9


def test_missing_elements_get_0_and_cost_their_points(model, copy):
    whole, score = score_rocf(model, copy.ink), score_rocf(model, without(copy, 9, 11, 14, 18))
    assert 6 <= whole.total - score.total <= 11
    for element in score.elements:
        if element.number in (9, 11, 14, 18) and element.suggestion is not None:
            assert element.suggestion == 0


def test_only_useful_elements_are_suggested_but_all_are_outlined(model, copy):
    manifest = model.manifest.model_copy(update={"useful_elements": (2, 11)})
    score = score_rocf(Model(replace(model.bundle, manifest=manifest)), copy.ink)
    assert {e.number: e.suggestion for e in score.elements if e.suggestion} == {2: 2, 11: 2}
    assert [element.number for element in score.elements if element.lines_mm] == list(REFERENCE)


@pytest.mark.parametrize("turns", range(4))
def test_a_page_is_turned_upright_and_the_outlines_lie_on_its_ink(model, copy, turns):
    score = score_rocf(model, laid(copy.ink, turns))
    assert score.turned_deg == 90 * turns
    assert score.total == pytest.approx(score_rocf(model, copy.ink).total, abs=0.5)
    for element in score.elements:
        own = without(copy, *(set(REFERENCE) - {element.number}))
        assert distance_mm(element, laid(own, turns)) < 4, element.number


def test_size_and_place_on_the_page_change_nothing(model, copy):
    small = replace(copy.ink, strokes=tuple(Stroke(s.xy_mm / 3 + 7) for s in copy.ink.strokes))
    assert score_rocf(model, small).total == score_rocf(model, copy.ink).total


@pytest.mark.parametrize(
    "lines",
    [
        [[(20, 50), (120, 50)]],
        [[(20, 20), (120, 20), (120, 90), (20, 90), (20, 20)]],
        [[(20, 20), (60, 90), (80, 30), (120, 80)]],
        [[(30, 30), (34, 33)], [(90, 80)]],
    ],
)
@pytest.mark.parametrize("source", ["pen", "paper"])
def test_a_poor_drawing_gets_a_low_score_and_is_not_refused(model, lines, source):
    strokes = tuple(Stroke(np.array(line, float)) for line in lines)
    score = score_rocf(model, Ink(strokes, (200, 150), source))
    assert 0 <= score.interval[0] <= score.total <= 4


def test_another_tests_drawing_scores_low(model):
    assert score_rocf(model, make_drawing("clock").ink).total < 6


@pytest.mark.parametrize("strokes", [(), (Stroke(np.array([(50.0, 50.0), (50.4, 50.2)])),)])
def test_a_blank_page_is_not_scored(model, strokes):
    with pytest.raises(Refusal, match="blank"):
        score_rocf(model, Ink(strokes, (200, 150), "paper"))


def test_real_scans_are_stood_upright(model, real_data):
    for turns, name in enumerate(("001.jpg", "036.jpg", "104.jpg", "166.jpg")):
        ink = read_drawing(real_data / "rocf-uned" / "images" / name)
        assert score_rocf(model, laid(ink, turns)).turned_deg == 90 * turns


def test_outlines_follow_their_landmarks():
    matrix = np.array([[1.5, 0.2], [-0.1, 0.8]])
    found = outlines(np.concatenate(list(LANDMARKS.values())) @ matrix + 9)
    for number, lines in REFERENCE.items():
        assert np.concatenate(found[number]) == pytest.approx(np.concatenate(lines) @ matrix + 9)


def test_the_suggestion_is_the_median_belief():
    assert suggested_points(np.eye(4)).tolist() == list(POINTS)
    assert suggested_points(np.array([[0.4, 0, 0.15, 0.45]])).tolist() == [1]
