"""What sharing costs: joining, a routine exchange, the wait for a signature, and the pen.

python -m tests.benchmarks.sharing [PATIENTS ...]

Each patient has one signed brief screen with 40 kB of ink, and ten audit entries.
"""

import os
import random
import statistics
import sys
import time
from pathlib import Path
from tempfile import TemporaryDirectory
from uuid import uuid4

import numpy as np
from PySide6.QtCore import QEventLoop, QTimer

from mcidesk.ink.strokes import Stroke
from mcidesk.records import keys, samples
from mcidesk.ui.app import application
from mcidesk.ui.sharer import Sharer
from mcidesk.ui.window import Window
from tests.benchmarks.pen import latencies_ms
from tests.support import postgres
from tests.support.postgres import Tablets
from tests.support.stores import CHEAP_ARGON2, PASSPHRASE
from tests.support.visits import add_visit, make_patient, sign

REPEATS = 15


def fill(store, patients):
    """Copied row by row, as drawing and signing each would take many minutes."""
    model, rows, rng = add_visit(store, signed=True), store.database.rows, np.random.default_rng(0)
    [(details, band, assessment)] = rows("SELECT details, band, assessment FROM versions")
    with store.together():
        for number in range(patients - 1):
            patient = store.patients.add(
                make_patient(name=f"P{number}", record_number=f"R{number}")
            )
            uids = {each.uid: str(uuid4()) for each in (model, *model.attempts)}
            visit_id = store.database.insert(
                """INSERT INTO visits (patient_id, filed_uid, uid, started_s, under_way)
                   VALUES (?, ?, ?, 0, 0)""",
                (patient.id, patient.uid, uids[model.uid]),
            )
            text = details
            for old, new in uids.items():
                text = text.replace(old, new)
            rows(
                "INSERT INTO versions VALUES (?, 1, 1, ?, ?, ?)", (visit_id, band, text, assessment)
            )
            rows("INSERT INTO seals SELECT ?, 1, findings, NULL FROM seals LIMIT 1", (visit_id,))
            for attempt in model.attempts:
                sql = "INSERT INTO attempts (visit_id, uid, takes_strokes) VALUES (?, ?, 0)"
                attempt_id = store.database.insert(sql, (visit_id, uids[attempt.uid]))
                for _ in range(12):
                    stroke = samples.pack(Stroke(rng.random((70, 2))))
                    rows("INSERT INTO strokes VALUES (NULL, ?, ?)", (attempt_id, stroke))
            for _ in range(9):
                store.audit.record("visit_opened", patient.id, visit_id, version=1)


def timed(work):
    """Seconds on the wall, and of this process's CPU."""
    wall, cpu = time.perf_counter(), time.process_time()
    work()
    return np.array([time.perf_counter() - wall, time.process_time() - cpu])


def at_size(tablets, patients):
    office, joined = tablets.first, []
    fill(office.store, patients)
    print(f"{patients:,} patients; seconds on the wall, and of CPU", flush=True)
    print("  first upload", timed(office.sync).round(1), flush=True)
    print("  joining", timed(lambda: joined.append(tablets.join("Ward"))).round(1), flush=True)
    [ward], idle, routine = joined, [], []
    assert len(ward.store.visits.ids()) == patients
    for _ in range(REPEATS):
        ward.sync(), office.sync()
        idle.append(timed(ward.sync))
        add_visit(office.store, signed=True)
        routine.append(timed(lambda: (office.sync(), ward.sync())))
    print("  nothing new", np.median(idle, axis=0).round(4))
    print("  a signed visit, sent and received", np.median(routine, axis=0).round(4))
    [(size,)] = tablets.sql("SELECT pg_database_size(current_database())")
    mine = (ward.store.folder / "records.db").stat().st_size
    print(f"  server {size / 1e6:.0f} MB, tablet {mine / 1e6:.0f} MB", flush=True)


def wait(seconds):
    loop = QEventLoop()
    QTimer.singleShot(round(1000 * seconds), loop.quit)
    loop.exec()


def between_windows(tablets):
    """From a signature at one window until the other's patient list shows it."""
    office, ward, chance, waits_s = tablets.first, tablets.join("Ward"), random.Random(0), []
    windows = [Window(tablet.door) for tablet in (office, ward)]
    for window in windows:
        window.show()
    table = windows[1].workspace.page.table
    for number in range(REPEATS):
        visit = add_visit(office.store, make_patient(name=f"P{number}", record_number=""))
        wait(chance.uniform(0, 2))
        sign(office.store, visit.id)
        began = time.perf_counter()
        while not (table.rowCount() > number and table.item(0, 5).text() == "Signed"):
            wait(0.02)
        waits_s.append(time.perf_counter() - began)
    print(f"A signature appears in {statistics.median(waits_s):.1f} s, at most {max(waits_s):.1f}")
    for window in windows:
        window.close()


def pen(tablets):
    """By turns, on a tablet alone and on one with changes waiting both there and on the server."""
    office, ward, alone = tablets.first, tablets.join("Ward"), tablets.alone("Alone")
    alone.door.people.create_records("Admin", PASSPHRASE)
    fill(office.store, 50)
    office.sync()
    taken = {"alone": [], "sharing": []}
    for _ in range(5):
        taken["alone"].append(latencies_ms(5000, store=alone.store))
        sharer = Sharer(ward.door, lambda: True, None)  # as the window has it during a test
        taken["sharing"].append(latencies_ms(5000, store=ward.store))
        sharer.stop()
    for name, ms in taken.items():
        print(f"Pen to ink, {name}: median, 99th percentile", np.percentile(ms, (50, 99)).round(2))


def main(*sizes):
    os.environ.setdefault("QT_QPA_PLATFORM", "offscreen")
    keys.ARGON2_COST, _app = CHEAP_ARGON2, application()
    parts = [between_windows, pen, *(lambda t, n=n: at_size(t, n) for n in sizes or (1000, 10_000))]
    for part in parts:
        with postgres.running() as server, TemporaryDirectory() as folder:
            os.environ["MCIDESK_HOME"] = folder
            with Tablets(Path(folder), server) as tablets:
                part(tablets)


if __name__ == "__main__":
    main(*map(int, sys.argv[1:]))
