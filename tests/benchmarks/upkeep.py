"""How long looking after large records takes, and the longest that the window stands still.

python -m tests.benchmarks.upkeep [patients]

The records are made in another process, so that this one loads its libraries as the app does.
"""

import multiprocessing
import os
import sys
import tempfile
import time
from itertools import pairwise
from pathlib import Path

from PySide6.QtCore import QTimer
from PySide6.QtWidgets import QLineEdit

from mcidesk.ui import background
from mcidesk.ui.app import application
from mcidesk.ui.window import Window
from mcidesk.workflow.door import Door

PASSPHRASE = "a long enough phrase"
ENTRIES_EACH = 10
INK_BYTES_EACH = 40_000


def fill(home, patients):
    from mcidesk.records.store import Store
    from tests.benchmarks.store import build

    with Store.at(home) as store:
        store.create(PASSPHRASE)
        build(store, patients)
        with store.together():
            for visit_id in store.visits.ids() * ENTRIES_EACH:
                store.audit.record("visit_opened", 1, visit_id, version=1)
            padding = "UPDATE attempts SET picture_png = randomblob(?)"
            store.database.rows(padding, (INK_BYTES_EACH // 3,))
        print(f"{len(store.visits.ids()):,} visits", end=", ")


def watch(app, start):
    """Seconds until the workers are idle, and the longest gap between a 5 ms timer's ticks."""
    ticks = [time.perf_counter()]
    timer = QTimer(interval=5)
    timer.timeout.connect(lambda: ticks.append(time.perf_counter()))
    timer.timeout.connect(lambda: background.is_idle() and app.exit())
    timer.start()
    start()
    app.exec()
    timer.stop()
    return ticks[-1] - ticks[0], max(1000 * (b - a) for a, b in pairwise(ticks))


def main(patients=1000):
    os.environ.setdefault("QT_QPA_PLATFORM", "offscreen")
    app = application()
    with tempfile.TemporaryDirectory() as folder:
        home, backup, restores = Path(folder, "home"), Path(folder, "backup"), []
        os.environ["MCIDESK_HOME"] = str(home)
        filling = multiprocessing.get_context("spawn").Process(target=fill, args=(home, patients))
        filling.start()
        filling.join()
        size_mb = (home / "records" / "records.db").stat().st_size / 1e6
        print(f"{size_mb:.0f} MB")
        door = Door.at()
        window = Window(door)
        window.show()
        watch(app, lambda: None)

        def behind(work, done=None):
            return lambda: background.run(window, work, done)

        def check_backup():
            return door.backups.prepare_restore(backup, door.account.name, PASSPHRASE)

        def unlock():
            passphrase = window.findChildren(QLineEdit)[-1]
            passphrase.setText(PASSPHRASE)
            passphrase.returnPressed.emit()

        for name, start in {
            "Unlock, and load the models": unlock,
            "Open a patient": lambda: window.desk.go("patient", 1),
            "Open the models": lambda: window.desk.go("models"),
            "Open the backups": lambda: window.desk.go("settings", None, "security"),
            "Open the audit trail, and check it": lambda: window.desk.go("audit"),
            "Open the patient list": lambda: window.desk.go("patients"),
            "Check the records": behind(door.backups.verify),
            "Back up": behind(lambda: door.backups.back_up(backup)),
            "Check a backup": behind(check_backup, restores.append),
            "Restore it": behind(lambda: restores[0].finish()),
            "Lock": window.lock,
            "Unlock again": unlock,
        }.items():
            took_s, still_ms = watch(app, start)
            print(f"{name:36} {took_s:6.2f} s, still for at most {still_ms:4.0f} ms")
        window.close()


if __name__ == "__main__":
    main(*map(int, sys.argv[1:]))
