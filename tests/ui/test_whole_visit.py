"""From a new installation and a pen to a signed PDF, with the shipped models."""

import tempfile

from PySide6.QtCore import Qt

from mcidesk.scoring import wording
from mcidesk.scoring.scorer import Scorer
from tests.support.sitting import give, say_words
from tests.support.stores import files_in
from tests.support.user import NAME, pdf_text
from tests.support.visits import SCREEN, make_drawing

PATIENT = "Zebulon Quaxworthy"
NUMBER = "QX-90417"
NOTE = "Quaxworthy <b>hesitated</b> & then went on"


def test_a_visit_goes_from_pen_to_pdf_and_leaves_no_name_on_disk(
    open_window, tmp_path, tmp_path_factory, monkeypatch, capfd
):
    (tmp_path / "temporary").mkdir()
    monkeypatch.setenv("TMPDIR", str(tmp_path / "temporary"))
    monkeypatch.setattr(tempfile, "tempdir", None)
    user = open_window()
    user.set_up_records()
    user.press("New patient")
    user.fill({"Name": PATIENT, "Record number": NUMBER, "Years of education": "11"})
    user.fill({"birth date: day": "9", "birth date: month": "March", "birth date: year": "1946"})
    user.press("Add patient", "New visit", "Start")
    user.window.capture.examiner.skip.click()
    say_words(user, "word_learning")
    for task in SCREEN:
        give(user, task, make_drawing(task).ink, fit=task != "trail")
    say_words(user, "word_recall")

    assert user.window.capture is None and "Chance of scoring" not in user.sees()
    for points in ("1115", "1", "1"):
        for key in (*points, Qt.Key.Key_Return):
            user.qtbot.keyClick(user.window.focusWidget(), key)
        user.wait()

    [visit] = user.store.visits.history(1)
    screening = Scorer().assess(visit.drawings()).screening
    assert set(screening.weights) == set(SCREEN) and visit.assessment.screening == screening
    assert all(score.blind and score.author == NAME for score in visit.scores.values())
    assert {drawing.ink.source for drawing in visit.drawings().values()} == {"pen"}
    shown = user.sees()
    assert wording.estimate(screening, plain=True) in shown and screening.device in shown

    user.press("Continue to signing")
    user.fill({"Note": NOTE})
    user.press("Sign the visit…", "Sign", "Save PDF…")
    report = tmp_path_factory.mktemp("Quaxworthy") / "report.pdf"
    assert "uaxworthy" not in user.sees()
    user.front.setDirectory(str(report.parent))
    user.choose_path(report)
    text = pdf_text(report)
    for expected in (PATIENT, NUMBER, "9 Mar 1946", NOTE, NAME, "3 / 3", "not a diagnosis"):
        assert expected in text
    assert wording.estimate(screening, plain=True) in text and screening.model.version in text

    def traces():
        files = files_in(tmp_path)
        assert any(path.name == "records.db" for path in files)
        encodings = ("utf-8", "utf-16-le")
        secrets = [word.encode(each) for word in ("uaxworthy", "90417") for each in encodings]
        return [p for p, data in files.items() if any(s in data + bytes(p) for s in secrets)]

    assert traces() == []
    user.window.close()
    assert traces() == [] and "uaxworthy" not in "".join(capfd.readouterr())
