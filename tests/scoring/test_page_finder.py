"""What else is on a form stays out of its drawings."""

from itertools import pairwise

import cv2
import numpy as np
import pytest

from mcidesk.paper.cutting import Cutting
from mcidesk.paper.layout import marks_on
from mcidesk.paper.reading import read_drawing
from mcidesk.scoring.shipped import shipped_readers
from mcidesk.workflow.proposals import from_form
from tests.support import forms, printing
from tests.support.bundles import sample_file

BARE = np.full((3508, 2480), 255, np.uint8)


def dashes(y_mm):
    return [[(x, y_mm(x)), (x + 1.5, y_mm(x + 1.5))] for x in np.arange(20, 100, 2.6)]


def test_a_dashed_line_is_a_rule_unless_it_wavers_like_a_hand():
    lines = dashes(lambda x: 50 + x / 50) + dashes(lambda x: 150 + np.sin(x / 8))
    marks = marks_on(printing.drawn_on(BARE, lines, 0, 0.3))
    assert 0 < marks.rules.mean() < 1
    assert marks.rules.tolist() == (marks.ends[:, 0].imag < 100).tolist()


@pytest.mark.parametrize(("shade", "kept"), [(40, False), (200, True)])
def test_a_faint_line_is_a_crease_beside_a_pen_and_is_kept_beside_a_light_pencil(shade, kept):
    page = printing.drawn_on(BARE, [[(20, 20), (80, 25), (50, 80)]], shade)
    page = printing.drawn_on(page, [[(100, 100), (150, 100)]], 225)
    marks = marks_on(page)
    cut = marks.cut_out(np.ones(len(marks.lines), bool), Cutting(page), page)
    assert cut[:1000].min() == page[:1000].min()
    assert (cut[1100:].min() < 240) == kept


def wavering(*corners):
    line = np.concatenate([np.linspace(a, b, 20) for a, b in pairwise(corners)])
    return line + 0.4 * np.sin(line[:, ::-1] / 4)


@pytest.mark.parametrize(
    ("lines", "taken"),
    [
        (
            [[(90, 170), (135, 172), (133, 215), (91, 213), (90, 170)], [(90, 182), (135, 183)]],
            True,
        ),
        ([[(90, 170), (135, 215)], [(135, 170), (90, 215)]], False),
    ],
)
def test_a_flat_box_by_the_printed_cube_is_its_copy_and_a_cross_is_asked_about(lines, taken):
    inks = {task: read_drawing(sample_file(task)) for task in ("clock", "trail")}
    page = forms.form(inks, np.random.default_rng(0))
    page = printing.drawn_on(page, [wavering(*line) for line in lines])
    page = cv2.GaussianBlur(page, (0, 0), 0.8)
    found = {each.task: each for _, each in from_form(shipped_readers(), Cutting(page), page)}
    assert list(found) == ["clock", "cube", "trail"]
    assert found["cube"].wanted == taken
