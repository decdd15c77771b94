import cv2
import numpy as np
import pytest

from mcidesk.ink.junctions import cut_at_junctions
from mcidesk.ink.strokes import Ink, Stroke
from mcidesk.paper.trace import trace


@pytest.mark.parametrize("seed", range(12))
def test_no_traced_stroke_belongs_both_to_a_box_and_to_a_line_that_crosses_it(seed):
    mask = cv2.rectangle(np.zeros((300, 300), np.uint8), (60, 60), (240, 240), 1, 4)
    left, right = np.random.default_rng(seed).integers(80, 220, 2).tolist()
    ink = trace(cv2.line(mask, (10, left), (290, right), 1, 4) > 0, mm_per_px=1)
    cut = cut_at_junctions(ink)
    assert sum(s.length_mm for s in cut.strokes) == pytest.approx(
        sum(s.length_mm for s in ink.strokes)
    )
    for stroke in (s for s in cut.strokes if s.length_mm > 12):
        x, y = stroke.xy_mm.T
        on_box = np.abs(np.maximum(np.abs(x - 150), np.abs(y - 150)) - 90) < 6
        on_line = np.abs(y - np.interp(x, (10, 290), (left, right))) < 6
        assert on_box.all() or on_line.all()


def test_dots_and_a_pens_strokes_are_left_whole():
    line = np.column_stack([np.arange(20.0), np.zeros(20)])
    crossing = (Stroke(line), Stroke(line[:, ::-1] + (10, 0)))
    assert len(cut_at_junctions(Ink(crossing, (30, 30), "paper")).strokes) == 3
    for ink in (Ink(crossing, (30, 30), "pen"), Ink((Stroke(line[:1]),), (30, 30), "paper")):
        assert cut_at_junctions(ink) is ink
