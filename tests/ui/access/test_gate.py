"""First run, unlocking, recovery and restoring."""

from tests.support.release_1 import SHOWN
from tests.support.stores import files_in
from tests.support.user import NAME, PASSPHRASE, pdf_text
from tests.support.visits import make_patient

NEW = {"New passphrase": "another long one", "New passphrase again": "another long one"}


def test_the_first_run_wants_a_name_and_a_sound_passphrase_twice(newcomer):
    for answers, problem in (
        ({}, "at least 8"),
        ({"New passphrase": PASSPHRASE, "New passphrase again": PASSPHRASE}, "give a name"),
        ({"Your name": NAME, "New passphrase again": "other"}, "differ"),
    ):
        newcomer.fill(answers)
        newcomer.press("Create the records")
        assert problem in newcomer.sees() and not newcomer.store.exists


def test_typing_starts_in_the_right_field(newcomer, open_window):
    assert newcomer.window.focusWidget() is newcomer.field("Your name")
    newcomer.set_up_records()
    newcomer.window.close()
    user = open_window()
    assert user.window.focusWidget() is user.field("Passphrase")


def test_the_recovery_key_is_acknowledged_and_prints(newcomer, tmp_path):
    newcomer.fill({"Your name": NAME} | NEW)
    newcomer.press("Create the records")
    assert not newcomer.button("Continue").isEnabled()
    newcomer.press("Print the key…")
    newcomer.print_to(tmp_path / "key.pdf")
    assert newcomer.door.people.recovery_key("another long one") in pdf_text(tmp_path / "key.pdf")


def test_a_forgotten_passphrase_is_replaced_with_the_key_as_it_was_shown(newcomer, open_window):
    key = newcomer.set_up_records()
    newcomer.store.patients.add(make_patient())
    newcomer.window.close()
    user = open_window()
    assert user.field("Your name").currentText() == NAME
    user.unlock("not this one")
    assert "not the passphrase" in user.sees() and user.store.locked
    user.press("Forgot the passphrase?")
    user.fill({"Recovery key": "AAAA"} | NEW)
    user.press("Set the passphrase and unlock")
    assert "mistyped" in user.sees()
    user.fill({"Recovery key": key.replace("\n", " ")})
    user.press("Set the passphrase and unlock")
    assert "Testa" in user.sees()
    user.press("Lock")
    user.unlock("another long one")
    assert "Testa" in user.sees()


def test_damaged_records_are_named_and_a_backup_replaces_them(newcomer, tmp_path):
    user = newcomer
    user.set_up_records()
    user.store.patients.add(make_patient())
    user.press("Settings", "Security", "Back up…")
    user.choose_path(tmp_path / "friday")
    user.press("Lock")
    (user.store.folder / "records.db").write_bytes(b"scribble" * 1024)
    user.unlock()
    assert "damaged. Restore a backup" in user.sees()
    user.press("Restore a backup…")
    user.choose_path(tmp_path / "friday.mcibackup")
    user.fill({"Your passphrase when the backup was made": "not this one"})
    user.press("Check it")
    assert "not the passphrase" in user.sees()
    user.fill({"Your passphrase when the backup was made": PASSPHRASE})
    user.press("Check it")
    assert "holds 1 patient" in user.sees() and "cannot be read" in user.sees()
    user.press("Restore")
    assert "The backup is restored" in user.sees()
    user.press("OK")
    assert "Testa" in user.sees()


def test_the_first_releases_records_open_under_any_name(released_home, open_window, quick_models):
    user = open_window()
    assert user.field("Your name").text() == "Nurse Example"
    user.fill({"Your name": SHOWN["passphrase"]})
    user.press("Unlock")
    assert SHOWN["passphrase"].encode() not in b"".join(files_in(released_home).values())
    user.fill({"Your name": NAME})
    user.unlock(SHOWN["passphrase"])
    assert "Ann Sample" in user.sees() and "To sign (2)" in user.sees()
    assert (user.door.account.name, user.door.account.role) == (NAME, "administrator")


def test_closing_during_the_upgrade_undoes_it(released_home, open_window, quick_models):
    user = open_window()
    user.fill({"Passphrase": SHOWN["passphrase"]})
    user.button("Unlock").click()
    user.window.close()
    user = open_window()
    assert "becomes their administrator" in user.sees()
    user.unlock(SHOWN["passphrase"])
    assert "Ann Sample" in user.sees()
