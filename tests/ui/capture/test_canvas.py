"""Each fault that pens, drivers and palms are known for, sent through the real canvas."""

import json

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from PySide6.QtCore import QCoreApplication, QEvent, QPoint, QPointF, Qt
from PySide6.QtGui import QFocusEvent
from PySide6.QtTest import QTest
from PySide6.QtWidgets import QApplication

from mcidesk.ink import kinematics
from mcidesk.ink.canonical import canonical
from mcidesk.ink.strokes import Ink, Stroke
from mcidesk.scoring.scorer import Scorer
from mcidesk.tasks.spec import Drawing
from tests.benchmarks import pen as benchmark
from tests.support import pen
from tests.support.pen import LEFT, MOUSE, MOVE, NONE, PRESS, RELEASE, RIGHT, SKIN
from tests.support.visits import make_drawing


@pytest.fixture
def page(qtbot):
    canvas, strokes = pen.open_canvas()
    qtbot.addWidget(canvas)
    return canvas, pen.Hand(canvas), strokes


def xs(strokes):
    return [stroke.xy_mm[:, 0].round(6).tolist() for stroke in strokes]


def inked(canvas, x_mm, y_mm):
    spot = canvas.to_px().map(QPointF(x_mm, y_mm)).toPoint()
    return canvas.grab().toImage().pixelColor(spot).lightness() < 200


def test_position_time_pressure_and_tilt_are_kept_and_painted(page):
    canvas, hand, strokes = page
    canvas.grab()
    hand.send(PRESS, 10.03, 20.07, pressure=0.25, tilt=(10, -5), stamp_ms=7000)
    hand.send(MOVE, 19.11, 20.07, pressure=0.75, tilt=(12, -6), stamp_ms=7008, after_ms=8.5)
    assert inked(canvas, 15, 20)
    hand.send(RELEASE, 19.11, 20.07, stamp_ms=7008)
    [stroke] = strokes
    assert stroke.xy_mm == pytest.approx(np.array([[10.03, 20.07], [19.11, 20.07]]))
    assert np.diff(stroke.t_ms) == pytest.approx([8.5])
    assert stroke.event_ms.tolist() == [7000, 7008]
    assert stroke.pressure.tolist() == [0.25, 0.75]
    assert stroke.tilt_deg.tolist() == [[10, -5], [12, -6]]


def test_a_pen_that_arrives_as_a_mouse_is_recorded_as_one_without_pressure(page):
    canvas, hand, strokes = page
    sources = []
    canvas.stroke_finished.connect(lambda _, device: sources.append(device.source))
    hand.line((10, 10), (20, 10), device=MOUSE)
    assert sources == ["mouse"]
    assert xs(strokes) == [[10, 20]]
    assert strokes[0].pressure is None and strokes[0].tilt_deg is None


@pytest.mark.parametrize(("device", "pressure"), [(pen.PLAIN_STYLUS, 0.5), (pen.STYLUS, 0.0)])
def test_a_pen_that_senses_no_pressure_draws_and_none_is_invented(page, device, pressure):
    _, hand, strokes = page
    hand.line(*[(x, 10) for x in range(40)], device=device, pressure=pressure)
    assert xs(strokes) == [list(range(40))]
    assert strokes[0].pressure is None


def test_event_compression_is_turned_off(qtbot):
    attributes = Qt.ApplicationAttribute
    compressions = (attributes.AA_CompressHighFrequencyEvents, attributes.AA_CompressTabletEvents)
    for attribute in compressions:
        QCoreApplication.setAttribute(attribute, True)
    qtbot.addWidget(pen.open_canvas()[0])
    assert not any(map(QCoreApplication.testAttribute, compressions))


