"""The window: its launch, and the wait from the last Finish to the result."""

import os
import statistics
import subprocess
import sys
import time
from pathlib import Path
from tempfile import TemporaryDirectory

from PySide6.QtCore import Qt
from PySide6.QtTest import QTest
from PySide6.QtWidgets import QApplication, QLabel

from mcidesk.records.store import Store
from mcidesk.ui import background, theme
from mcidesk.ui.window import Window
from mcidesk.workflow.door import Door
from tests.support import pen
from tests.support.visits import SCREEN, make_drawing, make_patient

EMPTY = """
from PySide6.QtWidgets import QApplication, QWidget
app = QApplication([]); window = QWidget(); window.resize(1440, 900); window.show()
app.processEvents(); print(flush=True)
"""
OURS = """
from PySide6.QtWidgets import QApplication
QApplication.exec = lambda app: (app.processEvents(), print(flush=True), 0)[-1]
import mcidesk.__main__
"""
LOADED = """
import psutil, time
from mcidesk.ui import app, background
application = app.application(); window = app.demo_window(); window.show()
while window.desk.assessor.state != "ready" or not background.is_idle():
    application.processEvents(); time.sleep(0.01)
print(psutil.Process().memory_info().rss / 1e6); window.close()
"""


def launch_s(repeats=5):
    """Median seconds from starting the process to its first painted window."""
    taken = {EMPTY: [], OURS: []}
    with TemporaryDirectory() as home:
        env = os.environ | {"MCIDESK_HOME": home}
        for code in [EMPTY, OURS] * repeats:
            started = time.perf_counter()
            with subprocess.Popen(
                [sys.executable, "-c", code], stdout=subprocess.PIPE, env=env
            ) as app:
                assert app.stdout.readline()
                taken[code].append(time.perf_counter() - started)
    return {"empty": statistics.median(taken[EMPTY]), "ours": statistics.median(taken[OURS])}


def loaded_mb():
    """With the models loaded, and every visit of the demonstration scored."""
    return float(subprocess.check_output([sys.executable, "-c", LOADED]))


def wait(until=background.is_idle):
    deadline = time.monotonic() + 60
    while not (QApplication.processEvents() or until()):
        assert time.monotonic() < deadline
        time.sleep(0.0005)


def finish_to_result_ms(visits=7):
    """Median, with real encrypted records, from the patient's last tap to the painted result."""
    theme.apply(QApplication.instance())
    with TemporaryDirectory() as home:
        store = Store.at(Path(home))
        store.create("a passphrase for the benchmark")
        window = Window(Door(store))
        window.show_to_suit_screen()
        window.desk.prefer(score_first=False)
        wait(lambda: window.desk.assessor.state == "ready")
        patient = store.patients.add(make_patient())
        taken = [
            _last_wait_ms(window, store.visits.start(patient.id, SCREEN), n) for n in range(visits)
        ]
        window.close()
    return statistics.median(taken)


def _last_wait_ms(window, visit, seed):
    window.desk.sitting_asked.emit(visit.id)
    capture = window.capture
    capture.examiner.skip.click()
    for task in SCREEN:
        wait()
        capture.examiner.go.click()
        wait()
        pen.draw(capture.patient.canvas, make_drawing(task, seed).ink, fit=True)
        pen.tap(capture.patient.finish)
        wait(capture.patient.yes.isVisible)
        wait()  # nobody answers "Have you finished?" sooner than the drawing is encoded
        started = time.perf_counter()
        pen.tap(capture.patient.yes)
        QTest.keyClick(capture.patient, Qt.Key.Key_Escape)

    def shown():
        labels = window.findChildren(QLabel)
        return any(label.isVisible() and "Chance of" in label.text() for label in labels)

    wait(shown)
    window.repaint()
    return 1000 * (time.perf_counter() - started)
