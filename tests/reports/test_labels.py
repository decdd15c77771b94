import numpy as np

from mcidesk.reports.labels import label_places
from mcidesk.tasks.spec import Mark
from tests.support.shapes import pen_ink

SIZE = np.array([14, 7])


def places(marks, ink):
    return [at for _, at in label_places(marks, ink, np.asarray, (200, 200), lambda _: SIZE)]


def test_labels_stay_near_their_marks_and_off_the_ink_and_each_other():
    line = [(20, 100), (180, 100)]
    first, second = places(
        [Mark(points_mm=line, tone="fault", label=n) for n in "12"], pen_ink(line)
    )
    for at in (first, second):
        assert 3 < abs(at[1] - 100) < 20 and abs(at[0] - 100) < 20
    assert (abs(first - second) >= SIZE - 1).any()


def test_a_label_at_the_edge_stays_in_the_picture():
    [at] = places([Mark(points_mm=[(0, 300)], tone="guide", label="1")], pen_ink([(5, 5), (9, 9)]))
    assert (at >= SIZE / 2 - 0.01).all() and (at <= 201 - SIZE / 2).all()
