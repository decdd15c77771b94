"""A trail with its printed targets on it is cleaned or declined, and a plain one is untouched."""

import numpy as np
import pytest

from mcidesk.errors import Refusal
from mcidesk.ink.strokes import Ink, Stroke
from mcidesk.paper.reading import trace_page
from mcidesk.tasks.paper import printed_targets, read_task, without_targets
from tests.support.paper import TRAIL_PX, mismatch, picture_of, saved, trail, with_targets


@pytest.mark.parametrize("radius_px", [8, 16])
def test_printed_targets_are_removed_and_the_lines_joined_up(radius_px):
    ink = trace_page(with_targets(picture_of(trail()), radius_px))
    rings = printed_targets(ink, "trail")
    assert len(rings.centres_mm) == 10
    assert mismatch(ink, trail()) > 0.2
    assert mismatch(without_targets(ink, rings), trail(), tolerance_px=4) < 0.02


def test_a_file_with_printed_targets_is_declined(tmp_path):
    path = tmp_path / "trail.png"
    path.write_bytes(saved(with_targets(picture_of(trail()))))
    with pytest.raises(Refusal, match=r"trail\.png: the trail's printed targets"):
        read_task(path, "trail")


def test_targets_that_the_patient_circled_by_hand_are_ink():
    rng = np.random.default_rng(0)
    turn = np.linspace(0, 2 * np.pi, 40)
    loops = tuple(
        Stroke(
            centre
            + np.column_stack([np.cos(turn), np.sin(turn + rng.normal(0, 0.3))])
            * rng.uniform(7, 16, 2)
        )
        for centre in TRAIL_PX
    )
    ink = trace_page(picture_of(Ink(trail().strokes + loops, (256, 256))))
    assert printed_targets(ink, "trail") is None


def test_every_real_trail_passes(real_data):
    paths = list((real_data / "triplets" / "images").glob("*/trail.png"))
    assert paths
    assert all(read_task(path, "trail").ink.strokes for path in paths)
