"""Accounts, and what each role may do."""

import pytest

from mcidesk.errors import Refusal
from mcidesk.records import keys
from mcidesk.records.models import Clinic
from mcidesk.records.refusals import DiskFull, Locked, NotAllowed, WrongSecret
from mcidesk.ui.capture.screens import Screens
from mcidesk.workflow.backups import BackupPlan
from tests.support.small_bundle import write_small_bundle
from tests.support.stores import PASSPHRASE, files_in, switch
from tests.support.visits import add_visit, make_patient


def account(door, name):
    return door._store.accounts.named(name)


def test_each_passphrase_opens_the_same_records_as_its_owner_only(clinic):
    visit = add_visit(clinic._store)
    clinic.lock()
    assert clinic.people.names() == ["Admin", "Clinician", "Assistant"]
    for name in ("Admin", "Nobody", None):
        with pytest.raises(Refusal):
            clinic.people.unlock(name, "the clinician's own")
        assert clinic.locked
    switch(clinic, "clinician")
    signature = clinic._store.visits.sign(visit.id).signature
    assert (signature.by, signature.account_uid) == ("Clinician", clinic.account.uid)


def test_a_slot_renamed_in_the_key_file_does_not_change_who_it_is(clinic):
    clinic.lock()
    path = clinic.backups.records_folder / "key.json"
    assistants = keys.read_key_file(path)[2]
    keys.write_key_file(path, [assistants.model_copy(update={"name": "Admin"})])
    with pytest.raises(WrongSecret):
        clinic.people.unlock("Admin", "the assistant's own")
    assert clinic.locked


@pytest.mark.parametrize("role", ["clinician", "assistant"])
def test_only_an_administrator_manages_and_deletes(clinic, role, tmp_path):
    patient = clinic.patients.save(make_patient())
    clinic.backups.back_up(backup := tmp_path / "backup")
    switch(clinic, role)
    own = f"the {role}'s own"
    for forbidden in (
        lambda: clinic.patients.delete(patient.id),
        lambda: clinic.people.add("New", "administrator", PASSPHRASE),
        lambda: clinic.people.update(clinic.account.model_copy(update={"role": "administrator"})),
        lambda: clinic.people.reset_passphrase(account(clinic, "Admin"), own),
        lambda: clinic.people.recovery_key(own),
        lambda: clinic.backups.use_folder(tmp_path),
        lambda: clinic.settings.put(BackupPlan(folder=str(tmp_path))),
        lambda: clinic.backups.prepare_restore(backup, "Admin", PASSPHRASE),
        lambda: clinic.models.install(tmp_path),
        lambda: clinic.models.activate(tmp_path),
        lambda: clinic.models.deactivate(tmp_path),
        lambda: clinic.lock() or clinic.backups.prepare_restore(backup, role, own),
    ):
        with pytest.raises(NotAllowed, match="administrator"):
            forbidden()


def test_an_administrators_powers_end_with_the_lock(clinic, home, tmp_path):
    (set_aside := home / "records-replaced-1").mkdir()
    clinic.lock()
    with pytest.raises(Locked):
        clinic.models.install(write_small_bundle(tmp_path / "own", 0.1, "own"))
    with pytest.raises(Locked):
        clinic.patients.delete(1, with_set_aside=True)
    assert set_aside.exists() and not (home / "models").exists()


def test_an_assistant_chooses_the_screen_but_no_other_setting(clinic):
    switch(clinic, "assistant")
    clinic.settings.put(Screens(patient="Tablet"))
    with pytest.raises(NotAllowed):
        clinic.settings.put(Clinic(name="Mine"))
    assert not clinic.may("sign")


def test_a_disabled_account_stays_out_even_with_an_old_key_file(clinic):
    key_file = clinic.backups.records_folder / "key.json"
    before, clinician = key_file.read_bytes(), account(clinic, "Clinician")
    clinic.people.update(clinician.model_copy(update={"disabled": True}))
    assert "Clinician" not in clinic.people.names()
    key_file.write_bytes(before)
    with pytest.raises(WrongSecret):
        switch(clinic, "clinician")
    clinic.people.unlock("Admin", PASSPHRASE)
    clinic.people.update(clinician)
    switch(clinic, "clinician")
    assert clinic.account == clinician


def test_there_is_always_an_administrator_and_no_name_twice(clinic):
    for changes, message in (
        ({"role": "clinician"}, "need an administrator"),
        ({"disabled": True}, "your own"),
        ({"name": " ASSISTANT"}, "already"),
        ({"name": " "}, "give a name"),
    ):
        with pytest.raises(Refusal, match=message):
            clinic.people.update(clinic.account.model_copy(update=changes))
    clinic.people.update(clinic.account.model_copy(update={"name": "Dr Married"}))
    clinic.lock()
    clinic.people.unlock("Dr Married", PASSPHRASE)


def test_changing_a_passphrase_needs_the_old_one_and_keeps_the_recovery_key(clinic):
    key = clinic.people.recovery_key(PASSPHRASE)
    with pytest.raises(WrongSecret):
        clinic.people.change_passphrase("the clinician's own", "a new passphrase")
    clinic.people.change_passphrase(PASSPHRASE, "a new passphrase")
    assert clinic.people.recovery_key("a new passphrase") == key
    clinic.lock()
    with pytest.raises(WrongSecret):
        clinic.people.unlock("Admin", PASSPHRASE)


@pytest.mark.parametrize("failing", ["first write", "commit", "commit and tidying", "tidying"])
def test_on_a_full_disk_the_passphrase_that_works_is_the_one_reported(clinic, monkeypatch, failing):
    write, writes = keys.write_key_file, []

    def write_or_fail(*arguments):
        writes.append(arguments)
        if ("first" if len(writes) == 1 else "tidying") in failing:
            raise Refusal("No space left on device")
        write(*arguments)

    def full(*_, **__):
        raise DiskFull("the disk is full")

    works, fails = "a new passphrase", PASSPHRASE
    with monkeypatch.context() as disk:
        disk.setattr(keys, "write_key_file", write_or_fail)
        if "commit" in failing:
            disk.setattr(clinic._store.audit, "record", full)
        try:
            clinic.people.change_passphrase(PASSPHRASE, "a new passphrase")
        except Refusal:
            works, fails = fails, works
    assert (works == "a new passphrase") == (failing == "tidying")
    clinic.lock()
    with pytest.raises(WrongSecret):
        clinic.people.unlock("Admin", fails)
    clinic.people.unlock("Admin", works)
    assert len(keys.read_key_file(clinic.backups.records_folder / "key.json")) == 3


def test_the_recovery_key_keeps_a_role_and_brings_back_everyones_slot(clinic, home):
    key = clinic.people.recovery_key(PASSPHRASE)
    clinic.lock()
    (home / "records" / "key.json").unlink()
    clinic.people.recover("Assistant", key, "a new passphrase")
    assert clinic.account.role == "assistant"
    switch(clinic, "clinician")
    clinic.lock()
    clinic.people.recover("Successor", key, "a new passphrase")
    assert clinic.may("manage")
    assert b"a new passphrase" not in b"".join(files_in(home).values())
