"""A visit's result, signature, amendments and exports."""

import json
import zipfile

import pytest
from PySide6.QtWidgets import QLabel

from mcidesk.records.models import Account
from mcidesk.records.refusals import DiskFull
from mcidesk.records.visits import Visits
from mcidesk.scoring import wording
from mcidesk.scoring.results import Assessment, Finding
from mcidesk.ui.visit.result_cards import Evidence
from mcidesk.ui.widgets import Card
from mcidesk.workflow import blinding
from tests.support.pdf import page_pictures
from tests.support.user import NAME, pdf_text
from tests.support.visits import CARD, FULL, add_faulty_visit, add_visit, make_drawing


def test_the_result_shows_what_was_stored_and_each_overlay(user):
    visit = add_visit(user.store, battery=FULL, probability=0.8, signed=True)
    user.go("visit", visit.id)
    screening, shown = visit.assessment.screening, user.sees()
    assert "about 80%" in shown and wording.sentence(screening) in shown
    assert all(f"{weight:.0%}" in shown for weight in screening.weights.values())
    assert screening.model.version in shown and screening.device in shown
    assert shown.count("Model's total") == 3 and wording.DISCLAIMER in shown
    [evidence] = user.visible(Evidence)
    assert wording.OVERLAY_LEGENDS["signed"] in shown
    with_overlay = evidence.views["clock"].grab().toImage()
    user.press("Ink only")
    assert evidence.views["clock"].grab().toImage() != with_overlay
    assert wording.OVERLAY_LEGENDS["signed"] not in user.sees()


def test_a_test_that_could_not_be_given_is_named_and_is_no_zero(user):
    visit = add_visit(user.store, drawn=("clock", "trail"), probability=None)
    user.store.attempts.not_testable(visit.id, "cube", "Too tired")
    user.go("visit", visit.id, "result")
    shown = user.sees()
    assert "Not used" in shown and "Cube (Too tired)" in shown and shown.count("50%") == 2


@pytest.mark.parametrize(
    ("tab", "seen"),
    [("tests", False), ("score", False), ("result", True), ("sign", True), ("report", True)],
)
def test_scoring_stays_blind_only_until_a_page_shows_the_result(user, tab, seen):
    visit = add_visit(user.store, probability=None, scored=False)
    user.go("visit", visit.id, tab)
    assert user.store.visits.get(visit.id).assessment
    assert blinding.is_seen(user.store, visit) == seen


def test_every_step_opens_on_a_visit_with_no_drawing(user):
    user.go("visit", add_visit(user.store, drawn=()).id)
    user.press("Score", "Sign", "Report", "Result")
    assert "No drawing has been finished" in user.sees()


def test_unconfirmed_points_are_not_lost_without_a_word(user):
    user.go("visit", add_visit(user.store, scored=False).id)
    user.press("1", "Sign", "Sign the visit…")
    assert "not confirmed: Clock" in user.sees() and "Not scored by you" in user.sees()
    user.press("Cancel", "Patients")
    assert "Leave without saving?" in user.sees()
    user.press("Cancel")
    assert "Sign the visit…" in user.sees() and not user.window.close()
    user.press("Close")
    assert not user.window.isVisible() and user.store.locked


def test_an_amendment_is_a_new_version_and_the_old_one_stays_as_signed(user):
    visit = add_visit(user.store, signed=True, note="As first written", moca_total=0)
    user.go("visit", visit.id, "sign")
    assert user.field("Note").isReadOnly() and "0 / 30" in user.sees()
    user.press("Amend…")
    user.qtbot.keyClicks(user.front.focusWidget(), "Wrong total")
    user.press("Amend")
    user.fill({"Note": "Corrected"})
    user.pick("Remove", "MoCA, given separately")
    user.press("Add an outside score…", "Yes")
    user.fill({"Total": "20"})
    user.press("Add")
    user.fill({"Version": "Version 1"})
    assert "Superseded" in user.sees() and "As first written" in user.sees()
    user.press("Go to the newest version", "Sign the visit…", "Sign")
    old, new = (user.store.visits.get(visit.id, version) for version in (1, 2))
    assert (old.note, old.moca_total) == ("As first written", 0)
    assert (new.note, new.moca_total, new.signature.by) == ("Corrected", 20, NAME)
    assert new.assessment == old.assessment


