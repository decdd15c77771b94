"""Concerns, the clinician's conclusion and the site's rules, through the real window."""

import csv
import json
from datetime import timedelta

import pytest
from PySide6.QtWidgets import QScrollArea

from mcidesk.records.models import Account, Conclusion
from mcidesk.records.refusals import NotAllowed
from mcidesk.tasks.catalog import BATTERIES, TASKS
from tests.support.pdf import page_texts
from tests.support.user import pdf_text
from tests.support.visits import add_visit

BRIEF = BATTERIES["Brief screen"]


def add_score(user, test, answers, *presses):
    user.press("Add an outside score…", test)
    user.fill(answers)
    user.press(*presses, "Add")


def row_of(user, tmp_path):
    user.door.exports.visits_csv(tmp_path / "visits.csv")
    [row] = csv.DictReader((tmp_path / "visits.csv").read_text("utf-8-sig").splitlines())
    return row


def test_a_forgetful_patient_with_good_drawings_is_never_called_low(user, tmp_path):
    visit = add_visit(user.store, battery=BRIEF, probability=0.06)
    user.go("visit", visit.id, "result")
    assert "scored normally" in user.sees()
    user.door.visits.score(visit.id, "word_recall", {"free": 1}, reason="Miscounted")
    user.press("Result")
    assert "Concerns: Memory" in user.sees() and "The model disagrees" in user.sees()
    assert "scored normally" not in user.sees() and "Low" not in user.sees().split("\n")
    user.press("Sign")
    add_score(user, "MoCA", {"Total": "19", "Test version": "8.1"}, "No")
    user.press("Uncertain", "Mild impairment likely", "Fuller assessment")
    user.fill({"Impression, in your own words": "Amnestic"})
    user.press("Sign the visit…", "Sign", "Letter for the patient", "Save PDF…")
    user.choose_path(tmp_path / "letter.pdf")
    assert "Remembering new things" in pdf_text(tmp_path / "letter.pdf")
    first = page_texts(user.door.exports.report(visit.id))[0]
    assert "conclusion Mild impairment likely Amnestic Concerns: Memory, MoCA." in first
    assert "version 8.1" in first and "education point not included" in first
    for place in (("patients",), ("patient", visit.patient.id)):
        user.go(*place)
        assert user.rows()[0][-1] == "Concern"
    user.press("History")
    assert "Outweighed" in user.sees() and "Low" not in user.sees()
    row = row_of(user, tmp_path)
    names = "impression concern_memory concern_speed disagreement moca_total moca_education_point"
    assert [row[name] for name in names.split()] == ["mild", "1", "0", "outweighed", "19", "0"]


def test_an_outside_score_is_checked(user):
    user.go("visit", add_visit(user.store).id, "sign")
    add_score(user, "MoCA", {"Total": "31"})
    assert "education point" in user.front.problem.message.text()
    user.press("Yes", "Add")
    assert "from 0 to 30" in user.sees()
    user.fill({"Total": "30", "Date given: year": "2999"})
    user.press("Add")
    assert "in the future" in user.sees()
    user.press("Cancel")
    own = {"Name of the test": "Ours", "Out of": "12", "Concern under": "9", "Total": "8"}
    add_score(user, "Another", own)
    assert "Concerns: Ours" in user.sees()
    add_score(user, "Another", own)
    assert "already has a score" in user.sees()


def test_a_withheld_estimate_leaves_by_no_way(user, tmp_path):
    visit = add_visit(user.store, probability=0.85)
    user.go("visit", visit.id, "sign")
    user.press("Withhold the estimate…")
    user.qtbot.keyClicks(user.front.focusWidget(), "Severe tremor")
    user.press("Withhold", "Cannot be interpreted", "Sign the visit…", "Sign")
    for tab in ("Result", "Score", "Sign"):
        user.press(tab)
        assert not any(word in user.sees() for word in ("85%", "Elevated", "Orange ink"))
    assert "Withheld by the clinician: Severe tremor" in user.sees()
    user.door.exports.fhir(visit.id, tmp_path / "visit.json")
    bundle = json.dumps(json.loads((tmp_path / "visit.json").read_bytes()))
    assert "probability" not in bundle and "masked" in bundle and "Severe tremor" in bundle
    row = row_of(user, tmp_path)
    assert (row["band"], row["probability"], row["estimate_status"]) == ("", "", "withheld")
    user.go("patients")
    assert "Elevated" not in user.sees()


def test_the_sites_rules_apply_until_a_visit_is_signed(user, tmp_path):
    then = user.store.now() - timedelta(days=400)
    signed = add_visit(user.store, battery=("cube", "trail_a"), signed=True, started_at=then)
    draft = add_visit(user.store, signed.patient, ("cube", "trail_a"))
    before = user.door.exports.report(signed.id, kind="technical")
    user.go("settings", 0, "findings")
    user.press("Show the model's estimate", "Save the template…")
    user.choose_path(norms := tmp_path / "norms.csv")
    layout = TASKS["trail_a"].layouts()[0]
    text = norms.read_text("utf-8-sig")
    norms.write_text(text.replace(f"{layout},,,,,,,", f"{layout},18,120,,,,30,6"), "utf-8")
    user.press("Import norms…")
    user.choose_path(norms)
    assert f"Trail A ({layout}): 1 group" in user.sees()
    user.field("Where norms apply: percentile under").setValue(10)
    user.go("visit", draft.id, "result")
    assert "42 s, percentile 2" in user.sees() and "under percentile 10" in user.sees()
    assert "Chance of" not in user.sees()
    after = user.door.exports.report(signed.id, kind="technical")
    assert page_texts(after) == page_texts(before)


def test_only_a_clinician_concludes(user):
    visit = add_visit(user.store)
    user.store.act_as(Account(name="An Assistant", role="assistant"))
    user.go("visit", visit.id, "sign")
    assert not user.button("Uncertain").isEnabled() and "Withhold" not in user.sees()
    user.fill({"Note": "Tired today"})
    user.press("Result")
    assert user.store.visits.get(visit.id).note == "Tired today"
    with pytest.raises(NotAllowed):
        user.door.visits.edit(visit.id, conclusion=Conclusion(impression="mild"))


def test_the_figures_18_elements_fit_a_maximised_window_at_1080p(user):
    visit = add_visit(user.store, battery=("rocf_copy",), scored=False)
    user.window.resize(1920, 1000)
    user.go("visit", visit.id, "score")
    user.press("Show the model", "½")
    panel = user.window.workspace.page.step.review.attempt.score
    assert panel.findChild(QScrollArea).verticalScrollBar().maximum() == 0
