"""Joining, what is shared, and shutting a tablet out."""

import shutil
import subprocess
import sys

import pytest
from cryptography.exceptions import InvalidTag

from mcidesk.errors import Refusal
from mcidesk.records.models import Clinic
from mcidesk.records.refusals import NotAllowed, WrongSecret
from mcidesk.reports.ids import lasting_id
from mcidesk.scoring import library
from mcidesk.sharing.exchange import Exchange
from mcidesk.sharing.membership import Membership, unseal
from mcidesk.ui.capture.screens import Screens
from mcidesk.workflow.preferences import Preferences
from tests.support import release_1
from tests.support.postgres import agree
from tests.support.small_bundle import write_small_bundle
from tests.support.stores import PASSPHRASE
from tests.support.visits import add_visit, make_patient


def test_an_invitation_takes_its_code_and_works_once_for_a_day(tablets, office, tmp_path):
    new, file = tablets.alone("New"), tmp_path / "one.mciinvite"
    code = office.sharing.invite(file)
    assert tablets.address.database.encode() not in file.read_bytes()
    with pytest.raises(WrongSecret, match="not this invitation's code"):
        new.sharing.join(file, "AAAA-AAAA-AAAA", "New")
    with pytest.raises(Refusal, match="not an invitation"):
        new.sharing.join(tmp_path, code, "New")
    tablets.alone("First").sharing.join(file, f" {code.lower().replace('-', ' ')}", "First")
    with pytest.raises(Refusal, match="used or has expired"):
        new.sharing.join(file, code, "New")
    code = office.sharing.invite(file, overwrite=True)
    tablets.sql("UPDATE mcidesk_invitations SET expires = expires - interval '24 hours'")
    with pytest.raises(Refusal, match="used or has expired"):
        new.sharing.join(file, code, "New")
    assert not new.door.exists


def released(tablets, name):
    shutil.copytree(release_1.FOLDER / "home", tablets.folder / name)
    return tablets.alone(name).unlock("Admin", release_1.SHOWN["passphrase"])


def test_released_records_keep_their_exported_numbers_on_every_tablet(tablets):
    old = released(tablets, "Old")
    old.door.people.change_passphrase(release_1.SHOWN["passphrase"], PASSPHRASE)
    old.sharing.start(tablets.server.new_database(), "Old")
    add_visit(old.store, battery=("cube",))
    agree(old, new := tablets.join("New", by=old))
    for visit in map(old.store.visits.get, old.store.visits.ids()):
        there = new.visit(visit.uid)
        assert lasting_id(there) == lasting_id(visit)
        assert lasting_id(there.patient) == lasting_id(visit.patient)


def test_a_tablet_with_records_of_its_own_brings_them(tablets, office):
    add_visit(office.store, battery=("cube",))
    old = released(tablets, "Old")
    before = old.contents()
    old.store.settings.put(Screens(patient="The pen display"))
    agree(tablets.join("Old", old), office)
    after = office.contents()
    assert len(after["patients"]) == len(before["patients"]) + 1
    assert len(after["visits"]) == len(before["visits"]) + 1
    assert {ink for _, ink in before["ink"]} < {ink for _, ink in after["ink"]}
    assert {row[0] for row in before["audit"]} < {row[0] for row in after["audit"]}
    for visit_id in office.store.visits.ids():
        visit = office.door.visits.case(visit_id, results=True).visit
        assert lasting_id(visit) == visit.uid
    assert old.store.settings.get(Screens).patient and old.store.has_set_aside


def test_accounts_and_clinic_settings_are_shared_but_not_the_computers_own(office, ward):
    nurse = office.door.people.add("Nurse", "assistant", "the nurse's own")
    office.door.settings.put(Clinic(name="Memory clinic", logo_png=b"\x89PNG"))
    office.door.settings.put(Screens(patient="Wacom"))
    office.door.settings.put(Preferences(device="gpu", idle_minutes=3))
    office.door.backups.back_up(office.home / "backup")
    agree(office, ward)
    assert ward.door.settings.get(Clinic) == office.door.settings.get(Clinic)
    assert ward.door.settings.get(Screens) == Screens()
    assert ward.door.settings.get(Preferences) == Preferences(idle_minutes=3)
    assert ward.door.backups.state().last_at is None
    ward.door.lock()
    ward.unlock("Nurse", "the nurse's own")
    with pytest.raises(NotAllowed):
        ward.sharing.invite(ward.home / "invitation")
    office.door.people.update(nurse.model_copy(update={"disabled": True}))
    agree(office, ward)
    assert ward.door.account.disabled and ward.door.people.names() == ["Admin"]