def test_tests_can_be_added_but_a_drawn_one_cannot_be_removed(user):
    visit = add_visit(user.store, drawn=("clock",))
    user.go("visit", visit.id)
    user.pick("More", "Add or remove tests…")
    assert not user.button("Clock").isEnabled()
    user.press("Cube", "Trail A", "Save")
    assert user.store.visits.get(visit.id).battery == ("clock", "trail", "trail_a")
    user.press("Score", "0", "Tests")
    user.pick("More", "Delete this visit…")
    user.press("Delete for good")
    assert "No visits yet" in user.sees()


def test_the_report_goes_out_de_identified_printed_and_as_fhir(user, tmp_path):
    visit = add_visit(user.store, signed=True)
    user.go("visit", visit.id, "report")
    user.press("De-identified", "Save PDF…")
    user.choose_path(tmp_path / "anonymous.pdf")
    text = pdf_text(tmp_path / "anonymous.pdf")
    assert "Testa" not in text and "T-0001" not in text and "20%" in text
    user.press("Print…")
    user.print_to(tmp_path / "printed.pdf")
    saved, printed = (page_pictures(tmp_path / f"{n}.pdf", 0.3) for n in ("anonymous", "printed"))
    assert len(printed) == len(saved) and printed[0].min() < 128
    user.press("Export as FHIR…")
    user.choose_path(tmp_path / "visit")
    assert json.loads((tmp_path / "visit.json").read_bytes())["resourceType"] == "Bundle"
    user.press("Export the strokes…")
    user.choose_path(tmp_path / "ink")
    assert any("clock" in name for name in zipfile.ZipFile(tmp_path / "ink.zip").namelist())
    user.press("Audit")
    user.fill({"Kind of entry": "Export"})
    assert [row[3] for row in user.rows()[1:]] == [
        "Exported a FHIR bundle",
        "Printed the report",
        "Saved the de-identified report",
    ]


def test_a_look_at_the_signed_version_keeps_the_points_entered_in_its_amendment(user):
    visit = add_visit(user.store, battery=("cube",), signed=True)
    user.store.visits.amend(visit.id, "Scored too kindly")
    user.go("visit", visit.id, "score")
    user.press("0")
    user.fill({"Version": "Version 1"})
    assert user.button("1").isChecked()
    user.fill({"Version": "Version 2"})
    user.fill({"Reason": "A line is missing"})
    user.press("Confirm and next")
    assert user.store.visits.get(visit.id).scores["cube"].points == {"cube": 0}


def test_points_entered_for_a_replaced_drawing_are_not_asked_about(user):
    visit = add_visit(user.store, battery=("cube",), scored=False)
    user.go("visit", visit.id, "score")
    user.press("1", "Tests")
    user.store.attempts.import_drawing(visit.id, "cube", make_drawing("cube"))
    user.press("Sign", "Patients")
    assert "Leave without saving?" not in user.sees()


def test_a_result_that_arrives_behind_the_signing_dialog_is_not_signed_unseen(user, monkeypatch):
    visit = add_visit(user.store, probability=None)
    with monkeypatch.context() as slow:
        slow.setattr(user.desk.assessor, "assess", lambda visit: None)
        user.go("visit", visit.id, "sign")
        user.press("Sign the visit…")
    assert "it will have no result" in user.sees()
    user.desk.assessor.assess(visit)
    user.wait()
    user.press("Sign")
    assert "just arrived" in user.sees() and not user.store.visits.get(visit.id).signature
    user.press("Cancel", "Sign the visit…", "Sign")
    signed = user.store.visits.get(visit.id)
    assert signed.signature and signed.assessment


def test_a_pen_practice_given_up_for_paper_does_not_prevent_signing(user):
    visit = add_visit(user.store, battery=("cube",), drawn=())
    user.store.attempts.begin(visit.id, "practice", make_drawing("practice"))
    user.store.attempts.import_drawing(visit.id, "cube", make_drawing("cube"))
    user.go("visit", visit.id, "sign")
    user.press("Sign the visit…", "Sign")
    signed = user.store.visits.get(visit.id)
    assert signed.signature and signed.assessment and signed.attempts[0].ink.strokes


