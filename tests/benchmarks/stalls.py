"""How long the window stops answering while a full battery is opened, signed and sent out.

It is the patient's tenth.

python -m tests.benchmarks.stalls
"""

import time
from datetime import timedelta
from pathlib import Path
from tempfile import TemporaryDirectory

import numpy as np
from PySide6.QtPrintSupport import QPrinter
from PySide6.QtWidgets import QApplication

from mcidesk.records.store import Store
from mcidesk.ui import app, background
from mcidesk.ui.window import Window
from mcidesk.workflow.door import Door
from tests.support.visits import FULL, add_visit


def clocks():
    return np.array([time.perf_counter(), time.process_time()])


def longest_stall_ms(action):
    """The longest time between two turns of the event loop, until all that it began is over.

    Each gap is the lesser of its wall time and its CPU time, so that other programs add nothing.
    """
    last, longest = clocks(), 0.0
    action()
    for _ in range(3):
        while True:
            QApplication.processEvents()
            now = clocks()
            last, longest = now, max(longest, (now - last).min())
            if background.is_idle():
                break
            time.sleep(0.002)
    return 1000 * longest


def main():
    application = app.application()
    store = Store.in_memory("Dr Test")
    then = store.now() - timedelta(days=300)
    patient = add_visit(store, battery=FULL, signed=True, started_at=then).patient
    for days in range(30, 270, 30):
        add_visit(store, patient, FULL, signed=True, started_at=then + timedelta(days=days))
    visit = add_visit(store, patient, FULL)
    window = Window(Door(store))
    window.show()
    longest_stall_ms(lambda: None)

    def press(text):
        dialog = application.activeModalWidget()
        assert dialog.action.text() == text
        dialog.action.click()

    def step():
        return window.workspace.page.step

    def rescore():
        panel = step().review.attempt.score
        panel.marking.edits, panel.marking.reason = {"e1": 1}, "Looked again"
        panel.save.click()

    with TemporaryDirectory() as folder:
        printer = QPrinter(QPrinter.PrinterMode.HighResolution)
        printer.setOutputFileName(str(Path(folder, "printed.pdf")))
        actions = {
            f"Open {tab}": lambda tab=tab: window.desk.go("visit", visit.id, tab)
            for tab in ("tests", "score", "result", "report", "sign")
        }
        actions["Open the history"] = lambda: window.desk.go("patient", patient.id, "history")
        actions["Open score again"] = actions["Open score"]
        for entry in ("trail_b", "comparison", "rocf_copy"):
            actions[f"Show {entry}"] = lambda entry=entry: step().review.show_entry(entry)
        actions["Save a score"] = rescore
        actions["Open sign again"] = actions["Open sign"]
        actions["Sign"] = lambda: (step()._ask_to_sign(), press("Sign"))
        actions["De-identify"] = lambda: step().deidentified.click()
        actions["Copy the note"] = lambda: step()._copy_note()
        actions["Print"] = lambda: step()._print_on(printer)
        for name, action in actions.items():
            print(f"{name}: {longest_stall_ms(action):.0f} ms")
    window.close()


if __name__ == "__main__":
    main()
