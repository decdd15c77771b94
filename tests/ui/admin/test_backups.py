"""Backups and restores, from the window."""

from datetime import timedelta

from mcidesk.records.database import local_time
from tests.support.user import PASSPHRASE
from tests.support.visits import add_visit, make_patient


def test_the_reminder_leads_to_backups_that_make_themselves(newcomer, tmp_path):
    user, disk = newcomer, tmp_path / "disk"
    disk.mkdir()
    user.set_up_records()
    assert "backed up" not in user.sees()
    add_visit(user.store, battery=("cube",))
    user.press("Audit", "Patients")
    assert "never been backed up" in user.sees()
    user.press("Choose a backup folder…")
    user.choose_path(disk)
    assert "backed up" not in user.sees() and len(list(disk.iterdir())) == 1

    def come_back_after(days):
        user.store.patients.add(make_patient())
        user.press("Lock")
        user.store.use_clock(lambda: local_time() + timedelta(days=days))
        user.unlock()

    come_back_after(1)
    assert len(list(disk.iterdir())) == 2
    disk.rename(tmp_path / "unplugged")
    come_back_after(2)
    assert "The automatic backup failed" in user.sees()


def test_a_restore_first_says_what_will_be_lost(newcomer, tmp_path, home):
    user = newcomer
    user.set_up_records()
    user.door.backups.back_up(tmp_path / "empty.mcibackup")
    add_visit(user.store, battery=("cube",), signed=True)
    for answer, patients in (("Cancel", 1), ("Restore", 0)):
        user.press("Settings", "Security", "Restore…")
        user.choose_path(tmp_path / "empty.mcibackup")
        user.fill({"Your passphrase when the backup was made": PASSPHRASE})
        user.press("Check it")
        assert "1 patient added since: Testa" in user.sees() and "1 signature" in user.sees()
        user.press(answer)
        assert user.door.patients.count() == patients and not list(home.glob("records-incoming*"))
    user.press("OK")


def test_the_audit_page_says_whether_the_trail_is_as_written(user):
    add_visit(user.store, battery=("cube",))
    user.press("Audit")
    assert "entries are as written" in user.sees()
    user.store.database.rows("DROP TRIGGER audit_is_not_cut")
    user.store.database.rows("DELETE FROM audit WHERE id = 3")
    user.press("Patients", "Audit")
    assert "after entry 2, entries are missing" in user.sees()
