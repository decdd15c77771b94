import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

from mcidesk.errors import Refusal
from mcidesk.tasks import trail_layout
from mcidesk.tasks.catalog import TASKS
from mcidesk.tasks.faults import fault_text
from mcidesk.tasks.spec import Drawing
from mcidesk.tasks.trail.forms import in_form
from mcidesk.tasks.trail.reader import read_long_trail, read_trail
from tests.support.shapes import PAGE_MM, paper_ink, pen_ink, values
from trainer.synthetic.trail import draw_trail

SHORT = TASKS["trail"].stimulus(PAGE_MM, False)
CENTRES = {target.label: np.array(target.centre_mm) for target in SHORT.targets}
RIGHT = "1A2B3C4D5E"


def lines(strokes):
    return [[CENTRES[label] for label in stroke] for stroke in strokes.split()]


def words(reading):
    return [fault_text(fault) for fault in reading.faults]


def followed(strokes):
    return read_trail(Drawing(pen_ink(*lines(strokes)), SHORT))


def pictured(strokes):
    return read_trail(Drawing(paper_ink(*lines(strokes))))


@pytest.mark.parametrize("read", [followed, pictured])
@pytest.mark.parametrize(
    ("strokes", "in_order", "wrong", "crossings", "point"),
    [
        (RIGHT, 10, 0, 0, 1),
        ("1A2B3 3C4D5E", 10, 0, 0, 1),
        (RIGHT + "1", 10, 1, 0, 0),
        ("1A2B3C4 D5E", 7, 0, 0, 0),
        ("1A23B4CD5E", 3, 3, 0, 0),
        (RIGHT + " 4E", 10, 1, 1, 0),
    ],
)
def test_pen_and_picture_read_the_same_trail(read, strokes, in_order, wrong, crossings, point):
    reading = read(strokes)
    found = values(reading)
    assert found["targets_in_order"] == in_order
    assert found["wrong_connections"] == wrong
    assert found["crossings"] == (crossings if read is followed else None)
    assert reading.suggested == {"trail": point}


@pytest.mark.parametrize("strokes", ["1A232B3C4D5E", "1A23 2B3C4D5E"])
def test_an_error_put_right_at_once_keeps_the_point(strokes):
    reading = followed(strokes)
    assert (values(reading)["wrong_connections"], values(reading)["self_corrections"]) == (1, 1)
    assert reading.suggested == {"trail": 1}
    assert words(reading) == ["Joins 2–3, and puts it right at once"]


def test_lines_from_rim_to_rim_count():
    radius = SHORT.targets[0].radius_mm
    short = []
    for start, end in lines("1A A2 2B B3 3C C4 4D D5 5E"):
        step = 1.7 * radius * (end - start) / np.hypot(*(end - start))
        short.append([start + step, end - step])
    reading = read_trail(Drawing(pen_ink(*short), SHORT))
    assert (reading.suggested["trail"], values(reading)["lifts"]) == (1, 8)


def test_the_slowest_segment_is_named():
    ink = pen_ink(*lines("1A2B B3C4D5E"), lifts_ms={1: 6000})
    measures = read_trail(Drawing(ink, SHORT)).measures
    slowest = next(measure for measure in measures if measure.key == "slowest_segment_s")
    assert slowest.text.endswith("B to 3")
    travel_s = np.hypot(*(CENTRES["3"] - CENTRES["B"])) / 50
    assert slowest.value == pytest.approx(6 + travel_s, abs=0.1)


def test_a_picture_has_no_lifts_or_corrections():
    found = values(pictured(RIGHT))
    assert found["lifts"] is found["self_corrections"] is None


@pytest.mark.parametrize("read", [followed, pictured])
@pytest.mark.parametrize(
    ("strokes", "said", "missing"),
    [
        (RIGHT, [], 0),
        ("1A2B3C", ["Does not join C–4, 4–D, D–5, 5–E"], 4),
        ("1A2B3C4DE5", ["Wrongly joins D–E"], 1),
        ("1A2B3C4DE", ["Wrongly joins D–E", "Does not join D–5, 5–E"], 2),
        (RIGHT + " 34", ["Wrongly joins 3–4"], 0),
        (RIGHT + "1", ["Joins the last target back to the first"], 0),
        ("1A", ["Hardly any targets are joined"], 0),
    ],
)
def test_faults_are_named_and_missing_lines_marked(read, strokes, said, missing):
    reading = read(strokes)
    assert words(reading) == said
    assert sum(m.tone == "missing" for fault in reading.faults for m in fault.marks) == missing


