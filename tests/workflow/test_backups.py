"""Backups that make themselves, and restores that revive nothing."""

import shutil
import subprocess
import sys
import threading
from datetime import UTC, datetime, timedelta
from pathlib import Path

import pytest

from mcidesk.errors import Refusal
from mcidesk.records import folder
from mcidesk.records.refusals import NotAllowed, WrongSecret
from mcidesk.workflow.backups import DAYS_KEPT
from mcidesk.workflow.door import Door
from mcidesk.workflow.preferences import Preferences
from tests.support.stores import PAGE, PASSPHRASE, decrypted, files_in, switch
from tests.support.visits import add_visit, make_patient


def add(door, name):
    return door.patients.save(make_patient(name=name, record_number="", research_consent=True))


def trail(door):
    return [(e.at, e.user, e.what) for e in reversed(door._store.audit.entries())]


def prepare(door, path):
    return door.backups.prepare_restore(path, "Admin", PASSPHRASE)


@pytest.fixture
def backup(clinic, tmp_path):
    for name in ("Annabelle", "Bob"):
        add_visit(clinic._store, add(clinic, name), ("cube",), note=f"About {name}")
    clinic.backups.back_up(tmp_path / "backup")
    return tmp_path / "backup"


@pytest.mark.parametrize("locked", [False, True])
def test_a_restore_revives_nothing_and_reuses_no_id(clinic, backup, locked):
    store, key = clinic._store, clinic.people.recovery_key(PASSPHRASE)
    clinic.patients.delete(1)
    clinic.patients.save(clinic.patients.get(2).model_copy(update={"research_consent": False}))
    store.visits.sign(2)
    carls = add_visit(store, add(clinic, "Carl"), ("cube",), signed=True)
    before = trail(clinic)
    if locked:
        clinic.lock()
    restore = prepare(clinic, backup)
    assert restore.preview.model_dump(exclude={"made_at", "lost_patients"}) == {
        **{"patients": 2, "visits": 2, "unreadable": False, "deletions": 1, "withdrawals": 1},
        "partly_read": False,
        **{"lost_visits": 1, "lost_signatures": 2, "changed_visits": 1, "changed_patients": 1},
    }
    assert restore.preview.lost_patients == (carls.patient,)
    restore.finish()
    assert [(p.name, p.research_consent) for p in store.patients.all()] == [("Bob", False)]
    assert b"Annabelle" not in decrypted(store, key)
    doras = add_visit(store, add(clinic, "Dora"), ("cube",))
    assert doras.patient.id > carls.patient.id and doras.id > carls.id
    assert doras.attempts[0].id > carls.attempts[0].id
    assert trail(clinic)[: len(before)] == before and clinic.audit.check().fault is None


def test_what_is_known_outlasts_a_restore_of_a_backup_that_predates_the_patient(clinic, backup):
    carl, dora = add(clinic, "Carl"), add(clinic, "Dora")
    visit = add_visit(clinic._store, dora, ("cube",))
    clinic.backups.back_up(later := backup.with_name("later"))
    clinic.patients.delete(carl.id)
    clinic.patients.save(dora.model_copy(update={"research_consent": False}))
    clinic._store.visits.delete(visit.id)
    prepare(clinic, backup).finish()
    before = trail(clinic)
    prepare(clinic, later).finish()
    assert [p.name for p in clinic._store.patients.all() if p.id > 2] == ["Dora"]
    assert not clinic.patients.get(dora.id).research_consent and not clinic.patients.visits(dora.id)
    assert trail(clinic)[: len(before)] == before


def test_a_restore_brings_back_no_account_or_passphrase(clinic, backup):
    clinic.people.update(clinic.people.all()[1].model_copy(update={"disabled": True}))
    clinic.people.change_passphrase(PASSPHRASE, "a new passphrase")
    prepare(clinic, backup).finish()
    clinic.lock()
    with pytest.raises(NotAllowed, match="unlock first"):
        prepare(clinic, backup)
    with pytest.raises(WrongSecret):
        switch(clinic, "clinician")
    clinic.people.unlock("Admin", "a new passphrase")


def test_a_former_administrator_cannot_restore(clinic, backup):
    admin, clinician, _ = clinic.people.all()
    clinic.people.update(clinician.model_copy(update={"role": "administrator"}))
    switch(clinic, "clinician")
    clinic.people.update(admin.model_copy(update={"disabled": True}))
    clinic.lock()
    with pytest.raises(NotAllowed):
        prepare(clinic, backup)


def test_another_computers_backup_replaces_new_records_with_its_own_people(clinic, backup):
    with Door.at(backup.with_name("new computer")) as new:
        new.people.create_records("Installer", "just for today")
        add(new, "Trial")
        prepare(new, backup).finish()
        assert new.account.name == "Admin" and len(new.people.names()) == 3
        about_annabelle = new._store.audit.entries(patient_id=1)
        assert "Installer" in {user for _, user, _ in trail(new)} - {
            e.user for e in about_annabelle
        }