@pytest.mark.parametrize("order", [(pen.STYLUS, MOUSE), (MOUSE, pen.STYLUS)])
def test_mouse_events_beside_the_pens_do_not_double_the_stroke(page, order):
    canvas, hand, strokes = page
    for kind, x in ((PRESS, 10), (MOVE, 20), (MOVE, 30), (RELEASE, 30)):
        for device in order:
            y = 50 if device is MOUSE else 10
            hand.send(kind, x, y, device=device, after_ms=1, stamp_ms=x)
    assert xs(strokes) == [[10, 20, 30]]
    assert strokes[0].pressure is not None
    assert not inked(canvas, 10, 50)


def test_the_mouse_works_again_once_the_pen_has_gone(page):
    _, hand, strokes = page
    hand.send(MOVE, 5, 5, buttons=NONE, pressure=0)
    hand.line((10, 10), (20, 10), device=MOUSE)
    hand.now_ms += 600
    hand.line((30, 10), (40, 10), device=MOUSE)
    assert xs(strokes) == [[30, 40]]


def test_a_repeated_press_continues_the_stroke(page):
    _, hand, strokes = page
    for kind, x in ((PRESS, 10), (PRESS, 10), (MOVE, 11), (PRESS, 12), (MOVE, 13), (RELEASE, 13)):
        hand.send(kind, x, 10, stamp_ms=x)
    assert xs(strokes) == [[10, 11, 12, 13]]


def test_a_second_pen_cannot_take_over_a_stroke(page):
    _, hand, strokes = page
    hand.send(PRESS, 10, 10)
    hand.line((90, 90), (95, 95), device=pen.OTHER_STYLUS)
    hand.send(MOVE, 20, 10)
    hand.send(RELEASE, 20, 10, after_ms=0)
    assert xs(strokes) == [[10, 20]]


def leave_range(canvas, hand):
    pen.send(canvas, QEvent.Type.TabletLeaveProximity, QPointF(), to=QApplication.instance())


def lose_focus(canvas, hand):
    QApplication.sendEvent(canvas, QFocusEvent(QEvent.Type.FocusOut))


def lose_the_window(canvas, hand):
    QApplication.sendEvent(canvas, QEvent(QEvent.Type.WindowDeactivate))


def hover_with_the_tip_still_reported(canvas, hand):
    for x in range(21, 41):
        hand.send(MOVE, x, 10, pressure=0)


def hover(canvas, hand):
    hand.send(MOVE, 30, 10, pressure=0, buttons=NONE)


@pytest.mark.parametrize(
    "sign", [leave_range, lose_focus, lose_the_window, hover_with_the_tip_still_reported, hover]
)
def test_a_lost_release_leaves_no_ink_while_hovering(page, sign):
    canvas, hand, strokes = page
    hand.send(PRESS, 10, 10)
    hand.send(MOVE, 20, 10)
    sign(canvas, hand)
    assert xs(strokes) == [[10, 20]]
    hand.send(MOVE, 80, 10, pressure=0)
    hand.line((90, 10), (100, 10))
    assert xs(strokes) == [[10, 20], [90, 100]]
    assert not inked(canvas, 25, 10) and not inked(canvas, 60, 10)


def test_a_press_elsewhere_after_a_lost_release_is_a_new_stroke(page):
    _, hand, strokes = page
    hand.send(PRESS, 10, 10)
    hand.line((60, 10), (70, 10))
    assert xs(strokes) == [[10], [60, 70]]


def test_a_light_patch_does_not_break_the_line(page):
    _, hand, strokes = page
    for x, pressure in enumerate([0.3, 0.1, 0, 0, 0, 0.1, 0.3]):
        hand.send(MOVE if x else PRESS, x, 10, pressure=pressure)
    hand.send(RELEASE, 6, 10, after_ms=0)
    assert xs(strokes) == [list(range(7))]


GLITCHES = [[(0, 0)], [(0, 0)] * 30, [(249, 149)], [(3, 140), (3.2, 140)]]


