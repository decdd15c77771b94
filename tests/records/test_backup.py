import zipfile

import pytest

from mcidesk.errors import Refusal
from mcidesk.records.refusals import Damaged, WrongSecret
from mcidesk.records.store import Store
from tests.support.stores import PASSPHRASE, files_in, restore
from tests.support.visits import add_visit, make_patient


@pytest.fixture
def backup(store, tmp_path):
    add_visit(store, signed=True, note="before the backup")
    path = tmp_path / "clinic.mcibackup"
    store.back_up(path)
    return path


def test_a_backup_restores_on_a_new_computer(store, backup, tmp_path):
    with Store.at(tmp_path / "new computer") as new:
        assert restore(new, backup, PASSPHRASE) is None
        restored, original = new.visits.get(1), store.visits.get(1)
        assert new.audit.entries()[0].what == "Restored from a backup"
    assert restored.assessment == original.assessment
    assert (restored.attempts[0].ink.points_mm == original.attempts[0].ink.points_mm).all()


def test_the_recovery_key_opens_a_backup_whose_passphrase_is_forgotten(store, backup, recovery_key):
    restore(store, backup, "a new passphrase", recovery_key=recovery_key)
    store.lock()
    store.unlock("a new passphrase")
    assert store.visits.get(1).note == "before the backup"


def test_restoring_keeps_the_records_that_it_replaces(store, backup, tmp_path):
    store.patients.add(make_patient(name="Added Later", record_number="2"))
    replaced = restore(store, backup, PASSPHRASE)
    assert store.patients.count() == 1
    (tmp_path / "other").mkdir()
    replaced.rename(tmp_path / "other" / "records")
    with Store.at(tmp_path / "other") as other:
        other.unlock(PASSPHRASE)
        assert other.patients.count() == 2


def test_damaged_records_cannot_replace_a_good_backup_but_it_can_replace_them(store, backup):
    good = backup.read_bytes()
    store.lock()
    path = store.folder / "records.db"
    path.write_bytes(path.read_bytes()[:-500] + bytes(500))
    store.unlock(PASSPHRASE)
    with pytest.raises(Damaged):
        store.back_up(backup, overwrite=True)
    assert backup.read_bytes() == good
    restore(store, backup, PASSPHRASE)
    store.verify()


def repacked(path):
    """Damage that the zip's own checksums cannot see."""
    with zipfile.ZipFile(path) as archive:
        members = {name: archive.read(name) for name in archive.namelist()}
    members["records.db"] = members["records.db"][:-500] + bytes(500)
    with zipfile.ZipFile(path, "w") as archive:
        for name, data in members.items():
            archive.writestr(name, data)
    return path.read_bytes()


@pytest.mark.parametrize(
    ("harm", "message"),
    [
        (lambda path: path.read_bytes()[:-999], "only part of one"),
        (lambda path: b"", "not an MCI Desk backup"),
        (lambda path: path.read_bytes().replace(b"records.db", b"letter.doc"), "not an MCI Desk"),
        (lambda path: path.read_bytes()[:9000] + bytes(9) + path.read_bytes()[9009:], "damaged"),
        (repacked, "damaged"),
    ],
)
def test_a_bad_backup_is_refused_and_changes_nothing(store, backup, home, harm, message):
    backup.write_bytes(harm(backup))
    before = files_in(home)
    with pytest.raises(Refusal, match=message):
        restore(store, backup, PASSPHRASE)
    assert files_in(home) == before and not store.locked


def test_a_wrong_passphrase_restores_nothing(store, backup, home):
    before = files_in(home)
    with pytest.raises(WrongSecret):
        restore(store, backup, "not the passphrase")
    assert files_in(home) == before


def test_a_backup_overwrites_nothing_unasked_and_never_the_records(store, backup):
    with pytest.raises(Refusal, match="already exists"):
        store.back_up(backup)
    with pytest.raises(Refusal, match="own folder"):
        store.back_up(store.folder / "records.db", overwrite=True)
