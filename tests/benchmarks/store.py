"""Search and opening a visit, with 10,000 patients and 50,000 visits against 100 patients.

python -m tests.benchmarks.store

The visit that is opened is a real full battery. The others are copies of a signed brief screen
with one short stroke to a test, which keeps the large store under 1 GB.
"""

import random
import statistics
import tempfile
import time
from pathlib import Path

from mcidesk.ink.strokes import Stroke
from mcidesk.records import samples
from mcidesk.records.store import Store
from tests.support.stores import PASSPHRASE
from tests.support.visits import FULL, add_visit, make_drawing, make_patient

VISITS_EACH = 5
SYLLABLES = ["an", "bel", "cor", "da", "el", "fin", "gar", "hol", "is", "jon", "ka", "lu", "mé"]


def build(store, patients):
    """Fill a new store, and return the id of its one full battery."""
    chance = random.Random(0)
    model = add_visit(store, signed=True)
    stroke = samples.pack(Stroke(model.attempts[0].ink.points_mm[:20]))
    with store.together():
        for number in range(patients - 1):
            name = " ".join("".join(chance.choices(SYLLABLES, k=3)).title() for _ in range(2))
            store.patients.add(make_patient(name=name, record_number=f"R{number:06}"))
    # Copied row by row: drawing and signing each of 50,000 visits would take many minutes.
    with store.together():
        for number in range(patients * VISITS_EACH - 2):
            _copy_visit(store.database, model.id, 1 + number % patients, stroke)
    return add_visit(store, store.patients.get(patients // 2), FULL, signed=True).id


def _copy_visit(database, model_id, patient_id, stroke):
    visit_id = database.insert(
        """INSERT INTO visits (patient_id, filed_uid, started_s, under_way, uid)
           SELECT id, uid, 0, 0, hex(randomblob(16)) FROM patients WHERE id = ?""",
        (patient_id,),
    )
    database.insert(
        """INSERT INTO versions
           SELECT ?1, 1, 1, band, json_set(details, '$.id', ?1, '$.patient.id', ?2), assessment
           FROM versions WHERE visit_id = ?3""",
        (visit_id, patient_id, model_id),
    )
    for _ in range(3):
        attempt_id = database.insert(
            "INSERT INTO attempts (visit_id, takes_strokes) VALUES (?, 0)", (visit_id,)
        )
        database.insert("INSERT INTO strokes VALUES (NULL, ?, ?)", (attempt_id, stroke))


def time_store(patients, repeats=7):
    """Median CPU and wall ms by action, each just after unlocking: SQLite's cache is cold."""
    with tempfile.TemporaryDirectory() as home, Store.at(Path(home)) as store:
        store.create(PASSPHRASE)
        full_id = build(store, patients)
        page = make_drawing("clock")
        drawing = store.attempts.begin(store.visits.start(1, ("clock",)).id, "clock", page)
        actions = {
            "list": store.patients.search,
            "search, many found": lambda: store.patients.search("ka"),
            "search, one found": lambda: store.patients.search("T-0001"),
            "open a full battery": lambda: store.visits.view(full_id),
            "visits under way": store.visits.under_way,
            "save a stroke": lambda: store.attempts.add_stroke(drawing.id, page.ink.strokes[0]),
        }
        times = {name: [] for name in actions}
        for _ in range(repeats):
            for name, action in actions.items():
                store.unlock(PASSPHRASE)
                cpu, wall = time.process_time(), time.perf_counter()
                action()
                times[name].append((time.process_time() - cpu, time.perf_counter() - wall))
    return {
        name: tuple(1000 * statistics.median(clock) for clock in zip(*pairs, strict=True))
        for name, pairs in times.items()
    }


def main():
    small, large = time_store(100), time_store(10_000)
    print(f"{'ms of CPU (wall)':22}{'100 patients':>16}{'10,000 patients':>18}")
    for name in small:
        cells = [f"{cpu:.1f} ({wall:.1f})" for cpu, wall in (small[name], large[name])]
        print(f"{name:22}{cells[0]:>16}{cells[1]:>18}")


if __name__ == "__main__":
    main()
