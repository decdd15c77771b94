"""The order and organisation of a complex figure, from pen strokes."""

import numpy as np
import pytest

from mcidesk.findings.figure_order import figure_order
from mcidesk.ink.strokes import Ink, Stroke
from mcidesk.tasks.rocf import ELEMENTS

OUTLINES = {number: element.lines_mm for number, element in ELEMENTS.items()}
A, B, C, D, _ = OUTLINES[2][0]


def order_of(*parts, copied=True):
    """Each part is an element's number or a line; the elements not named are not drawn."""
    lines = [line for p in parts for line in (OUTLINES[p] if isinstance(p, int) else [p])]
    ink = Ink(tuple(Stroke(np.array(line, float)) for line in lines), (200, 150))
    return figure_order(ink, OUTLINES, copied=copied)


def finished(order):
    return [number for stage in order.stages for number in stage.elements]


@pytest.mark.parametrize("seed", range(5))
def test_elements_drawn_one_by_one_come_out_in_their_order_and_earn_6(seed):
    numbers = np.random.default_rng(seed).permutation(list(ELEMENTS)).tolist()
    order = order_of(*numbers)
    assert (finished(order), order.organisation, len(order.stages)) == (numbers, 6, 6)


def test_a_rectangle_is_a_unit_side_by_side_but_not_with_details_between():
    assert order_of((A, B), (B, C), (D, C), (A, D), 3, 4, 5, 13).organisation == 6
    pieced = order_of((D, A, B), 11, (B, C, D), 3, 4, 5, 13)
    assert (pieced.organisation, pieced.units, finished(pieced)[0]) == (4, (3, 4, 5, 13), 11)


def test_going_over_a_line_neither_earns_nor_costs_a_point():
    assert order_of(2, 11, 2).units == (2,)
    assert order_of((D, A, B), 11, (B, C, D), 2).units == ()


def test_the_diagonals_count_only_together_and_a_midline_may_run_on():
    assert order_of(2, (A, C), 12, (B, D)).units == order_of(2, (A, C)).units == (2,)
    assert order_of(2, ((11, 49), (123, 49))).units == (2, 4)


def test_a_recall_has_an_order_and_no_score():
    order = order_of(13, 2, copied=False)
    assert (finished(order), order.organisation) == ([13, 2], None)


def test_dots_and_a_blank_page_have_no_order():
    assert order_of() is None and order_of([A], [C]) is None
