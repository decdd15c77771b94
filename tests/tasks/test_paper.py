"""A trail with its printed targets on it is cleaned, and a plain one is untouched."""

import numpy as np
import pytest

from mcidesk.ink.strokes import Ink, Stroke
from mcidesk.paper.reading import read_drawing, trace_page
from mcidesk.tasks.paper import printed_targets, read_task, without_targets
from mcidesk.workflow.importing import FilePage, read_as
from tests.support.paper import TRAIL_PX, mismatch, picture_of, saved, trail, with_targets


@pytest.mark.parametrize("radius_px", [8, 16])
def test_printed_targets_are_removed_and_the_lines_joined_up(radius_px):
    ink = trace_page(with_targets(picture_of(trail()), radius_px))
    rings = printed_targets(ink)
    assert len(rings.centres_mm) == 10
    assert mismatch(ink, trail()) > 0.2
    assert mismatch(without_targets(ink, rings), trail(), tolerance_px=4) < 0.02


def test_the_command_line_and_the_import_page_remove_targets_alike(tmp_path):
    path = tmp_path / "trail.png"
    path.write_bytes(saved(with_targets(picture_of(trail()))))
    ink, imported = read_task(path, "trail").ink, read_as(FilePage(path).read().page(), "trail")
    assert mismatch(ink, trail(), tolerance_px=4) < 0.02
    assert np.array_equal(ink.points_mm, imported.ink.points_mm) and imported.targets_removed == 10
    assert mismatch(read_task(path, "clock").ink, trail()) > 0.2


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
    assert printed_targets(ink) is None


def test_every_real_trail_passes(real_data):
    paths = list((real_data / "triplets" / "images").glob("*/trail.png"))
    assert paths
    assert not any(printed_targets(read_drawing(path)) for path in paths)