def test_whichever_page_is_bad_a_restore_works_and_revives_nobody_unannounced(clinic, backup, home):
    clinic.patients.delete(1)
    clinic.settings.put(Preferences())
    clinic.close()
    sound, previews = (home / "records" / "records.db").read_bytes(), []
    for at in range(200, min(len(sound), 40 * PAGE), PAGE):
        copy = shutil.copytree(home, home.with_name(str(at)))
        flipped = sound[:at] + bytes([sound[at] ^ 1]) + sound[at + 1 :]
        (copy / "records" / "records.db").write_bytes(flipped)
        with Door.at(copy) as door:
            restore = prepare(door, backup)
            restore.finish()
            previews.append(restore.preview)
            assert door.patients.count() == (2 if restore.preview.unreadable else 1)
    assert any(each.partly_read for each in previews)
    assert sum(each.unreadable for each in previews) < len(previews) / 3


def test_a_preview_that_is_declined_changes_nothing(clinic, backup, home):
    before = files_in(home).keys(), trail(clinic)
    prepare(clinic, backup).discard()
    assert (files_in(home).keys(), trail(clinic)) == before


def test_dismissing_a_restore_under_way_does_not_break_it(clinic, backup, monkeypatch):
    restore, put_in_place = prepare(clinic, backup), folder.put_in_place
    monkeypatch.setattr(folder, "put_in_place", lambda new: restore.discard() or put_in_place(new))
    restore.finish()
    assert clinic.patients.count() == 2


@pytest.mark.parametrize("failing", [{1}, {2}, {2, 3}, {3}])
def test_a_failed_rename_leaves_one_set_of_records(clinic, backup, home, monkeypatch, failing):
    add(clinic, "Carl")
    rename, calls = Path.rename, []

    def rename_or_fail(path, target):
        calls.append(path)
        if len(calls) in failing:
            raise PermissionError(13, "Access is denied")
        return rename(path, target)

    restore, expected = prepare(clinic, backup), 2
    monkeypatch.setattr(Path, "rename", rename_or_fail)
    try:
        restore.finish()
    except Refusal:
        expected = 3
    assert clinic.exists and (expected == 2) == (failing == {3})
    assert failing == {2, 3} or clinic.patients.count() == expected
    clinic.close()
    with Door.at(home) as again:
        again.people.unlock("Admin", PASSPHRASE)
        assert again.patients.count() == expected


def test_a_backup_keeps_the_lock_on_the_live_file(clinic, backup, home):
    """Without it, another program that opens and closes the file deletes the log in use."""
    peek = "import sqlite3, sys; sqlite3.connect(sys.argv[1]).execute('SELECT * FROM audit')"
    database = home / "records" / "records.db"
    subprocess.run([sys.executable, "-c", peek, database], capture_output=True)
    add(clinic, "Carl")
    assert database.with_name("records.db-wal").stat().st_size > 0


def test_the_records_can_be_used_during_a_backup_which_holds_one_moment(clinic, backup):
    def meanwhile(_done):
        worker = threading.Thread(target=add, args=(clinic, "Meanwhile"))
        worker.start()
        worker.join(10)
        assert not worker.is_alive()

    clinic.backups.back_up(backup, overwrite=True, progress=meanwhile)
    restore = prepare(clinic, backup)
    assert restore.preview.patients == 2 < clinic.patients.count()
    restore.discard()


def test_automatic_backups_follow_changes_and_keep_a_fortnight(clinic, tmp_path):
    now = [datetime(2030, 1, 1, 9, tzinfo=UTC)]
    clinic._store.use_clock(lambda: now[0])
    backups, folder = clinic.backups, tmp_path / "disk"
    add_visit(clinic._store, battery=("cube",))
    assert backups.state().overdue and not backups.is_due()
    with pytest.raises(Refusal, match="not there"):
        backups.use_folder(folder)
    folder.mkdir()
    (folder / "mcidesk-2020-01-01.mcibackup").write_text("made by hand")
    backups.use_folder(folder)
    for day in range(DAYS_KEPT + 2):
        add(clinic, f"Day {day}")
        assert not backups.is_due()
        now[0] += timedelta(days=1)
        assert backups.is_due()
        backups.run_automatic()
    assert len(list(folder.iterdir())) == DAYS_KEPT + 1 and backups.state().last_at == now[0]
    now[0] += timedelta(days=30)
    assert not backups.is_due() and not backups.state().overdue
    folder.rename(tmp_path / "unplugged")
    backups.run_automatic()
    assert "not there" in backups.state().problem


def test_after_a_restore_the_folder_is_the_present_one_and_its_files_are_spared(clinic, tmp_path):
    old, new = tmp_path / "old disk", tmp_path / "new disk"
    for each in (old, new):
        each.mkdir()
        clinic.backups.use_folder(each)
        clinic.backups.run_automatic()
        add(clinic, f"After the {each.name}")
    before = files_in(new)
    prepare(clinic, *old.iterdir()).finish()
    clinic.backups.run_automatic()
    assert files_in(new).items() > before.items()


def test_a_backup_clears_away_the_part_that_a_crash_left(clinic, tmp_path):
    (disk := tmp_path / "disk").mkdir()
    parts = set()
    clinic.backups.back_up(disk / "first", progress=lambda _: parts.update(disk.iterdir()))
    [part] = parts
    part.write_bytes(b"cut short")
    clinic.backups.back_up(disk / "second")
    assert sorted(path.name for path in disk.iterdir()) == ["first", "second"]
