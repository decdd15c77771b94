"""Run as a program: kills a process that is giving visits, again and again, and checks the store.

It forks, which spares 100 start-ups, and so must run outside the test process and its threads.
"""

import json
import os
import random
import shutil
import signal
import sys
import time
from collections import Counter
from pathlib import Path

import numpy as np

from mcidesk.ink.strokes import Ink, Stroke
from mcidesk.records import keys
from mcidesk.records.models import Patient
from mcidesk.records.store import Store
from mcidesk.tasks.spec import Drawing
from tests.support.stores import CHEAP_ARGON2, PASSPHRASE

BATTERY = ("clock", "cube", "trail")
STROKES_PER_TEST = 6


def stroke(number):
    xy = np.random.default_rng(number).random((5 + number * 37 % 200, 2))
    return Stroke(xy, t_ms=np.arange(len(xy)) + float(number))


def give_visits(home, report):
    """Carry on from whatever the store holds, reporting each step once it has returned."""
    store = Store.at(home)
    report(b"u")
    store.unlock(PASSPHRASE)
    while True:
        ids = store.visits.ids()
        visit = store.visits.get(ids[-1]) if ids else None
        step = b"."
        if visit is None or visit.signature:
            store.visits.start(1, BATTERY)
        elif not visit.remaining():
            store.visits.sign(visit.id)
        elif (attempt := visit.attempt(visit.remaining()[0])) is None:
            store.attempts.begin(visit.id, visit.remaining()[0], Drawing(Ink((), (200, 150))))
        elif len(attempt.ink.strokes) == STROKES_PER_TEST:
            store.attempts.finish(attempt.id)
        else:
            number = (attempt.id - 1) * STROKES_PER_TEST + len(attempt.ink.strokes)
            store.attempts.add_stroke(attempt.id, stroke(number))
            step = b"s"
        report(step)


def kill_once(home, chance):
    """The number of strokes that the process had been told were saved."""
    reading, writing = os.pipe()
    child = os.fork()
    if child == 0:
        try:
            give_visits(home, lambda step: os.write(writing, step))
        finally:
            os._exit(1)
    os.close(writing)
    with os.fdopen(reading, "rb", buffering=0) as pipe:
        steps = b"".join(pipe.read(1) for _ in range(chance.randint(1, 6)))
        time.sleep(chance.uniform(0, 0.003))
        os.kill(child, signal.SIGKILL)
        _, status = os.waitpid(child, 0)
        assert os.WIFSIGNALED(status), "the visit could not be resumed"
        return (steps + pipe.read()).count(b"s")


def stored_strokes(home):
    """Read from a copy, so that the next process meets the files as the kill left them."""
    copy = home.with_name("copy")
    shutil.rmtree(copy, ignore_errors=True)
    shutil.copytree(home, copy)
    with Store.at(copy) as store:
        store.unlock(PASSPHRASE)
        visits = store.visits.history(1)
    return [stroke for visit in visits for a in visit.attempts for stroke in a.ink.strokes]


def main(home, kills):
    keys.ARGON2_COST = CHEAP_ARGON2
    with Store.at(home) as store:
        store.create(PASSPHRASE)
        store.patients.add(Patient(name="Testa Placeholder"))
    chance, tally, held = random.Random(0), Counter(lost=0, altered=0), 0
    expected = []
    for _ in range(kills):
        promised = held + kill_once(home, chance)
        strokes = stored_strokes(home)
        held = len(strokes)
        expected += map(stroke, range(len(expected), held))
        tally["kills"] += 1
        tally["lost"] += max(0, promised - held)
        tally["altered"] += sum(
            not (np.array_equal(a.xy_mm, b.xy_mm) and np.array_equal(a.t_ms, b.t_ms))
            for a, b in zip(strokes, expected, strict=False)
        )
    with Store.at(home) as store:
        store.unlock(PASSPHRASE)
        store.verify()
        signed = sum(summary.signed for summary in store.visits.summaries(1))
    print(json.dumps({**tally, "strokes": held, "signed": signed}))


if __name__ == "__main__":
    main(Path(sys.argv[1]), int(sys.argv[2]))