@pytest.mark.parametrize("device", [pen.STYLUS, MOUSE])
@pytest.mark.parametrize("glitch", GLITCHES[::2])
@pytest.mark.parametrize("rested_ms", [5, 900])
def test_a_jump_away_and_back_never_becomes_ink(page, device, glitch, rested_ms):
    canvas, hand, strokes = page
    for x in range(100, 110):
        hand.send(MOVE if x > 100 else PRESS, x, 60, device=device)
    hand.send(MOVE, *glitch[0], device=device, after_ms=rested_ms)
    for x in range(110, 120):
        hand.send(MOVE, x, 60, device=device, after_ms=5)
    canvas.lift()
    assert xs(strokes) == [list(range(100, 120))]
    assert not inked(canvas, *(np.add(glitch[0], (109, 60)) / 2))


@pytest.mark.parametrize("glitch", GLITCHES)
@pytest.mark.parametrize("place", [1, 10, 20])
def test_a_glitch_of_any_length_leaves_the_line_as_it_was(page, glitch, place):
    _, hand, strokes = page
    line = [(x, 60) for x in range(100, 120)]
    hand.line(*line[:place], *glitch, *line[place:], after_ms=5)
    assert xs(strokes) == [list(range(100, 120))]


def test_a_press_in_a_far_corner_is_dropped_and_a_real_leap_draws_no_line(page):
    canvas, hand, strokes = page
    near, far = ([(x, 60) for x in range(start, start + 10)] for start in (100, 200))
    hand.line((0, 0), *near, *far, after_ms=5)
    assert xs(strokes) == [list(range(100, 110)), list(range(200, 210))]
    assert not inked(canvas, 50, 30) and not inked(canvas, 150, 60)


@pytest.mark.parametrize(
    ("device", "dropped", "pressure"),
    [
        (pen.STYLUS, [5], lambda _: 0.5),
        (pen.STYLUS, range(5, 35), lambda x: 0.3 + x / 100),
        (pen.PLAIN_STYLUS, [5, 6, 20], lambda _: 0.5),
    ],
)
def test_a_dropped_flag_does_not_split_the_stroke(page, device, dropped, pressure):
    canvas, hand, strokes = page
    for x in range(40):
        buttons = NONE if x in dropped else LEFT
        hand.send(MOVE if x else PRESS, x, 10, device=device, pressure=pressure(x), buttons=buttons)
    canvas.lift()
    assert xs(strokes) == [list(range(40))]


def test_a_release_with_pressure_is_a_lift_only_if_the_pen_does_not_go_on(page, qtbot):
    _, hand, strokes = page
    for x, kind in enumerate((PRESS, MOVE, RELEASE, PRESS, MOVE, RELEASE)):
        hand.send(kind, x, 10, still_pressing=0.4)
    qtbot.waitUntil(lambda: xs(strokes) == [[0, 1, 3, 4, 5]])


def test_a_hovering_pen_that_repeats_its_last_pressure_leaves_no_ink(page):
    _, hand, strokes = page
    for x in range(40):
        hand.send(MOVE if x else PRESS, x, 10, buttons=LEFT if x < 5 else NONE)
    assert xs(strokes) == [list(range(5))]


def test_a_lost_press_does_not_lose_the_stroke(page):
    _, hand, strokes = page
    hand.send(MOVE, 10, 10)
    hand.send(MOVE, 20, 10)
    hand.send(RELEASE, 20, 10, after_ms=0)
    assert xs(strokes) == [[10, 20]]


def test_a_release_reported_in_a_far_corner_draws_no_line_to_it(page):
    _, hand, strokes = page
    hand.send(PRESS, 100, 100)
    hand.send(RELEASE, 0, 0)
    assert xs(strokes) == [[100]]


def test_a_rest_before_lifting_counts_as_time_on_the_page(page):
    _, hand, strokes = page
    hand.send(PRESS, 10, 10)
    hand.send(RELEASE, 10, 10, after_ms=900)
    assert np.ptp(strokes[0].t_ms) == pytest.approx(900)


