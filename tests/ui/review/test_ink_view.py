"""What is really painted, read back from the pixels."""

import numpy as np
import pytest
from PySide6.QtCore import QPointF

from mcidesk.ink.canonical import canonical
from mcidesk.ink.strokes import Ink, Stroke
from mcidesk.scoring.results import Overlay
from mcidesk.tasks.spec import Drawing, Mark
from mcidesk.ui.review import shading
from mcidesk.ui.review.ink_view import InkView
from mcidesk.ui.review.replay import ReplayBar


def line(y_mm, start_ms, duration_ms):
    steps = np.linspace(0, 1, 101)
    xy_mm = np.column_stack([20 + 100 * steps, np.full(101, y_mm)])
    return Stroke(xy_mm, start_ms + duration_ms * steps)


SLOW_THEN_FAST = Ink((line(30, 1000, 2000), line(80, 64_000, 500)), (200, 150))


@pytest.fixture
def view(qtbot):
    view = InkView()
    qtbot.addWidget(view)
    view.resize(600, 400)
    view.show_drawing(Drawing(SLOW_THEN_FAST))
    return view


def pixels(view):
    image = view.grab().toImage()
    return np.frombuffer(image.constBits(), np.uint8).reshape(image.height(), -1, 4)[..., :3].copy()


def lightness(view, x_mm, y_mm):
    x, y = view.to_px().map(QPointF(x_mm, y_mm)).toPoint().toTuple()
    return pixels(view)[y - 1 : y + 2, x].mean(axis=1).min()


def centre(weights):
    rows, columns = np.indices(weights.shape)
    return np.average(columns, weights=weights), np.average(rows, weights=weights)


@pytest.mark.parametrize(
    ("size", "whole_page", "turned_deg"),
    [((600, 400), False, 0), ((300, 700), True, 0), ((900, 500), False, 90)],
)
def test_an_overlay_lies_exactly_on_the_ink_that_the_model_saw(view, size, whole_page, turned_deg):
    frame = Stroke(np.array([[60.0, 30], [180, 30], [180, 90], [60, 90], [60, 30]]))
    dot, stray = Stroke(np.array([[150.0, 45]])), Stroke(np.array([[5.0, 145]]))
    seen = canonical(Ink((frame, dot), (200, 150)))
    values = seen.image.copy()
    values[:30], values[-30:], values[:, :30], values[:, -30:] = 0, 0, 0, 0
    view.resize(*size)
    view.show_whole_page(whole_page)
    view.show_drawing(Drawing(Ink((frame, stray), (200, 150))), turned_deg)
    bare = pixels(view).astype(int)
    view.show_overlay(Overlay(kind="heat", values=values.tolist(), box_mm=seen.box_mm), 1)
    shade = np.abs(pixels(view) - bare).sum(axis=2)
    view.show_drawing(Drawing(Ink((frame, dot, stray), (200, 150))), turned_deg)
    assert centre(shade) == pytest.approx(centre(np.abs(pixels(view) - bare).sum(axis=2)), abs=0.5)


def test_opacity_fades_the_overlay_and_never_hides_the_ink(view):
    overlay = Overlay(kind="signed", values=[[9.0]], box_mm=(0, 0, 200, 150))
    shades = []
    for opacity in (0, 0.5, 1):
        view.show_overlay(overlay, opacity)
        shades.append(lightness(view, 70, 55))
        assert lightness(view, 70, 30) < 60
    assert 255 == shades[0] > shades[1] > shades[2]


@pytest.mark.parametrize("colouring", [shading.by_order, shading.by_speed])
def test_later_or_faster_ink_is_lighter(view, colouring):
    view.show_shading(colouring(SLOW_THEN_FAST))
    assert lightness(view, 70, 80) > lightness(view, 70, 30) + 20


def test_colourings_are_withheld_where_the_ink_cannot_support_them():
    strokes = SLOW_THEN_FAST.strokes
    assert shading.by_speed(SLOW_THEN_FAST).most == "200 mm/s (nominal)"
    assert shading.by_speed(Ink(strokes, (200, 150), "mouse")) is None
    assert shading.by_order(Ink(strokes, (200, 150), "paper")) is None


def test_marks_and_highlights_are_painted_where_they_belong(view):
    view.show_marks([Mark(points_mm=((30, 50), (50, 50)), tone="found")])
    view.highlight([((100, 60),)])
    assert lightness(view, 40, 50) < 240 and lightness(view, 100, 60) < 240
    assert lightness(view, 70, 55) == 255


@pytest.fixture
def replay(qtbot, view):
    replay = ReplayBar()
    qtbot.addWidget(replay)
    replay.moved.connect(view.show_samples)
    replay.show_ink(SLOW_THEN_FAST, pauses_ms=[(3500, 63_500)])
    return replay


def test_the_scrubber_shows_the_ink_so_far_and_skips_the_examiners_pause(view, replay):
    assert replay.position.text() == "Stroke 2 of 2\n4.5 of 4.5 s"
    for time_ms, expected in (
        (2000, [1, 0, 0]),
        (4400, [1, 1, 1]),
        (3200, [1, 1, 0]),
        (0, [0] * 3),
    ):
        replay.scrubber.setValue(time_ms)
        spots = ((40, 30), (100, 30), (40, 80))
        assert [lightness(view, *spot) < 100 for spot in spots] == expected


def test_stepping_goes_stroke_by_stroke(view, replay):
    shown = []
    for control in (replay.back, replay.back, replay.back, replay.forward, replay.forward):
        control.click()
        shown.append(view.samples_shown)
    assert shown == [101, 0, 0, 101, None]


def test_playing_runs_to_the_end_and_stops(qtbot, view, replay):
    for _ in range(3):
        replay.rate.click()
    replay.play.click()
    assert view.samples_shown == 0
    qtbot.waitUntil(lambda: replay.play.text() == "Play")
    assert view.samples_shown is None


@pytest.mark.parametrize("strokes", [(), (Stroke(np.array([[5.0, 5.0]])),)])
def test_a_blank_page_or_one_dot_can_be_shown(view, replay, strokes):
    ink = Ink(strokes, (200, 150))
    view.show_drawing(Drawing(ink))
    view.show_shading(shading.by_order(ink))
    replay.show_ink(ink)
    assert (pixels(view).min() < 200) == bool(strokes)
