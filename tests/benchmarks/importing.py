"""How long importing takes in the real window, and the longest that the window stands still.

python -m tests.benchmarks.importing [ROWS_IN_THE_LIST]
"""

import os
import sys
import tempfile
from pathlib import Path

from PySide6.QtWidgets import QFileDialog

from mcidesk.records.models import Patient
from mcidesk.records.store import Store
from mcidesk.ui.app import application
from mcidesk.ui.dialogs import Dialog
from mcidesk.ui.importing.page import ImportPage
from mcidesk.ui.patients.list_import import import_list
from mcidesk.ui.window import Window
from mcidesk.workflow.door import Door
from mcidesk.workflow.patient_list import MOST_ROWS
from tests.benchmarks.upkeep import watch
from tests.support import paper
from tests.support.stores import PASSPHRASE


def write_list(path, rows):
    lines = (f"H{n},Made Up {n},19{30 + n % 40}-05-{1 + n % 28:02}\n" for n in range(rows))
    path.write_text("Record number,Name,Born\n" + "".join(lines), encoding="utf-8")
    return path


def write_scans(folder):
    grey = paper.picture_of(paper.house())
    a4 = paper.on_page(paper.enlarged(grey, 12), (4960, 7016), (600, 2000))
    photo = paper.enlarged(paper.photographed(grey), 6)
    (folder / "A4 at 600 dpi").write_bytes(paper.saved(a4, mode="RGB", compress_level=1))
    (folder / "PDF").write_bytes(paper.saved(a4, "PDF"))
    (folder / "48-megapixel photo").write_bytes(paper.saved(photo, "JPEG"))
    return [folder / name for name in ("A4 at 600 dpi", "PDF", "48-megapixel photo")]


def main(rows=MOST_ROWS):
    os.environ.setdefault("QT_QPA_PLATFORM", "offscreen")
    app = application()
    with tempfile.TemporaryDirectory() as scratch:
        folder = Path(scratch)
        os.environ["MCIDESK_HOME"] = str(folder / "home")
        with Store.at() as store:
            store.create(PASSPHRASE)
            patient = store.patients.add(Patient(name="Testa Placeholder"))
            visit = store.visits.start(patient.id, ["clock", "cube", "trail"])
        door = Door.at()
        door.people.unlock(None, PASSPHRASE)
        window = Window(door)
        window.show()
        watch(app, lambda: None)

        def report(name, start):
            took_s, still_ms = watch(app, start)
            print(f"{name:36} {took_s:6.2f} s, still for at most {still_ms:4.0f} ms", flush=True)

        window.desk.go("visit", visit.id, "import")
        watch(app, lambda: None)
        page = window.findChild(ImportPage)
        for scan in write_scans(folder):
            report(f"Open and trace: {scan.name}", lambda scan=scan: page.open_files([scan]))
            assert page.add.isEnabled()
            report("Turn it", page.turn_left.click)
            report("Whiten and add it", page.add.click)

        window.desk.go("patients")
        import_list(window, window.desk)
        chooser = window.findChild(QFileDialog)
        chooser.selectFile(str(write_list(folder / "list.csv", rows)))
        watch(app, lambda: None)
        report(f"Read a list of {rows:,}", chooser.accept)
        [preview] = [dialog for dialog in window.findChildren(Dialog) if dialog.isVisible()]
        report("Add them", preview.action.click)
        window.close()


if __name__ == "__main__":
    main(*map(int, sys.argv[1:]))
