"""Patients between tablets: deletion, consent, merges and moves."""

import pytest

from mcidesk.errors import Refusal
from mcidesk.sharing.states import unpack
from tests.support.postgres import agree
from tests.support.stores import PASSPHRASE, restore
from tests.support.visits import add_visit, make_patient, sign


def consenting(name):
    return make_patient(name=name, record_number="", research_consent=True)


def traces(tablet, text):
    states = [unpack(data) for (data,) in tablet.store.database.rows("SELECT state FROM shared")]
    return text in repr(states) or text in repr(tablet.contents())


def test_deletion_reaches_all_and_a_long_offline_tablet_brings_nothing_back(
    tablets, office, ward, visit
):
    uid, size = visit.patient.uid, "SELECT sum(length(sealed)) FROM mcidesk_items"
    [(before,)] = tablets.sql(size)
    ward.edit(uid, education_years=3)
    sign(ward.store, ward.visit(visit.uid).id)
    add_visit(ward.store, ward.patient(uid), ("clock",))
    office.door.patients.delete(visit.patient.id)
    assert not traces(office, "Testa")
    office.sync()
    assert tablets.sql(size)[0][0] < before - 5000
    agree(ward, office, late := tablets.join("Late"))
    for tablet in (office, ward, late):
        assert not traces(tablet, "Testa") and len(tablet.store.visits.ids()) == 1


@pytest.mark.parametrize("where", ["same tablet", "new computer", "from before sharing"])
def test_no_old_backup_undoes_a_deletion_or_a_withdrawal(tablets, office, tmp_path, where):
    if where == "from before sharing":
        office = tablets.alone("Other")
        office.door.people.create_records("Admin", PASSPHRASE)
    ann, bob = (
        add_visit(office.store, consenting(name), ("cube",)).patient for name in ("Ann", "Bob")
    )
    office.door.backups.back_up(backup := tmp_path / "old.mcibackup")
    if where == "from before sharing":
        office.sharing.start(tablets.server.new_database(), "Other")
    ward = tablets.join("Ward", by=office)
    ward.door.patients.delete(ward.patient(ann.uid).id)
    ward.edit(bob.uid, research_consent=False)
    carl = add_visit(ward.store, make_patient(name="Carl", record_number=""), ("cube",))
    ward.sync()
    restored = tablets.alone("New") if where == "new computer" else office
    restore(restored.store, backup, name="Admin")
    with pytest.raises(Refusal, match="no research consent: 2"):
        restored.door.exports.research(tmp_path / "research")
    agree(restored, ward)
    assert ward.patient(ann.uid) is None and not ward.patient(bob.uid).research_consent
    assert restored.visit(carl.uid) and len(ward.store.visits.ids()) == 2


def test_a_restore_does_not_drop_a_deletion_or_withdrawal_that_was_not_sent_yet(office, ward):
    office.door.backups.back_up(backup := office.home / "old.mcibackup")
    ann, bob = (office.store.patients.add(consenting(name)) for name in ("Ann", "Bob"))
    agree(office, ward)
    office.door.patients.delete(ann.id)
    office.edit(bob.uid, research_consent=False)
    restore(office.store, backup)
    agree(office, ward)
    assert [(each.name, each.research_consent) for each in ward.store.patients.all()] == [
        ("Bob", False)
    ]


def test_a_form_that_was_open_meanwhile_does_not_give_consent_back(office, ward, visit):
    ward.edit(visit.patient.uid, research_consent=False)
    agree(ward, office)
    saved = office.door.patients.save(
        visit.patient.model_copy(update={"hand": "left"}), visit.patient
    )
    assert (saved.hand, saved.research_consent) == ("left", False)


def test_consent_that_was_withdrawn_anywhere_counts_as_withdrawn(office, ward, visit):
    uid = visit.patient.uid
    ward.edit(uid, research_consent=False)
    office.edit(uid, research_consent=False)
    office.sync()
    office.edit(uid, research_consent=True)
    agree(office, ward)
    assert not office.patient(uid).research_consent
    [conflict] = office.sharing.conflicts()
    assert [side.fields["research_consent"] for side in conflict.sides] == [False, True]


