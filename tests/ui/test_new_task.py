"""A test is added by its own module, its place in the catalog, its stimulus and its instructions.

Here the catalog is patched and the two files are a site's, and nothing else knows of the test.
"""

import csv
import json

import pytest
from PySide6.QtCore import Qt

from mcidesk.tasks import site_files
from mcidesk.tasks.artwork import to_copy
from mcidesk.tasks.catalog import TASKS
from mcidesk.tasks.spec import Derivation, Derived, RubricItem, Task
from tests.support.sitting import give
from tests.support.user import pdf_text
from tests.support.visits import make_drawing, make_patient

HOUSE = Task(
    "house",
    "House copy",
    "other",
    rubric=(
        RubricItem(key="walls", label="Walls", choices=(0, 1)),
        RubricItem(key="roof", label="Roof", choices=(0, 1, 2, 3)),
    ),
    stimulus=to_copy("house"),
    score_words=lambda score: ["no roof"] if score.points.get("roof") == 0 else [],
    derivations=(
        Derivation(
            "house_share",
            "Share of the house",
            "{:.0%}",
            lambda scores: (
                None if (got := scores["house"].total) is None else Derived(value=got / 4)
            ),
        ),
    ),
)


@pytest.fixture(autouse=True)
def house(monkeypatch):
    monkeypatch.setitem(TASKS, HOUSE.id, HOUSE)
    outline = [(0, 60), (0, 25), (30, 0), (60, 25), (60, 60), (0, 60)]
    artwork = {"layout": "house", "size_mm": (60, 60), "parts": [{"lines_mm": [outline]}]}
    english = json.loads(site_files.shipped_file("instructions", "en").read_bytes())
    english["tasks"]["house"] = dict.fromkeys(("patient", "say", "procedure"), "Copy this house.")
    for folder, name, content in (("stimuli", "house", artwork), ("instructions", "en", english)):
        path = site_files.site_file(folder, name)
        path.parent.mkdir(parents=True, exist_ok=True)
        path.write_text(json.dumps(content))


def test_a_new_test_is_given_scored_signed_and_exported(user, tmp_path):
    patient = user.store.patients.add(make_patient())
    user.go("patient", patient.id)
    user.press("New visit", "Clock", "Cube", "Short trail", "Word recall", "House copy", "Start")
    user.window.capture.examiner.skip.click()
    give(user, "house", make_drawing("cube").ink)
    for key in ("1", "0", Qt.Key.Key_Return):
        user.qtbot.keyClick(user.window.focusWidget(), key)
    user.wait()
    user.press("Sign", "Sign the visit…", "Sign", "With technical appendix", "Save PDF…")
    user.choose_path(tmp_path / "report.pdf")

    report, exports = pdf_text(tmp_path / "report.pdf"), user.door.exports
    assert all(text in report for text in ("1 / 4", "no roof", "house: 25%", "Time on the page"))
    assert "House copy: 1 / 4, no roof" in exports.note(1)
    exports.visits_csv(tmp_path / "visits.csv")
    [row] = csv.DictReader((tmp_path / "visits.csv").read_text("utf-8-sig").splitlines())
    assert (row["house_total"], row["house_roof"], row["house_share"]) == ("1", "0", "0.25")
    exports.fhir(1, tmp_path / "visit.json")
    report = json.loads((tmp_path / "visit.json").read_bytes())["entry"][-1]["resource"]
    [observation] = report["contained"]
    assert observation["code"]["coding"][0]["code"] == "house"
    assert observation["valueQuantity"]["value"] == 1
    user.go("patient", patient.id, "history")
    assert "1 / 4, no roof" in user.sees()
