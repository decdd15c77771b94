"""The pen's two figures: how soon ink is painted, and whether pen and file score alike.

python -m tests.benchmarks.pen [FOLDER of people with clock.png, copy.png and trail.png]
"""

import sys
import tempfile
import threading
import time
from contextlib import contextmanager, nullcontext
from dataclasses import replace
from pathlib import Path

import numpy as np
from PySide6.QtCore import QEvent, QObject
from PySide6.QtWidgets import QApplication

from mcidesk.ink.strokes import Ink
from mcidesk.paper.reading import read_drawing
from mcidesk.records.models import Patient
from mcidesk.records.store import Store
from mcidesk.scoring.scorer import Scorer
from mcidesk.tasks.spec import Drawing
from mcidesk.workflow.sitting import Sitting
from tests.support import pen
from tests.support.visits import SCREEN, make_drawing

WINDOWS = (((800, 480), 3.8), ((1280, 612), 4.7), ((1920, 918), 6.5), ((3840, 1940), 11.1))
"""The page's size in pixels, and pixels to the millimetre."""
_FILES = {"clock": "clock.png", "cube": "copy.png", "trail": "trail.png"}
_STROKE_SAMPLES = 250


class _PaintCounter(QObject):
    count = 0

    def eventFilter(self, watched, event):
        self.count += event.type() == QEvent.Type.Paint
        return False


def latencies_ms(samples=100_000, size_px=(1920, 918), store=None, clock=time.perf_counter):
    """From making each pen event until its ink is painted and flushed to the window system.

    With a store, each finished stroke is saved as it is in a visit.
    """
    canvas, _ = pen.open_canvas(size_px)
    paints, hand, sitting = _PaintCounter(), pen.Hand(canvas), None
    canvas.installEventFilter(paints)
    page_mm = np.array(size_px) / 4
    if store is not None:
        patient = store.patients.add(Patient(name="Benchmark"))
        sitting = Sitting(store, store.visits.start(patient.id, ["clock"]).id)
        sitting.begin("clock", tuple(page_mm))
        canvas.stroke_finished.connect(lambda *stroke: sitting.add_stroke(*stroke))
    turns = np.arange(samples)[:, None] * [0.0031, 0.0047]
    taken_s = []
    for index, point in enumerate((page_mm / 2 * (1 + 0.9 * np.sin(turns))).tolist()):
        place = index % _STROKE_SAMPLES
        kind = (
            pen.PRESS if place == 0 else pen.RELEASE if place == _STROKE_SAMPLES - 1 else pen.MOVE
        )
        painted, start_s = paints.count, clock()
        hand.send(kind, *point)
        QApplication.processEvents()
        taken_s.append(clock() - start_s)
        assert paints.count > painted, "the sample was not painted"
    canvas.close()
    assert sitting is None or sitting.outbox.flush()
    return np.array(taken_s) * 1000


@contextmanager
def scoring_meanwhile():
    """Score new drawings on another thread, without a break."""
    scorer, stop = Scorer("cpu"), threading.Event()
    scorer.load()

    def score():
        seed = 0
        while not stop.is_set():
            seed += 1
            scorer.assess({task: make_drawing(task, seed) for task in SCREEN})

    worker = threading.Thread(target=score)
    worker.start()
    try:
        yield
    finally:
        stop.set()
        worker.join()


def pen_to_ink_ms(samples=100_000, *, scoring=False, clock=time.perf_counter):
    """The 99th percentile over the first and the last tenth of the samples, and over all."""
    with tempfile.TemporaryDirectory() as home, Store.at(Path(home)) as store:
        store.create("a passphrase for the benchmark")
        with scoring_meanwhile() if scoring else nullcontext():
            taken_ms = latencies_ms(samples, store=store, clock=clock)
    parts = {
        "first": taken_ms[: samples // 10],
        "last": taken_ms[-samples // 10 :],
        "all": taken_ms,
    }
    return {name: float(np.percentile(part, 99)) for name, part in parts.items()}


def through_canvas(ink, size_px, px_per_mm, device=pen.STYLUS):
    """The ink as recorded when it is drawn on a window. A mouse is rounded to whole pixels."""
    canvas, strokes = pen.open_canvas(size_px, px_per_mm)
    ink = pen.fitted(ink, canvas)
    if device is pen.MOUSE:
        whole = (replace(s, xy_mm=np.rint(s.xy_mm * px_per_mm) / px_per_mm) for s in ink.strokes)
        ink = replace(ink, strokes=tuple(whole))
    pen.draw(canvas, ink, device=device)
    canvas.close()
    return Ink(tuple(strokes), tuple(np.array(size_px) / px_per_mm))


def probability_gaps(scorer, person, device=pen.STYLUS):
    """For each window, how far a person's redrawn files score from the files themselves."""

    def probability(inks):
        drawings = {task: Drawing(ink) for task, ink in inks.items()}
        return scorer.assess(drawings).screening.probability

    traced = {task: read_drawing(person / name) for task, name in _FILES.items()}
    by_file = probability(traced)
    redrawn = ({t: through_canvas(i, *size, device) for t, i in traced.items()} for size in WINDOWS)
    return [abs(probability(inks) - by_file) for inks in redrawn]


def main(folder=None):
    if folder is None:
        for scoring in (False, True):
            figures = pen_to_ink_ms(scoring=scoring)
            text = ", ".join(f"{name} {ms:.2f} ms" for name, ms in figures.items())
            print(f"99th percentile, saving{' and scoring' if scoring else ''}: {text}")
        return
    scorer, people = Scorer("cpu"), sorted(Path(folder).iterdir())
    for name, device in (("pen", pen.STYLUS), ("mouse", pen.MOUSE)):
        gaps = np.array([probability_gaps(scorer, person, device) for person in people])
        for (size_px, _), column in zip(WINDOWS, gaps.T, strict=True):
            figures = f"mean {column.mean():.5f}, largest {column.max():.5f}"
            print(f"{name}, {size_px}, {len(people)} people: {figures}", flush=True)


if __name__ == "__main__":
    app = QApplication([])
    main(*sys.argv[1:])
