"""Two clinicians at two tablets."""

import pytest
from PySide6.QtWidgets import QAbstractButton, QLabel

from mcidesk.ui import sharer
from mcidesk.ui.review.ink_view import InkView
from tests.support.postgres import PASSWORD
from tests.support.stores import PASSPHRASE
from tests.support.user import NAME
from tests.support.visits import add_visit, make_drawing, make_patient, make_score, sign


@pytest.fixture(autouse=True)
def eager(monkeypatch):
    for name, value in (("_TICK_MS", 20), ("_BETWEEN_S", 0.05), ("_AFTER_A_FAILURE_S", 0.1)):
        monkeypatch.setattr(sharer, name, value)


@pytest.fixture
def ward(tablets, open_window, quick_models):
    """At the window of a second tablet."""
    user = open_window(tablets.join("Ward").store)
    user.wait(lambda: "Shared" in user.sees())
    return user


def press_starting(user, text):
    [found] = [each for each in user.visible(QAbstractButton) if each.text().startswith(text)]
    found.click()
    user.wait()


def test_a_clinic_is_set_up_and_joined_through_the_window(
    newcomer, open_window, postgres, tmp_path, monkeypatch
):
    office, address = newcomer, postgres.new_database()
    office.set_up_records()
    visit = add_visit(office.store, battery=("clock",))
    office.press("Settings", "Sharing", "Share these records…")
    form = {"Server": address.host, "Port": str(address.port), "Database": address.database}
    office.fill(form | {"User": address.user, "Password": "wrong", "This tablet's name": "Office"})
    office.press("Connect")
    assert "password authentication failed" in office.sees()
    office.fill({"Password": PASSWORD})
    office.press("Connect")
    office.wait(lambda: "Nothing" in office.sees())
    office.press("Invite a tablet…")
    office.choose_path(tmp_path / "ward.mciinvite")
    [code] = [each.text() for each in office.visible(QLabel) if each.property("role") == "key"]
    office.press("OK")

    monkeypatch.setenv("MCIDESK_HOME", str(tmp_path / "ward"))
    ward = open_window()
    ward.press("Join shared records…")
    ward.choose_path(tmp_path / "ward.mciinvite")
    ward.fill({"The invitation's code": code, "This tablet's name": "Ward"})
    ward.press("Join")
    ward.unlock()
    assert ward.door.account.name == NAME and visit.patient.name in ward.sees()

    office.wait(lambda: "Ward" in office.sees())
    office.press("Shut out Ward", "Shut it out")
    ward.wait(lambda: "This tablet has been shut out" in ward.sees())


def test_a_signature_appears_by_itself_and_a_deletion_closes_the_page(tablets, ward):
    office = tablets.first
    visit = add_visit(office.store, battery=("cube",))
    office.sync()
    ward.wait(lambda: visit.patient.name in ward.sees())
    ward.go("visit", ward.store.visits.ids()[0], "sign")
    sign(office.store, visit.id, "Dr Office")
    office.sync()
    ward.wait(lambda: "Dr Office" in ward.sees())
    office.door.patients.delete(visit.patient.id)
    office.sync()
    ward.wait(lambda: "deleted on another tablet" in ward.sees())
    assert visit.patient.name not in ward.sees()


def test_a_change_made_twice_is_settled_and_a_double_entry_merged(tablets, ward):
    office = tablets.first
    patient = office.store.patients.add(make_patient())
    office.sync()
    ward.wait(lambda: patient.name in ward.sees())
    ward.open_row(0)
    ward.press("Edit details…")
    ward.qtbot.wait(100)
    office.edit(patient.uid, education_years=8)
    add_visit(office.store, make_patient(name="T. Placeholder"), ("cube",))
    office.sync()
    ward.fill({"Years of education": "16"})
    ward.press("Save", "Back")
    ward.wait(lambda: "changed on two tablets" in ward.sees() and "entered twice" in ward.sees())
    ward.press("Settle…")
    assert {"8", "16"} <= set(ward.sees().splitlines())
    ward.press("Use this: Ward", "Settle")
    assert "changed on two tablets" not in ward.sees()
    ward.press("Compare…")
    press_starting(ward, patient.name)
    ward.press("Merge")
    assert "Merged into this record" in ward.sees() and len(ward.rows()) == 1
    ward.window.lock()
    ward.wait(lambda: ward.door.locked)
    office.sync()
    [listed] = office.store.patients.search()
    assert (listed.patient.education_years, listed.visit_count) == (16, 1)


