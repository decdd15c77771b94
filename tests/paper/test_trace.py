"""Tracing finds the middle of a line, whatever its width, and keeps the drawing's topology."""

import cv2
import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

from mcidesk.paper.trace import centre_lines, thin, trace


@pytest.mark.parametrize("width_px", [2, 5, 9])
def test_a_ring_is_traced_once_along_its_middle(width_px):
    ring = cv2.circle(np.zeros((200, 200), np.uint8), (100, 100), 70, 1, width_px)
    ink = trace(ring > 0, mm_per_px=0.5)
    assert np.abs(np.hypot(*(ink.points_mm - 50.25).T) - 35).max() < 0.7
    assert sum(s.length_mm for s in ink.strokes) == pytest.approx(2 * np.pi * 35, rel=0.04)


def test_nothing_a_dot_and_a_line_along_the_edge():
    mask = np.zeros((20, 30), bool)
    assert centre_lines(mask) == []
    mask[10, 10] = mask[0] = True
    boxes = sorted((*line.min(axis=0), *line.max(axis=0)) for line in centre_lines(mask))
    assert np.array(boxes) == pytest.approx(np.array([(0, 0, 29, 0), (10, 10, 10, 10)]), abs=0.5)


@given(st.lists(st.tuples(st.integers(0, 79), st.integers(0, 79)), min_size=2, max_size=8))
def test_thinning_neither_breaks_a_line_nor_opens_a_loop(corners):
    mask = cv2.polylines(np.zeros((80, 80), np.uint8), [np.array(corners)], False, 1, 4)
    skeleton = thin(mask > 0)
    assert not (skeleton > mask).any()
    assert cv2.connectedComponents(skeleton)[0] == 2
    holes = [cv2.connectedComponents(1 - np.pad(m, 1), connectivity=4)[0] for m in (mask, skeleton)]
    assert holes[0] == holes[1]


@pytest.mark.parametrize("width_px", [4, 7, 12])
def test_a_line_ends_where_the_pen_was_lifted(width_px):
    mask = cv2.line(np.zeros((90, 120), np.uint8), (20, 25), (100, 60), 1, width_px)
    points = np.concatenate(centre_lines(mask > 0))
    assert (*points.min(axis=0), *points.max(axis=0)) == pytest.approx((20, 25, 100, 60), abs=1.2)


@pytest.mark.parametrize("seed", range(12))
def test_no_traced_stroke_belongs_both_to_a_box_and_to_a_line_that_crosses_it(seed):
    mask = cv2.rectangle(np.zeros((300, 300), np.uint8), (60, 60), (240, 240), 1, 4)
    left, right = np.random.default_rng(seed).integers(80, 220, 2).tolist()
    ink = trace(cv2.line(mask, (10, left), (290, right), 1, 4) > 0, mm_per_px=1)
    for stroke in (s for s in ink.strokes if s.length_mm > 12):
        x, y = stroke.xy_mm.T
        on_box = np.abs(np.maximum(np.abs(x - 150), np.abs(y - 150)) - 90) < 6
        on_line = np.abs(y - np.interp(x, (10, 290), (left, right))) < 6
        assert on_box.all() or on_line.all()
