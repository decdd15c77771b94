"""How long looking after large records takes, and the longest that the window stands still.

python -m tests.benchmarks.upkeep [patients]
"""

import os
import sys
import tempfile
import time
from itertools import pairwise
from pathlib import Path

from PySide6.QtCore import QTimer

from mcidesk.records.store import Store
from mcidesk.ui import background
from mcidesk.ui.app import application
from mcidesk.ui.window import Window
from mcidesk.workflow.door import Door
from tests.benchmarks.store import VISITS_EACH, build
from tests.support.stores import PASSPHRASE

ENTRIES_EACH = 10
INK_BYTES_EACH = 40_000


def fill(home, patients):
    with Store.at(home) as store:
        store.create(PASSPHRASE)
        build(store, patients)
        with store.together():
            for visit_id in store.visits.ids() * ENTRIES_EACH:
                store.audit.record("visit_opened", 1, visit_id, version=1)
            padding = "UPDATE attempts SET picture_png = randomblob(?)"
            store.database.rows(padding, (INK_BYTES_EACH // 3,))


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
        fill(home, patients)
        size_mb = (home / "records" / "records.db").stat().st_size / 1e6
        print(f"{patients * VISITS_EACH:,} visits, {size_mb:.0f} MB")
        door = Door.at()
        door.people.unlock(None, PASSPHRASE)
        window = Window(door)
        window.show()
        watch(app, lambda: None)

        def behind(work, done=None):
            return lambda: background.run(window, work, done)

        def check_backup():
            return door.backups.prepare_restore(backup, door.account.name, PASSPHRASE)

        for name, start in {
            "Open the audit trail, and check it": lambda: window.desk.go("audit"),
            "Open the patient list": lambda: window.desk.go("patients"),
            "Check the records": behind(door.backups.verify),
            "Back up": behind(lambda: door.backups.back_up(backup)),
            "Check a backup": behind(check_backup, restores.append),
            "Restore it": behind(lambda: restores[0].finish()),
            "Lock": window.lock,
            "Unlock": behind(lambda: door.people.unlock(None, PASSPHRASE)),
        }.items():
            took_s, still_ms = watch(app, start)
            print(f"{name:36} {took_s:6.2f} s, still for at most {still_ms:4.0f} ms")
        window.close()


if __name__ == "__main__":
    main(*map(int, sys.argv[1:]))
