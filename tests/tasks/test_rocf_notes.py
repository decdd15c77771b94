"""Margin notes go, and the figure stays."""

from dataclasses import replace
from itertools import pairwise

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

from mcidesk.ink.strokes import Ink, Stroke
from mcidesk.paper.reading import read_drawing
from mcidesk.scoring.rocf_outlines import REFERENCE
from mcidesk.tasks.rocf_notes import without_notes
from trainer.synthetic.hand import Hand, Pen
from trainer.synthetic.numerals import write_number

PAGE_MM = (240.0, 200.0)
CORNER_MM = np.array([50.0, 50.0])


def figure(shifts=None):
    return tuple(
        Stroke(np.linspace(start, end, 12) + CORNER_MM + (shifts or {}).get(number, 0))
        for number, lines in REFERENCE.items()
        for line in lines
        for start, end in pairwise(line)
    )


def note(number, centre_mm):
    rng = np.random.default_rng(number)
    pen = Pen(Hand(), rng, PAGE_MM)
    write_number(pen, number, centre_mm, 8)
    return pen.ink().strokes


def scan(strokes):
    return Ink(strokes, PAGE_MM, "paper")


@given(
    st.integers(0, 999),
    st.sampled_from([(165, 50), (168, 142), (30, 150), (110, 25), (215, 100), (232, 4)]),
)
def test_a_number_in_the_margin_is_removed(number, centre_mm):
    drawn = figure()
    assert without_notes(scan(drawn + note(number, centre_mm))).strokes == drawn


def test_the_shadow_of_the_papers_edge_is_removed():
    drawn, edge = figure(), Stroke(np.linspace((239.5, 0), (239.5, 200), 50))
    assert without_notes(scan((*drawn, edge))).strokes == drawn


@pytest.mark.parametrize("shifts", [{1: (-12, 0)}, {14: (12, 0)}, {17: (10, 14)}, {9: (0, -10)}])
def test_an_element_that_came_adrift_is_kept(shifts):
    drawn = figure(shifts)
    assert without_notes(scan(drawn)).strokes == drawn


def test_pen_ink_is_all_the_patients():
    ink = replace(scan(figure() + note(36, (165, 50))), source="pen")
    assert without_notes(ink).strokes == ink.strokes


@given(st.lists(st.lists(st.tuples(*[st.integers(0, 200)] * 2), min_size=1, max_size=4)))
def test_any_marks_keep_their_order_and_are_never_all_removed(lines):
    strokes = tuple(Stroke(np.array(line, float)) for line in lines)
    kept = without_notes(scan(strokes)).strokes
    assert bool(kept) == bool(strokes)
    assert list(kept) == [stroke for stroke in strokes if stroke in kept]


@pytest.mark.parametrize("name", ["051.jpg", "091.jpg", "416.jpg"])
def test_real_scores_in_the_margin_are_removed(real_data, name):
    ink = read_drawing(real_data / "rocf-uned" / "images" / name)
    before, after = (sum(s.length_mm for s in i.strokes) for i in (ink, without_notes(ink)))
    assert 0.8 * before < after < 0.98 * before