def test_the_report_of_a_superseded_version_comes_with_a_warning(user):
    visit = add_visit(user.store, battery=("cube",), signed=True)
    user.store.visits.amend(visit.id, "Wrong total")
    user.go("visit", visit.id, "sign")
    user.fill({"Version": "Version 1"})
    user.press("Report")
    assert "SUPERSEDED: this is version 1" in user.sees()


def test_each_finding_is_shown_with_the_model_that_gave_it(user):
    visit = add_visit(user.store)
    heat = visit.assessment.screening.overlays["clock"][1]
    found = tuple(
        Finding(
            label="Clock grade",
            value=value,
            text=f"{value} (0 to 5, 5 is best)",
            overlay=overlay,
            model=CARD.model_copy(update={"name": name}),
            device="CPU",
        )
        for name, value, overlay in (("Ward A", 3.5, heat), ("Ward B", 4.5, None))
    )
    user.store.visits.save_assessment(visit, Assessment(findings={"clock": found}))
    user.go("visit", visit.id, "result")
    cards = ["|".join(w.text() for w in each.findChildren(QLabel)) for each in user.visible(Card)]
    assert [("3.5" in card, "4.5" in card) for card in cards if "Ward A" in card] == [(True, False)]
    assert [("3.5" in card, "4.5" in card) for card in cards if "Ward B" in card] == [(False, True)]


def test_faults_are_named_and_marked_on_the_result_and_asked_about_before_signing(user):
    user.go("visit", add_faulty_visit(user.store).id, "result")
    [evidence] = user.visible(Evidence)
    assert "Shows 10:50, not 11:10 (reader only)" in user.sees()
    assert [mark.tone for mark in evidence.views["cube"].marks] == ["missing"]
    user.press("Sign", "Sign the visit…")
    assert "the reader's only: Clock; Cube." in user.sees()


def test_a_score_in_doubt_must_be_checked_in_the_signing_dialog(user):
    visit = add_visit(user.store, battery=("rocf_copy", "rocf_delayed"), scored=False)
    for task, points in (("rocf_copy", 1), ("rocf_delayed", 2)):
        user.door.visits.score(visit.id, task, {f"e{n}": points for n in range(1, 19)})
    user.go("visit", visit.id, "sign")
    user.press("Sign the visit…", "Sign")
    assert "may have been mixed up" in user.sees() and "in doubt" in user.sees()
    user.press("I have checked the drawings, and the score stands", "Sign")
    assert user.store.visits.get(visit.id).signature


def test_an_assistant_is_offered_no_signature(user):
    visit = add_visit(user.store)
    user.store.act_as(Account(name="An Assistant", role="assistant"))
    user.go("visit", visit.id, "sign")
    assert "waiting for a clinician" in user.sees() and "Sign the visit…" not in user.sees()


def test_a_note_typed_on_a_full_disk_outlasts_a_lock_and_holds_up_closing(newcomer, monkeypatch):
    def full(*_, **__):
        raise DiskFull("The disk is full.")

    user = newcomer
    user.set_up_records()
    visit = add_visit(user.store, battery=("cube",))
    user.go("visit", visit.id, "sign")
    with monkeypatch.context() as disk:
        disk.setattr(Visits, "edit", full)
        user.fill({"Note": "Worth keeping"})
        assert not user.window.close() and "note and conclusion" in user.sees()
        user.press("Cancel", "Lock")
        user.unlock()
        assert "Worth keeping" in user.sees() and "The disk is full." in user.sees()
    user.press("Patients")
    assert user.store.visits.get(visit.id).note == "Worth keeping"


def test_a_test_tried_on_paper_can_be_marked_as_not_grasped(user):
    visit = add_visit(user.store, drawn=("clock", "cube"))
    user.go("visit", visit.id, "tests")
    user.pick("More", "Short trail could not be tested…")
    user.press("Could not grasp the test, though it was explained", "Record")
    assert "Did not understand it." in user.sees()
    assert user.store.visits.get(visit.id).not_grasped() == ("trail",)