def test_a_test_that_was_given_twice_is_settled_by_its_drawings(tablets, ward):
    office = tablets.first
    visit = add_visit(office.store, battery=("clock",), drawn=())
    office.sync()
    ward.wait(lambda: visit.patient.name in ward.sees())
    ward.press("New patient")  # which holds sharing
    ward.qtbot.wait(100)
    drawings = [make_drawing("clock", seed, seed) for seed in (0, 1)]
    for store, drawing in zip((office.store, ward.store), drawings, strict=True):
        store.attempts.import_drawing(store.visits.ids()[0], "clock", drawing)
        store.visits.score(
            store.visits.ids()[0], "clock", make_score("clock", faults=["clock_wrong_time"])
        )
    office.sync()
    ward.press("Cancel")
    ward.wait(lambda: "changed on two tablets" in ward.sees())
    ward.press("Settle…")
    shown = [len(view.drawing.ink.points_mm) for view in ward.visible(InkView)]
    assert shown == [len(drawing.ink.points_mm) for drawing in drawings]


def test_the_window_says_what_waits_while_the_server_is_down(tablets, ward):
    tablets.server.stop()
    try:
        add_visit(ward.store, battery=("cube",))
        ward.wait(lambda: "Offline" in ward.sees() and "2 waiting" in ward.sees())
        ward.press("Sharing")
        assert "cannot be reached" in ward.sees() and "Patients: 1. Visits: 1." in ward.sees()
    finally:
        tablets.server.start()
    ward.wait(lambda: "Nothing" in ward.sees() and "Offline" not in ward.sees())


def test_someone_who_is_disabled_elsewhere_is_locked_out(tablets, open_window, quick_models):
    office = tablets.first
    leaver = office.door.people.add("Leaver", "clinician", PASSPHRASE)
    tablet = tablets.join("Ward")
    tablet.door.lock()
    ward = open_window(tablet.unlock("Leaver").store)
    office.door.people.update(leaver.model_copy(update={"disabled": True}))
    office.sync()
    ward.wait(lambda: ward.door.locked)
    assert ward.field("Your name").count() == 1


def test_nothing_is_shared_while_the_tests_are_given(tablets, ward):
    visit = ward.door.sittings.start_visit(ward.store.patients.add(make_patient()).id, ["clock"])
    ward.desk.sitting_asked.emit(visit.id)
    add_visit(tablets.first.store, make_patient(name="Meanwhile"), ("cube",))
    tablets.first.sync()
    ward.qtbot.wait(400)
    assert ward.store.patients.count() == 1
    ward.window.capture.left.emit()
    ward.wait(lambda: ward.store.patients.count() == 2)


def test_a_tablet_with_patients_of_its_own_joins_from_its_settings(tablets, newcomer, tmp_path):
    newcomer.set_up_records()
    add_visit(newcomer.store, battery=("cube",))
    code = tablets.first.sharing.invite(tmp_path / "ward.mciinvite")
    newcomer.press("Settings", "Sharing", "Join shared records…")
    newcomer.choose_path(tmp_path / "ward.mciinvite")
    newcomer.fill({"The invitation's code": code, "This tablet's name": "Ward"})
    newcomer.press("Join")
    newcomer.unlock(PASSPHRASE)
    newcomer.wait(lambda: tablets.first.sync() and tablets.first.store.visits.ids() != [])
    assert newcomer.door.account.name == "Admin" and "Testa Placeholder" in newcomer.sees()
    newcomer.press("Sharing")
    newcomer.pick("More", "Stop sharing…")
    newcomer.press("Stop sharing")
    assert "Share these records…" in newcomer.sees()


def test_on_one_tablet_a_visit_is_moved_and_a_merge_undone(user):
    wrong = add_visit(user.store, make_patient(name="Wrong", record_number="1"), ("cube",))
    user.store.patients.add(make_patient(name="Right", record_number="2"))
    user.go("patient", wrong.patient.id)
    user.pick("More", "Move a visit…")
    user.fill({"The other patient": "right", "Reason": "Wrong chart"})
    press_starting(user, "Right")
    user.press("Move")
    assert "Wrong chart" in user.sees() and len(user.rows()) == 1
    user.pick("More", "Merge with another record…")
    user.fill({"The other patient": "wrong"})
    press_starting(user, "Wrong")
    user.press("Compare")
    press_starting(user, "Wrong")
    user.press("Merge")
    assert len(user.rows()) == 1 and user.store.patients.count() == 1
    user.press("Undo the merge…", "Undo the merge")
    assert "No visits yet" in user.sees() and user.store.patients.count() == 2