def test_one_person_on_two_tablets_is_noticed_merged_and_parted_again(office, ward):
    one, two = (add_visit(t.store, make_patient(), ("cube",), signed=True) for t in (office, ward))
    agree(office, ward)
    [(first, second)] = office.door.patients.look_alikes(limit=5)
    office.door.patients.merge(second.id, first.id)
    offline = add_visit(ward.store, two.patient, ("cube",))
    agree(office, ward)
    [listed] = ward.store.patients.search()
    assert (listed.patient.uid, listed.visit_count) == (one.patient.uid, 3)
    assert ward.door.patients.look_alikes(limit=5) == []
    ward.door.patients.unmerge(two.patient.id)
    ward.door.patients.tell_apart(two.patient.id, listed.patient.id)
    agree(ward, office)
    assert {v.uid for v in office.store.visits.history(second.id)} == {two.uid, offline.uid}
    assert office.door.patients.look_alikes(limit=5) == []


@pytest.fixture
def twins(office, ward):
    patient = make_patient(research_consent=True)
    visits = [add_visit(office.store, patient, ("cube",)) for _ in range(2)]
    agree(office, ward)
    return visits


def merge(tablet, visit, into):
    tablet.door.patients.merge(*(tablet.patient(each.patient.uid).id for each in (visit, into)))


def test_merging_both_ways_at_once_leaves_one_patient(office, ward, twins):
    merge(office, *twins)
    merge(ward, *reversed(twins))
    agree(office, ward)
    assert [each.visit_count for each in ward.store.patients.search()] == [2]


def test_a_withdrawal_on_the_record_that_was_merged_away_counts(office, ward, twins):
    merge(office, *twins)
    ward.edit(twins[0].patient.uid, research_consent=False)
    agree(office, ward)
    assert not ward.patient(twins[1].patient.uid).research_consent


def test_deleting_one_record_spares_another_that_was_merged_into_it_meanwhile(office, ward, twins):
    merge(office, *twins)
    ward.door.patients.delete(ward.patient(twins[1].patient.uid).id)
    agree(office, ward)
    [listed] = office.store.patients.search()
    assert (listed.patient.uid, listed.visit_count) == (twins[0].patient.uid, 1)


@pytest.mark.parametrize("deleter", ["the mover", "another"])
def test_a_moved_visit_outlasts_the_wrong_patient(office, ward, twins, deleter):
    wrong, right = twins
    sign(office.store, wrong.id)
    agree(office, ward)
    office.door.patients.move_visit(wrong.id, right.patient.id, "Wrong chart")
    tablet = office if deleter == "the mover" else ward
    tablet.door.patients.delete(tablet.patient(wrong.patient.uid).id)
    agree(tablet, office, ward)
    moved = ward.visit(wrong.uid)
    assert (moved.patient.uid, moved.version) == (right.patient.uid, 2)
    assert moved.attempt("cube").ink.strokes


def test_a_visit_deleted_with_the_right_patient_does_not_return_under_the_wrong_one(
    office, ward, twins
):
    wrong, right = twins
    sign(ward.store, ward.visit(wrong.uid).id)
    office.door.patients.move_visit(wrong.id, right.patient.id, "Wrong chart")
    office.door.patients.delete(right.patient.id)
    agree(office, ward)
    assert ward.store.visits.ids() == []


def test_a_move_that_a_signature_missed_waits_to_be_settled(office, ward, twins):
    wrong, right = twins
    office.door.patients.move_visit(wrong.id, right.patient.id, "Wrong chart")
    sign(ward.store, ward.visit(wrong.uid).id)
    agree(office, ward)
    assert office.visit(wrong.uid).patient.id == wrong.patient.id
    [conflict] = office.sharing.conflicts()
    office.sharing.settle(conflict, conflict.sides[1])
    agree(office, ward)
    assert ward.visit(wrong.uid).patient.uid == right.patient.uid