def test_a_thumb_on_the_pens_switch_neither_draws_in_the_air_nor_stops_the_ink(page):
    _, hand, strokes = page
    hand.send(PRESS, 5, 5, button=RIGHT, buttons=RIGHT, pressure=0)
    hand.send(RELEASE, 5, 5, button=RIGHT)
    hand.send(PRESS, 10, 10)
    hand.send(PRESS, 20, 10, button=RIGHT, buttons=LEFT | RIGHT)
    hand.send(RELEASE, 30, 10, button=RIGHT, buttons=LEFT)
    hand.send(RELEASE, 30, 10, after_ms=0)
    hand.send(PRESS, 50, 10, button=RIGHT, buttons=RIGHT)
    hand.send(MOVE, 60, 10, buttons=RIGHT)
    hand.send(RELEASE, 60, 10, button=RIGHT, after_ms=0)
    assert xs(strokes) == [[10, 20, 30], [50, 60]]


def test_the_eraser_end_and_undo_remove_nothing(page, qtbot):
    canvas, hand, strokes = page
    hand.line((10, 10), (30, 10))
    hand.line((10, 10), (30, 10), device=pen.ERASER)
    qtbot.keyClick(canvas, Qt.Key.Key_Z, Qt.KeyboardModifier.ControlModifier)
    assert len(strokes) == 2 and inked(canvas, 20, 10)


def test_a_palm_neither_draws_nor_steals_the_stroke(page):
    canvas, hand, strokes = page

    def palm():
        pen.touch(canvas, QPoint(400, 400), QPoint(440, 400))
        hand.line((100, 100), (110, 100), device=SKIN)

    palm()
    hand.send(PRESS, 10, 10)
    palm()
    hand.send(MOVE, 20, 10)
    hand.send(RELEASE, 20, 10, after_ms=0)
    assert xs(strokes) == [[10, 20]]
    assert not inked(canvas, 105, 100)


def test_a_real_mouse_reaches_the_canvas_through_the_window_system(page):
    canvas, _, strokes = page
    QTest.mousePress(canvas.windowHandle(), LEFT, pos=QPoint(40, 40))
    QTest.mouseMove(canvas.windowHandle(), QPoint(80, 40))
    QTest.mouseRelease(canvas.windowHandle(), LEFT, pos=QPoint(80, 40))
    assert strokes[0].xy_mm[[0, -1], 0].tolist() == [10, 20]


def test_a_page_on_a_smaller_window_keeps_its_millimetres_and_its_ink(page):
    canvas, hand, strokes = page
    hand.line((10, 10), (30, 10))
    canvas.resize(500, 500)
    pen.send(canvas, PRESS, QPointF(250.5, 250))
    canvas.lift()
    assert strokes[1].xy_mm.tolist() == [[125.25, 75]]
    assert inked(canvas, 20, 10)


def test_the_canvas_paints_its_own_cursor_under_a_hovering_pen(page):
    canvas, hand, _ = page
    blank = canvas.grab().toImage()
    hand.send(MOVE, 50, 50, buttons=NONE, pressure=0)
    assert canvas.cursor().shape() == Qt.CursorShape.BlankCursor
    assert canvas.grab().toImage() != blank
    leave_range(canvas, hand)
    assert canvas.grab().toImage() == blank


