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
from mcidesk.scoring.rocf import score_rocf, turned
from mcidesk.scoring.rocf_outlines import LANDMARKS, REFERENCE, outlines
from mcidesk.scoring.rocf_sheet import POINTS, Evidence, suggest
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
    assert all(score.adds_up for score in scores)
    assert ((given == 0) == (known == 0)).mean() > 0.9
    assert np.abs(given - known).mean() < 0.3


def test_missing_elements_get_0_and_cost_their_points(model, copy):
    whole, score = score_rocf(model, copy.ink), score_rocf(model, without(copy, 9, 11, 14, 18))
    assert 6 <= whole.total - score.total <= 11
    absent = {e.number: e.suggestion for e in score.elements if e.reason == "absent"}
    absent.pop(7, None)  # this copy has it on the small rectangle's edge
    assert absent == dict.fromkeys((9, 11, 14, 18), 0)


def test_an_element_in_the_wrong_place_is_said_to_be_misplaced(model, copy):
    pairs = zip(copy.ink.strokes, copy.owners, strict=True)
    down = np.array([0, 28])
    strokes = tuple(Stroke(s.xy_mm + down * (owner == 11)) for s, owner in pairs if owner != 12)
    face = score_rocf(model, replace(copy.ink, strokes=strokes)).elements[10]
    assert (face.suggestion, face.reason) == (1, "misplaced")


def test_a_bundle_that_lists_useful_elements_gets_all_18(model, copy):
    manifest = model.manifest.model_copy(update={"useful_elements": (2, 11)})
    assert score_rocf(Model(replace(model.bundle, manifest=manifest)), copy.ink).adds_up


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


@pytest.mark.parametrize("seed", range(20))
def test_any_beliefs_give_a_sheet_that_adds_up_with_a_reason_for_each_deduction(seed):
    rng = np.random.default_rng(seed)
    evidence = Evidence(rng.dirichlet([0.1] * 4, 18), rng.normal(0, 4, (18, 3)), np.zeros(18))
    for total in (0, 35.4, 35.6, 36, rng.uniform(0, 36)):
        sheet = suggest(evidence, total)
        assert abs(sum(each.points for each in sheet) - total) <= 0.5
        assert all(e.points in POINTS and (e.points < 2) == bool(e.reason) for e in sheet)
        assert sum(each.doubtful for each in sheet) <= 4


def test_points_come_off_the_likeliest_faults_and_never_make_an_element_absent():
    signs = np.tile([-12.0, 0, 0], (18, 1))
    signs[[4, 8], 0] = -6
    evidence = Evidence(np.tile([1e-5, 1e-5, 1e-3, 1], (18, 1)), signs, np.zeros(18))
    sheet = dict(enumerate(suggest(evidence, 34.3), start=1))
    assert {n: e.reason for n, e in sheet.items() if e.reason} == {5: "distorted", 9: "distorted"}
    assert {each.points for each in suggest(evidence, 20)} == {1, 2}
