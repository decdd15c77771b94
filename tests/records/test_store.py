import json
import shutil
import threading
from types import SimpleNamespace

import pytest

from mcidesk.errors import Refusal
from mcidesk.ink.strokes import Ink
from mcidesk.records import keys, schema
from mcidesk.records.models import Clinic
from mcidesk.records.refusals import Damaged, DiskFull, InUse, Locked, TooNew, WrongSecret
from mcidesk.records.store import Store
from mcidesk.tasks.spec import Drawing
from tests.support.stores import PAGE, PASSPHRASE, files_in
from tests.support.visits import PAGE_MM, SCREEN, add_visit, make_drawing, make_patient


def test_first_run_then_second_run_at_full_key_strength(home):
    with Store.at() as store:
        assert not store.exists and store.locked
        store.create("contraseña larga")
        visit = add_visit(store, signed=True)
    with Store.at() as store:
        assert store.exists and store.locked
        store.unlock("contrasen\u0303a larga")
        assert store.visits.get(visit.id).signature == visit.signature
    [slot] = json.loads((home / "records" / "key.json").read_text())["slots"]
    assert slot["key"]["argon2id"]["memory_cost"] == 65536


def test_a_short_passphrase_creates_nothing():
    with Store.at() as store:
        with pytest.raises(Refusal, match="at least 8"):
            store.create("short   ")
        assert not store.exists


def test_creating_never_replaces_records(store):
    store.patients.add(make_patient())
    with pytest.raises(Refusal, match="already"):
        store.create("another passphrase")
    assert store.patients.count() == 1


def test_a_locked_store_gives_nothing_until_the_right_passphrase(store, home):
    store.patients.add(make_patient())
    store.lock()
    before = files_in(home)
    with pytest.raises(WrongSecret):
        store.unlock("not the passphrase")
    with pytest.raises(Locked):
        store.patients.search()
    assert files_in(home) == before
    store.unlock(PASSPHRASE)
    assert store.patients.count() == 1


@pytest.mark.parametrize("harm", [b"", b"[]", b"{}", "flip", "delete"])
def test_the_recovery_key_opens_records_whose_key_file_is_lost(store, recovery_key, harm):
    store.patients.add(make_patient())
    store.lock()
    key_file = store.folder / "key.json"
    flipped = key_file.read_bytes().replace(b'"salt": "', b'"salt": "00')
    key_file.write_bytes(harm if isinstance(harm, bytes) else flipped)
    if harm == "delete":
        key_file.unlink()
    with pytest.raises(Damaged, match="recovery key"):
        store.unlock(PASSPHRASE)
    store.recover(
        recovery_key.lower().replace("-", " ").replace("o", "0"),
        "Administrator",
        "a new passphrase",
    )
    store.lock()
    store.unlock("a new passphrase")
    assert store.patients.count() == 1


def test_a_wrong_recovery_key_is_told_from_a_mistyped_one(store, recovery_key, home):
    store.lock()
    before = files_in(home)
    slip = ("B" if recovery_key[0] == "A" else "A") + recovery_key[1:]
    with pytest.raises(WrongSecret, match="mistyped"):
        store.recover(slip[:-5], "Administrator", "a new passphrase")
    with pytest.raises(WrongSecret, match="does not open"):
        store.recover(keys.recovery_key(bytes(18)), "Administrator", "a new passphrase")
    assert files_in(home) == before


def test_a_second_copy_is_kept_out_even_while_the_first_is_locked(store, home):
    store.lock()
    with pytest.raises(InUse, match="already open"):
        Store.at(home)
    store.close()
    Store.at(home).close()