@pytest.mark.parametrize("stamp_ms", [lambda _: 0, lambda i: i * 5 // 100 * 100])
def test_zero_or_coarse_time_stamps_still_give_the_true_speed(page, stamp_ms):
    _, hand, strokes = page
    for i in range(200):
        hand.send(MOVE if i else PRESS, 10 + i / 4, 10, stamp_ms=stamp_ms(i))
    hand.canvas.lift()
    assert strokes[0].event_ms.tolist() == [stamp_ms(i) for i in range(200)]
    movement = kinematics.movement(Ink(tuple(strokes), (250, 150)))
    assert movement.speed_mm_s == pytest.approx(50, rel=0.02)


EVENTS = st.tuples(
    st.sampled_from([PRESS, MOVE, MOVE, RELEASE]),
    st.sampled_from([pen.STYLUS, pen.OTHER_STYLUS, pen.PLAIN_STYLUS, MOUSE, SKIN]),
    st.sampled_from([0.0, 0.4]),
    st.sampled_from([0, 5, 80, 3000]),
    st.sampled_from([-20.0, 10.0, 11.0, 400.0, float("nan")]),
)


@given(st.lists(EVENTS, max_size=40))
def test_any_muddle_of_events_gives_ordered_finite_strokes(qapp, events):
    canvas, strokes = pen.open_canvas((200, 100))
    hand = pen.Hand(canvas)
    for kind, device, pressure, after_ms, x in events:
        hand.send(kind, x, 10, device=device, pressure=pressure, after_ms=after_ms)
    canvas.close()
    assert not canvas.recorder.drawing
    assert all(len(s.xy_mm) and np.isfinite(s.xy_mm).all() for s in strokes)
    assert (np.diff(np.concatenate([[0], *(s.t_ms for s in strokes)])) >= 0).all()


def recorded_inks(folder):
    """The formats of three public sets, as strokes."""
    clock = json.loads((folder / "dfki-clock.json").read_text())["strokes"]
    most = max(max(stroke["pressure"]) for stroke in clock)
    yield [
        Stroke(
            np.column_stack([s["x"], s["y"]]),
            np.array(s["timestamp"], float) - clock[0]["timestamp"][0],
            pressure=np.array(s["pressure"]) / most,
        )
        for s in clock
    ]
    for line in (folder / "quickdraw-clocks.ndjson").read_text().splitlines():
        yield [Stroke(np.array(s, float).T) for s in json.loads(line)["drawing"]]
    for path in sorted(folder.glob("spiral-*.txt")):
        table = np.loadtxt(path, delimiter=";")
        table = table[table[:, 3] > 0]
        lifts = np.flatnonzero((np.diff(table[:, 5]) > 50) | (np.diff(table[:, 6]) != 0)) + 1
        yield [
            Stroke(part[:, :2], part[:, 5] - table[0, 5], pressure=part[:, 3] / 1024)
            for part in np.split(table, lifts)
        ]


def test_recorded_pens_are_replayed_with_no_sample_lost(page, real_data):
    canvas, _, strokes = page
    samples = 0
    for recorded in recorded_inks(real_data / "pen"):
        ink = pen.fitted(Ink(tuple(recorded), (1, 1)), canvas)
        strokes.clear()
        canvas.show_page(Drawing(Ink((), (250, 150))), 4)
        pen.draw(canvas, ink)
        for sent, kept in zip(ink.strokes, strokes, strict=True):
            np.testing.assert_allclose(kept.xy_mm, sent.xy_mm, atol=1e-9)
            if sent.pressure is not None:
                np.testing.assert_allclose(kept.pressure, sent.pressure, atol=1e-6)
                np.testing.assert_allclose(np.diff(kept.t_ms), np.diff(sent.t_ms), atol=1e-3)
            samples += len(kept.xy_mm)
    print(f"{samples} samples")
    assert samples > 30_000


@pytest.mark.parametrize("window", benchmark.WINDOWS)
def test_the_models_image_does_not_depend_on_the_window(qapp, window):
    ink = make_drawing("cube").ink
    redrawn = benchmark.through_canvas(ink, *window)
    assert np.abs(canonical(redrawn).image - canonical(ink).image).mean() < 0.002


def test_real_drawings_score_the_same_by_pen_as_by_file(qapp, real_data, real_encoder):
    scorer = Scorer("cpu")
    for person in sorted((real_data / "triplets" / "images").iterdir())[:2]:
        assert max(benchmark.probability_gaps(scorer, person)) < 0.02


def test_the_latency_benchmark_paints_every_sample(qapp):
    assert len(benchmark.latencies_ms(300, (400, 300))) == 300
