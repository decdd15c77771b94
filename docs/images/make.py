"""Make the pictures in this folder from the demonstration: python docs/images/make.py"""

import os
import time
from pathlib import Path
from tempfile import TemporaryDirectory

from PySide6.QtCore import QEvent
from PySide6.QtWidgets import QApplication, QWidget

from mcidesk.tasks.catalog import BATTERIES
from mcidesk.ui import app, background
from mcidesk.ui.desk import Place
from mcidesk.ui.window import Window

FOLDER = Path(__file__).parent
SIZE_PX = (1366, 860)


def settle(window: Window) -> None:
    for _ in range(3):
        QApplication.processEvents()
        while not background.is_idle() or window.desk.assessor.state == "downloading":
            time.sleep(0.01)
            QApplication.processEvents()
        QApplication.sendPostedEvents(None, QEvent.Type.DeferredDelete)
    if window.desk.assessor.state != "ready":
        raise SystemExit(window.desk.assessor.problem)


def save(widget: QWidget, name: str) -> None:
    widget.grab().save(str(FOLDER / f"{name}.png"))


def main() -> None:
    application = app.application()
    window = app.demo_window()
    window.resize(*SIZE_PX)
    window.show()
    settle(window)
    desk = window.desk

    patients = desk.door.patients
    margaret, nora = (patients.search(n, limit=1)[0].patient.id or 0 for n in ("Margaret", "Nora"))
    signed = max(visit.id for visit in patients.visits(margaret))
    for name, place in {
        "patients": Place("patients"),
        "result": Place("visit", signed, "result"),
        "report": Place("visit", signed, "report"),
        "history": Place("patient", margaret, "history"),
    }.items():
        desk.place_asked.emit(place)
        settle(window)
        save(window, name)
    desk.door.visits.amend(signed, "To go through the faults")
    for tab in ("score", "sign"):
        desk.go("visit", signed, tab)
        settle(window)
        save(window, tab)
    desk.sitting_asked.emit(desk.door.sittings.start_visit(nora, BATTERIES["Brief screen"]).id)
    assert window.capture
    window.capture.examiner.skip.click()
    settle(window)
    save(window, "examiner")
    window.close()
    application.quit()


if __name__ == "__main__":
    os.environ["QT_QPA_PLATFORM"] = "offscreen"
    with TemporaryDirectory() as home:  # so that a site's own models stay out of the pictures
        os.environ["MCIDESK_HOME"] = home
        main()