@pytest.mark.parametrize("read", [followed, pictured])
def test_keeping_to_the_numbers_is_a_fault_of_its_own(read):
    assert words(read("1A2345E"))[0] == "Keeps to numbers or to letters: joins 2–3, 3–4, 4–5"


def test_right_lines_in_the_wrong_order_lose_the_point_for_a_reason():
    reading = followed("3C4D5E 1A2B3")
    assert [fault.code for fault in reading.faults] == ["trail_out_of_order"]
    assert reading.suggested == {"trail": 0}


@given(st.integers(0, 1000), st.floats(0, 0.7), st.floats(-180, 180))
def test_turning_a_picture_changes_only_the_turn(seed, impairment, degrees):
    ink = draw_trail(np.random.default_rng(seed), SHORT, impairment)
    plain, turned = (read_trail(Drawing(page)) for page in (ink, ink.turned(degrees)))
    assert (turned.turned_deg + degrees - plain.turned_deg + 5) % 360 == pytest.approx(5, abs=1)
    assert turned.suggested == plain.suggested == {"trail": impairment <= 0.25}


@pytest.mark.parametrize("seed", range(4))
def test_a_picture_on_another_layout_is_refused(seed):
    other = trail_layout.generate("site:other", RIGHT, seed).placed((0, 0), PAGE_MM)
    ink = paper_ink([target.centre_mm for target in other.targets])
    with pytest.raises(Refusal, match="another layout"):
        read_trail(Drawing(ink))
    drawn = pen_ink([target.centre_mm for target in other.targets])
    assert read_trail(Drawing(drawn, other)).suggested == {"trail": 1}


@pytest.mark.parametrize("form", ["turned", "mirrored", "dots"])
def test_a_printed_sheet_is_read_on_its_own_targets(form):
    stimulus = in_form(SHORT, form, PAGE_MM)
    centres = [target.centre_mm for target in stimulus.targets]
    for order, point in ((centres, 1), (centres[:-2] + centres[-1:], 0)):
        assert read_trail(Drawing(paper_ink(order), stimulus)).suggested == {"trail": point}


def test_a_mirrored_trail_is_refused():
    with pytest.raises(Refusal, match="another layout"):
        read_trail(Drawing(paper_ink([(240 - x, y) for x, y in lines(RIGHT)[0]])))


@pytest.mark.parametrize("corners", [2, 3, 12, 3000])
def test_a_scribble_is_a_failed_trail_and_not_another_layout(corners):
    scribble = np.random.default_rng(0).uniform(0, 150, (corners, 2))
    assert read_trail(Drawing(pen_ink(scribble, speed_mm_s=2000))).suggested == {"trail": 0}


@pytest.mark.parametrize("seed", range(6))
def test_scattered_dashes_are_a_failed_trail(seed):
    rng = np.random.default_rng(seed)
    spots = np.mgrid[0:150:30, 0:120:30].reshape(2, -1).T
    dashes = [[at, at + rng.normal(0, 13, 2)] for at in spots]
    assert read_trail(Drawing(pen_ink(*dashes))).suggested == {"trail": 0}


def test_an_imported_long_trail_is_not_read():
    assert read_long_trail(Drawing(paper_ink(*lines(RIGHT)))).measures == ()


@pytest.mark.parametrize("task", ["trail_a", "trail_b"])
class TestLongTrail:
    def reading(self, task, *orders):
        stimulus = TASKS[task].stimulus(PAGE_MM, False)
        ink = pen_ink(*([stimulus.targets[index].centre_mm for index in o] for o in orders))
        return TASKS[task].shape_measures(Drawing(ink, stimulus)), ink.strokes[0].t_ms[-1] / 1000

    def test_time_and_no_errors(self, task):
        reading, seconds = self.reading(task, range(25))
        assert reading.suggested == {"errors": 0, "time_s": pytest.approx(seconds, abs=0.8)}

    def test_going_back_along_a_wrong_line_is_one_error(self, task):
        reading, _ = self.reading(task, [*range(6), 20, *range(5, 25)])
        assert reading.suggested["errors"] == 1

    def test_the_same_wrong_line_three_times_is_three_errors(self, task):
        lifted = self.reading(task, [*range(6), 20], [5, 20], [5, 20], range(5, 25))[0]
        retraced = self.reading(task, [*range(6), 20, 5, 20, 5, 20, *range(5, 25)])[0]
        assert lifted.suggested["errors"] == retraced.suggested["errors"] == 3

    def test_an_error_that_the_examiner_corrected_still_counts(self, task):
        assert self.reading(task, [*range(6), 7], range(5, 25))[0].suggested["errors"] == 1

    def test_one_given_up_has_no_time(self, task):
        assert self.reading(task, range(12))[0].suggested == {"errors": 0}
