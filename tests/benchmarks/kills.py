"""How much of a line is lost when the app is killed before the pen is lifted.

python -m tests.benchmarks.kills [KILLS]

Each victim is a fork that draws a trail in real time, and is killed at a random moment. Several
draw at once, each into records of its own, as they mostly wait for the pen's next sample.
"""

import itertools
import json
import mmap
import multiprocessing
import os
import random
import signal
import sys
import time
from pathlib import Path
from tempfile import TemporaryDirectory

import numpy as np

from mcidesk.records import keys
from mcidesk.records.models import Patient
from mcidesk.records.store import Store
from mcidesk.workflow.recorder import Device, Recorder, Sample
from mcidesk.workflow.sitting import TICK_MS, Sitting
from tests.support.stores import CHEAP_ARGON2, PASSPHRASE

PEN = Device(1, "Test pen", "pen")
SAMPLE_MS = 10
KILLED_AFTER_S = (0.3, 2.3)
AT_ONCE = 20


class _Unwatched:
    def sampled(self, sample, first):
        pass


def point_mm(number):
    return 100 + 60 * np.sin(number / 90), 75 + 50 * np.sin(number / 70)


def draw_for_ever(home, began):
    """One line, with the calls that the capture page makes."""
    store = Store.at(home)
    store.unlock(PASSPHRASE)
    sitting = Sitting(store, store.visits.start(1, ["trail"]).id)
    sitting.begin("trail", (200, 150))
    sitting.outbox.flush()
    pen, first_ms = Recorder(_Unwatched()), sitting.clock_ms()
    began[0] = time.monotonic()
    pen.press(PEN, Sample(*point_mm(0), first_ms, 0))
    for number in itertools.count(1):
        due_ms = first_ms + number * SAMPLE_MS
        time.sleep(max(0, due_ms - sitting.clock_ms()) / 1000)
        pen.move(PEN, Sample(*point_mm(number), due_ms, 0), touching=True)
        if number % (TICK_MS // SAMPLE_MS) == 0:
            sitting.tick(pen)


def kill_once(home, after_s):
    """The milliseconds of line lost, and whether what is left is true and can be resumed."""
    began = np.frombuffer(mmap.mmap(-1, 8))
    if (child := os.fork()) == 0:
        try:
            draw_for_ever(home, began)
        finally:
            os._exit(1)
    while not began[0]:
        assert os.waitpid(child, os.WNOHANG)[0] == 0, "the records could not be used again"
        time.sleep(0.02)
    time.sleep(after_s)
    drawn_ms = 1000 * (time.monotonic() - began[0])
    os.kill(child, signal.SIGKILL)
    assert os.WIFSIGNALED(os.waitpid(child, 0)[1]), "it ended before it was killed"
    with Store.at(home) as store:
        store.unlock(PASSPHRASE)
        sitting = Sitting(store, store.visits.ids()[-1])
        resumable = sitting.outbox.flush() and sitting.open and not sitting.running
    ink = sitting.open.ink
    expected = np.column_stack(point_mm(np.arange(len(ink.points_mm))))
    sound = resumable and len(ink.strokes) <= 1 and np.allclose(ink.points_mm, expected)
    return drawn_ms - SAMPLE_MS * max(0, len(expected) - 1), bool(sound)


def kill_often(delays_s):
    keys.ARGON2_COST = CHEAP_ARGON2
    with TemporaryDirectory() as folder:
        with Store.at(home := Path(folder)) as store:
            store.create(PASSPHRASE)
            store.patients.add(Patient(name="Testa Placeholder"))
        found = [kill_once(home, after_s) for after_s in delays_s]
        with Store.at(home) as store:
            store.unlock(PASSPHRASE)
            store.verify()
    return found


def main(kills=1000):
    chance = random.Random(0)
    delays_s = [chance.uniform(*KILLED_AFTER_S) for _ in range(kills)]
    shares = [delays_s[lane::AT_ONCE] for lane in range(min(kills, AT_ONCE))]
    with multiprocessing.get_context("fork").Pool(len(shares)) as pool:
        lost_ms, sound = np.concatenate(pool.map(kill_often, shares, 1)).T
    figures = {
        "kills": len(lost_ms),
        "unsound": int((sound == 0).sum()),
        "median_lost_ms": round(np.median(lost_ms)),
        "most_lost_ms": round(lost_ms.max()),
        "over_a_second": int((lost_ms > 1000).sum()),
    }
    print(json.dumps(figures))


if __name__ == "__main__":
    main(*map(int, sys.argv[1:]))
