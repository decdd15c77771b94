"""Several people at one desk."""

from tests.support.release_1 import SHOWN
from tests.support.user import NAME, PASSPHRASE
from tests.support.visits import add_visit, make_patient

HERS = "her very own words"


def add_assistant(user):
    user.press("Settings", "People", "Add a person…")
    user.fill({"Name": "Sam Helper", "New passphrase": HERS, "New passphrase again": HERS})
    user.press("Assistant", "Add")


def test_an_assistant_is_added_works_and_hands_over_to_sign(newcomer):
    user = newcomer
    user.set_up_records()
    add_assistant(user)
    user.pick("Switch user", "Switch to Sam Helper")
    assert user.window.focusWidget() is user.field("Passphrase")
    user.unlock(PASSPHRASE)
    assert "not the passphrase" in user.sees()
    user.unlock(HERS)
    assert not user.button("Add a person…").isEnabled()
    user.press("Clinic")
    assert not user.field("Clinic's name").isEnabled()
    visit = add_visit(user.store, battery=("cube",))
    add_visit(user.store, make_patient(name="Still Drawing"), drawn=())
    user.go("patient", visit.patient.id)
    assert "Delete patient…" not in [each.text() for each in user.button("More").menu().actions()]
    user.press("Patients")
    user.pick("Switch user", f"Switch to {NAME}")
    user.unlock()
    user.press("To sign (1)")
    assert [row[0] for row in user.rows()] == [visit.patient.name]
    user.open_row(0)
    assert user.window.workspace.place.id == visit.id


def test_a_disabled_account_is_no_longer_offered(newcomer):
    user = newcomer
    user.set_up_records()
    add_assistant(user)
    user.press("Edit: Sam Helper", "Disabled: cannot unlock the records", "Save")
    assert "Disabled" in user.sees()
    user.press("Lock")
    assert user.field("Your name").count() == 1


def test_an_upgraded_clinic_is_told_who_could_sign_as_whom(
    released_home, open_window, quick_models
):
    user = open_window()
    user.unlock(SHOWN["passphrase"])
    assert "signs as Nurse Example" in user.sees() and "(Dr Example)" in user.sees()
    user.press("People…", "Security", "Change my passphrase…")
    user.fill({"Present passphrase": SHOWN["passphrase"]})
    user.fill({"New passphrase": HERS, "New passphrase again": HERS})
    user.press("Change it", "Patients")
    assert "signs as" not in user.sees()