def test_installed_models_and_the_choice_of_them_are_shared(office, ward, tmp_path, monkeypatch):
    def at(tablet):
        monkeypatch.setenv("MCIDESK_HOME", str(tablet.home))
        return tablet

    write_small_bundle(tmp_path / "bundle", 0.7, "the site's")
    at(office).door.models.install(tmp_path / "bundle")
    [installed] = [each for each in library.installed() if not each.shipped]
    for change, active in (
        (office.door.models.activate, True),
        (office.door.models.deactivate, False),
    ):
        at(office), change(installed.path), office.sync()
        assert at(ward).sync().models_changed
        [there] = [each for each in library.installed() if not each.shipped]
        assert there.path.is_relative_to(ward.home)
        assert (there.manifest, there.active) == (installed.manifest, active)


def shut_out(tablet, name):
    tablet.sharing.shut_out(next(each for each in tablet.sharing.tablets() if each.name == name))


def test_a_lost_tablet_can_read_nothing_that_is_written_afterwards(tablets, office, ward, tmp_path):
    lost = tablets.join("Lost")
    code = lost.sharing.invite(tmp_path / "kept")
    office.sync()
    [(last,)] = tablets.sql("SELECT max(batch) FROM mcidesk_batches")
    shut_out(office, "Lost")
    office.sync()
    visit = add_visit(ward.store, battery=("cube",))  # which has not heard of it yet
    agree(ward, office)
    with pytest.raises(Refusal, match="shut out"):
        lost.sync()
    assert lost.visit(visit.uid) is None
    later = tablets.sql("SELECT name, sealed FROM mcidesk_items WHERE batch > %s", (last,))
    member = lost.store.settings.get(Membership)
    grants = [sealed for (sealed,) in tablets.sql("SELECT sealed FROM mcidesk_grants")]
    [key] = member.granted(grants, frozenset()).keys.values()
    assert later
    for name, sealed in later:
        with pytest.raises(InvalidTag):
            unseal(key.secret, sealed, name)
    with pytest.raises(Refusal, match="used or has expired"):
        tablets.alone("Friend").sharing.join(tmp_path / "kept", code, "Friend")
    agree(tablets.join("New", by=ward), office, ward)


def test_what_a_shut_out_tablet_writes_is_ignored(tablets, office, ward, visit):
    shut_out(office, "Ward")
    office.sync()
    ward.door.patients.delete(ward.patient(visit.patient.uid).id)
    [last] = tablets.sql("SELECT batch, token FROM mcidesk_batches ORDER BY batch DESC LIMIT 1")
    ward.store.database.rows("UPDATE place SET batch = ?, token = ?", last)
    assert Exchange(ward.store, ward.sharing._connected()).run().sent
    office.sync()
    assert tablets.join("New").visit(visit.uid) and office.visit(visit.uid)


def test_a_tablet_that_is_found_again_joins_with_what_it_held(tablets, office, ward, visit):
    ward.store.visits.edit(ward.visit(visit.uid).id, note="Never sent")
    shut_out(office, "Ward")
    agree(tablets.join("Found", ward), office)
    assert office.visit(visit.uid).note == "Never sent" and office.sharing.conflicts() == []


def test_a_tablet_that_stops_sharing_can_begin_a_new_database(tablets, office, ward, visit):
    office.sharing.stop()
    assert not office.door.is_shared
    with pytest.raises(Refusal, match="shared there already"):
        office.sharing.start(tablets.address, "Office")
    office.sharing.start(tablets.server.new_database(), "Office")
    agree(office, new := tablets.join("New"))
    assert new.visit(visit.uid)


def test_one_tablet_alone_loads_nothing_of_sharing(clinic):
    clinic.close()
    program = f"""
import sys, mcidesk.ui.window, mcidesk.ui.workspace, mcidesk.ui.admin.settings_page
from mcidesk.workflow.door import Door
door = Door.at()
door.people.unlock("Admin", {PASSPHRASE!r})
assert not door.is_shared and not door._store.database.has_ledger
assert not {{"psycopg", "mcidesk.sharing"}} & set(sys.modules)
"""
    subprocess.run([sys.executable, "-c", program], check=True)


def test_a_long_list_goes_in_several_batches(tablets, office):
    with office.store.together():
        patients = [office.store.patients.add(make_patient(name=f"P{n}")) for n in range(250)]
    add_visit(office.store, patients[0], ("cube",))
    office.sync()
    office.edit(patients[0].uid, name="Changed after the visit")
    agree(tablets.join("Ward"), office)