@pytest.mark.parametrize("harm", ["empty", "noise", "cut", "missing"])
def test_a_damaged_database_is_named_and_left_as_it_is(store, home, harm):
    add_visit(store)
    store.lock()
    path = store.folder / "records.db"
    data = path.read_bytes()
    path.write_bytes({"noise": data[::-1], "cut": data[: len(data) // 2]}.get(harm, b""))
    if harm == "missing":
        path.unlink()
    before = files_in(home)
    with pytest.raises(Damaged, match="Restore a backup"):
        store.unlock(PASSPHRASE)
    assert store.locked and store.exists
    assert files_in(home) == before


def test_one_flipped_bit_on_any_page_is_refused_and_never_read_as_data(store):
    visit = add_visit(store, battery=("cube",))
    points = visit.attempts[0].ink.points_mm.tolist()
    store.lock()
    path = store.folder / "records.db"
    sound = path.read_bytes()
    for at in range(200, len(sound), PAGE):
        path.write_bytes(sound[:at] + bytes([sound[at] ^ 1]) + sound[at + 1 :])
        with pytest.raises(Damaged):
            store.unlock(PASSPHRASE)
            assert store.visits.get(visit.id).attempts[0].ink.points_mm.tolist() == points
            store.verify()
        store.lock()


def test_a_bad_page_at_the_end_of_a_value_is_refused_and_spoils_nothing_else(store):
    patient = store.patients.add(make_patient())
    store.settings.put(Clinic(logo_png=bytes(3 * PAGE)))
    store.lock()
    path = store.folder / "records.db"
    path.write_bytes(path.read_bytes()[:-200] + bytes(200))
    store.unlock(PASSPHRASE)
    for _ in range(2):
        with pytest.raises(Damaged):
            store.settings.get(Clinic)
        assert store.patients.view(patient.id) == patient
    with pytest.raises(Damaged), store.together():
        store.patients.add(make_patient(name="Undone"))
        store.settings.get(Clinic)
    assert store.patients.all() == [patient]


def test_an_older_store_is_migrated_and_a_newer_one_is_left_alone(store, home, monkeypatch):
    visit = add_visit(store, note="kept")
    store.lock()
    with monkeypatch.context() as later_version:
        step = "INSERT INTO settings VALUES ('clinic', '{\"name\": \"migrated\"}')"
        later_version.setattr(schema, "MIGRATIONS", [*schema.MIGRATIONS, (step,)])
        store.unlock(PASSPHRASE)
        assert store.settings.get(Clinic).name == "migrated"
        assert store.visits.get(visit.id).note == "kept"
        store.lock()
    before = files_in(home)
    with pytest.raises(TooNew, match="newer version"):
        store.unlock(PASSPHRASE)
    assert files_in(home) == before


def test_a_migration_that_fails_half_way_changes_nothing(store, monkeypatch):
    store.patients.add(make_patient())
    store.lock()
    with monkeypatch.context() as later_version, pytest.raises(Exception, match="nowhere"):
        step = "DELETE FROM patients;\nDELETE FROM nowhere"
        later_version.setattr(schema, "MIGRATIONS", [*schema.MIGRATIONS, (step,)])
        store.unlock(PASSPHRASE)
    store.unlock(PASSPHRASE)
    assert store.patients.count() == 1


def test_a_full_disk_refuses_one_stroke_keeps_the_rest_and_takes_it_later(store):
    visit = add_visit(store, drawn=())
    attempt = store.attempts.begin(visit.id, "clock", Drawing(Ink((), PAGE_MM)))
    waiting = list(make_drawing("clock").ink.strokes)
    lengths = [len(stroke.xy_mm) for stroke in waiting]
    [(pages,)] = store.database.rows("PRAGMA page_count")
    store.database.rows(f"PRAGMA max_page_count = {pages + 12}")
    with pytest.raises(DiskFull, match="disk is full"):
        while waiting:
            store.attempts.add_stroke(attempt.id, waiting[0])
            del waiting[0]
    assert (
        0 < len(store.visits.get(visit.id).attempts[0].ink.strokes) == len(lengths) - len(waiting)
    )
    store.database.rows("PRAGMA max_page_count = 100000")
    for stroke in waiting:
        store.attempts.add_stroke(attempt.id, stroke)
    assert [len(s.xy_mm) for s in store.visits.get(visit.id).attempts[0].ink.strokes] == lengths
    store.verify()


def test_a_visit_does_not_start_on_a_nearly_full_disk(store, monkeypatch):
    patient = store.patients.add(make_patient())
    monkeypatch.setattr(shutil, "disk_usage", lambda _: SimpleNamespace(free=10**6))
    with pytest.raises(DiskFull, match="before starting"):
        store.visits.start(patient.id, SCREEN)


def test_changes_made_together_fail_together(memory):
    with pytest.raises(Refusal), memory.together():
        memory.patients.add(make_patient())
        memory.patients.add(make_patient(name="", record_number=""))
    assert memory.patients.count() == 0 and memory.audit.entries() == []


def test_threads_can_share_a_store(store):
    workers = [
        threading.Thread(target=add_visit, args=(store, make_patient(name=f"Thread {i}")))
        for i in range(4)
    ]
    for worker in workers:
        worker.start()
    for worker in workers:
        store.patients.search("thread")
        worker.join()
    assert [row.last_visit.remaining for row in store.patients.search("thread")] == [()] * 4


def test_settings_survive_a_lock(store):
    assert store.settings.get(Clinic) == Clinic()
    clinic = Clinic(name="Clinic & Co", logo_png=bytes(range(256)), paper="Letter")
    store.settings.put(clinic)
    store.lock()
    store.unlock(PASSPHRASE)
    assert store.settings.get(Clinic) == clinic
