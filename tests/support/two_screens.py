"""A program for two offscreen screens: it begins a test, draws, and ends without warning.

Qt's screens are fixed when it starts, so this cannot be done inside the test process.
"""

import json
import os
import time

from PySide6.QtCore import QPointF
from PySide6.QtWidgets import QApplication

from mcidesk.records.models import Patient
from mcidesk.records.store import Store
from mcidesk.ui import theme
from mcidesk.ui.capture.page import CapturePage
from mcidesk.workflow.door import Door
from tests.support import pen

PASSPHRASE = "a passphrase for two screens"
SCREENS = [
    {"name": "desk", "x": 0, "y": 0, "width": 1280, "height": 720, "logicalDpi": 96},
    {"name": "tablet", "x": 1280, "y": 0, "width": 3840, "height": 2160, "logicalDpi": 192},
]

if __name__ == "__main__":
    app = QApplication([])
    theme.apply(app)
    store = Store.at()
    store.create(PASSPHRASE)
    visit = store.visits.start(store.patients.add(Patient(name="Made Up")).id, ["clock"])
    page = CapturePage(Door(store), visit.id)
    page.show()
    page.examiner.skip.click()
    page.examiner.go.click()
    app.processEvents()
    canvas = page.patient.canvas
    for kind, x in ((pen.PRESS, 0), (pen.MOVE, canvas.width()), (pen.RELEASE, canvas.width())):
        pen.send(canvas, kind, QPointF(x, canvas.height()), stamp_ms=x)
    while page.sitting.outbox.unsaved:
        time.sleep(0.01)
    seen = {
        "screen": page.patient.screen().name(),
        "scaling": canvas.devicePixelRatioF(),
        "full screen": page.patient.geometry() == page.patient.screen().geometry(),
        "live ink": page.examiner.live.isVisible(),
    }
    print(json.dumps(seen), flush=True)
    os._exit(0)
