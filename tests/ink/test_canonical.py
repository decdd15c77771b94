import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from PIL import Image

from mcidesk.errors import Refusal
from mcidesk.ink.canonical import canonical
from mcidesk.ink.strokes import Ink, Stroke
from mcidesk.paper.reading import read_drawing

SQUARE = [(50, 50), (150, 50), (150, 150), (50, 150), (50, 50)]
SLASH = [(70, 60), (120, 140)]


def ink_of(*lines):
    return Ink(tuple(Stroke(np.array(line, float)) for line in lines), (300, 200))


def test_ink_is_stretched_to_the_public_sets_box_and_line_width():
    image = canonical(ink_of(np.array(SQUARE) * (1, 0.3))).image
    rows, columns = np.nonzero(image > 0.4)
    assert (columns.min(), columns.max()) == (15, 240)
    assert (rows.min(), rows.max()) == pytest.approx((17, 237), abs=1)
    assert image[128, :128].sum() == pytest.approx(2.5, abs=0.3)
    assert image[:128, 128].sum() == pytest.approx(2.5, abs=0.3)


@given(st.floats(0.1, 3), st.floats(0.5, 2), st.floats(0, 100))
def test_size_shape_and_place_on_the_page_do_not_matter(size, aspect, shift):
    moved = [np.array(line) * (size, size * aspect) + shift for line in (SQUARE, SLASH)]
    gap = canonical(ink_of(*moved)).image - canonical(ink_of(SQUARE, SLASH)).image
    assert np.abs(gap).mean() < 2e-3


def test_the_image_maps_back_onto_the_page():
    drawn = canonical(ink_of(SQUARE, SLASH))
    assert drawn.to_page(drawn.lines_px[1]) == pytest.approx(np.array(SLASH))


@pytest.mark.parametrize(
    "lines", [(), ([(9, 9)],), ([(9, 9), (9.5, 9.2)],), ([(9, 9)], [(90, 70)])]
)
def test_a_page_with_nothing_but_dots_is_blank(lines):
    with pytest.raises(Refusal, match="blank"):
        canonical(ink_of(*lines))


def test_a_lone_straight_line_is_a_drawing():
    assert canonical(ink_of([(10, 10), (90, 10)])).image.sum() == pytest.approx(2.5 * 225, rel=0.15)


def test_real_files_keep_their_look(real_data):
    likeness, weight = [], []
    for path in sorted(real_data.glob("triplets/images/*/*.png"))[::8]:
        original = 1 - np.asarray(Image.open(path).convert("L")) / 255
        image = canonical(read_drawing(path)).image
        likeness.append(np.corrcoef(original.ravel(), image.ravel())[0, 1])
        weight.append(image.sum() / original.sum())
    assert np.median(likeness) > 0.85
    assert np.median(weight) == pytest.approx(1, abs=0.07)
