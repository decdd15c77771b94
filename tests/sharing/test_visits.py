"""Visits between tablets."""

import numpy as np
import pytest

from mcidesk.errors import Refusal
from mcidesk.records.models import OutsideScore
from tests.support.pdf import page_texts
from tests.support.postgres import agree
from tests.support.visits import add_visit, make_drawing, make_patient, make_score, sign


def draw(tablet, uid, task, seed=0, finish=True):
    attempt = tablet.store.attempts.begin(tablet.visit(uid).id, task, make_drawing(task, seed))
    if finish:
        tablet.store.attempts.finish(attempt.id)
    return attempt


def note(tablet, uid, text):
    tablet.store.visits.edit(tablet.visit(uid).id, note=text)


def test_a_visit_drawn_on_one_tablet_is_scored_and_signed_on_another(office, ward, visit):
    there = ward.visit(visit.uid)
    assert there.id != visit.id and there.assessment == visit.assessment
    for drawn, got in zip(*(v.attempt("clock").ink.strokes for v in (visit, there)), strict=True):
        assert np.array_equal(drawn.xy_mm, got.xy_mm) and np.array_equal(drawn.t_ms, got.t_ms)
    ward.door.visits.score(there.id, "clock", make_score("clock").points)
    sign(ward.store, there.id, "Dr Ward")
    report = ward.door.exports.report(there.id)
    agree(ward, office)
    assert not office.sharing.state().anything_waiting
    assert office.visit(visit.uid).signature.by == "Dr Ward"
    assert office.door.exports.report(visit.id) == report
    assert len(office.store.visits.scores_given(visit.id, "clock")) == 1
    [entry] = office.store.audit.entries(action="sign")
    assert (entry.user, entry.tablet, entry.patient) == ("Dr Ward", "Ward", visit.patient.name)


def test_a_report_made_elsewhere_tells_this_visit_from_the_earlier_ones(office, ward, visit):
    later = add_visit(office.store, visit.patient, ("clock",), signed=True)
    add_visit(ward.store, make_patient(name="Third", record_number="3"), ("cube",))
    agree(office, ward)
    here, there = (t.door.exports.report(t.visit(later.uid).id) for t in (office, ward))
    assert page_texts(here) == page_texts(there)


def test_seeing_the_results_on_one_tablet_ends_blind_scoring_on_all(office, ward, visit):
    assert ward.door.visits.case(ward.visit(visit.uid).id).blind
    office.door.visits.reveal(visit.id)
    agree(office, ward)
    assert not ward.door.visits.case(ward.visit(visit.uid).id).blind


def test_changes_to_different_things_are_both_taken(office, ward, visit):
    note(office, visit.uid, "From the office")
    ward.store.visits.score(ward.visit(visit.uid).id, "clock", make_score("clock"))
    agree(office, ward)
    both = office.visit(visit.uid)
    assert both.note == "From the office" and both.scores and both.assessment
    assert office.sharing.conflicts() == []


def test_two_notes_are_both_kept_until_someone_chooses(office, ward, visit):
    note(office, visit.uid, "One")
    note(ward, visit.uid, "Two")
    agree(office, ward)
    [conflict] = office.sharing.conflicts()
    assert [(s.tablet, s.fields) for s in conflict.sides] == [
        ("Office", {"note": "One"}),
        ("Ward", {"note": "Two"}),
    ]
    with pytest.raises(Refusal, match="Settle them first"):
        sign(office.store, visit.id)
    office.sharing.settle(conflict, conflict.sides[1])
    with pytest.raises(Refusal, match="changed meanwhile"):
        office.sharing.settle(conflict, conflict.sides[0])
    agree(office, ward)
    assert ward.visit(visit.uid).note == "Two" and ward.sharing.conflicts() == []


def test_a_moca_total_is_settled_with_its_details(office, ward, visit):
    office.store.visits.edit(visit.id, moca_total=28)
    moca = OutsideScore(test="moca", total=19, maximum=30)
    ward.store.visits.edit(ward.visit(visit.uid).id, outside_scores=(moca,))
    agree(office, ward)
    assert [score.total for score in ward.visit(visit.uid).outside()] == [28]
    [conflict] = office.sharing.conflicts()
    office.sharing.settle(conflict, conflict.sides[1])
    assert (office.visit(visit.uid).moca_total, office.visit(visit.uid).outside()) == (19, (moca,))


def test_a_test_given_twice_keeps_both_drawings_and_no_result_of_the_wrong_one(office, ward, visit):
    drawn = [draw(tablet, visit.uid, "cube", seed) for seed, tablet in enumerate((office, ward))]
    agree(office, ward)
    [conflict] = office.sharing.conflicts()
    office.sharing.settle(conflict, conflict.sides[1])
    agree(office, ward)
    after = office.visit(visit.uid)
    cubes = [(a.uid, a.status, len(a.ink.strokes)) for a in after.attempts if a.task == "cube"]
    statuses = zip(drawn, ("repeated", "finished"), strict=True)
    assert cubes == [(a.uid, status, len(a.ink.strokes)) for a, status in statuses]
    assert after.assessment is None


@pytest.mark.parametrize("take", [False, True])
def test_two_signatures_do_not_fork_a_version(office, ward, visit, take):
    there = ward.visit(visit.uid).id
    note(ward, visit.uid, "The ward's view")
    sign(ward.store, there, "Dr Earlier but offline")
    ward.door.exports.report(there)
    sign(office.store, visit.id, "Dr First")
    agree(office, ward)
    assert (ward.visit(visit.uid).version, ward.visit(visit.uid).signature.by) == (1, "Dr First")
    assert "Dr First" in " ".join(page_texts(ward.door.exports.report(there)))
    [conflict] = ward.sharing.conflicts()
    assert conflict.late and conflict.sides[1].fields == {"note": "The ward's view"}
    ward.sharing.settle(conflict, conflict.sides[take])
    agree(ward, office)
    after = office.visit(visit.uid)
    assert (after.version, after.note) == ((2, "The ward's view") if take else (1, ""))
    assert office.visit(visit.uid, 1).signature.by == "Dr First"
    assert office.sharing.conflicts() == []


def test_an_amendment_of_a_signature_that_lost_is_no_version_either(office, ward, visit):
    there = ward.visit(visit.uid).id
    sign(ward.store, there, "Dr Ward")
    ward.door.visits.amend(there, "A correction")
    note(ward, visit.uid, "Corrected")
    sign(ward.store, there, "Dr Ward")
    sign(office.store, visit.id, "Dr First")
    agree(office, ward)
    assert ward.visit(visit.uid).version == 1
    assert [c.sides[1].fields for c in office.sharing.conflicts()] == [{}, {"note": "Corrected"}]


@pytest.mark.parametrize("signer_first", [False, True])
def test_an_edit_that_a_signature_missed_can_become_an_amendment(office, ward, visit, signer_first):
    sign(office.store, visit.id)
    ward.store.visits.score(ward.visit(visit.uid).id, "clock", make_score("clock"))
    agree(*((office, ward) if signer_first else (ward, office)))
    assert ward.visit(visit.uid).signature and not ward.visit(visit.uid).scores
    [conflict] = office.sharing.conflicts()
    office.sharing.settle(conflict, conflict.sides[1])
    sign(office.store, visit.id)
    agree(office, ward)
    assert ward.visit(visit.uid).version == 2 and ward.visit(visit.uid).scores


def test_a_page_left_open_goes_on_after_other_changes_and_is_kept_after_a_signature(
    office, ward, visit
):
    attempt = draw(ward, visit.uid, "cube", finish=False)
    note(office, visit.uid, "Meanwhile")
    for tablet in (ward, office, ward):
        tablet.sync()
    assert office.visit(visit.uid).attempt("cube") is None
    ward.store.attempts.add_stroke(attempt.id, attempt.ink.strokes[0])
    sign(office.store, visit.id)
    agree(office, ward)
    [conflict] = office.sharing.conflicts()
    office.sharing.settle(conflict, conflict.sides[1])
    [kept] = [a for a in office.visit(visit.uid).attempts if a.task == "cube"]
    assert len(kept.ink.strokes) == len(attempt.ink.strokes) + 1


def test_a_deleted_visit_stays_deleted_despite_an_edit(office, ward, visit):
    office.door.visits.delete(visit.id)
    note(ward, visit.uid, "Too late")
    agree(ward, office)
    assert ward.visit(visit.uid) is None


@pytest.mark.parametrize("what", ["drawn", "left open", "signed"])
def test_deleting_a_visit_never_takes_ink_or_a_signature_that_was_not_seen(
    office, ward, visit, what
):
    office.door.visits.delete(visit.id)
    if what == "signed":
        sign(ward.store, ward.visit(visit.uid).id)
    else:
        draw(ward, visit.uid, "cube", finish=what == "drawn")
    agree(office, ward)
    assert all(attempt.ink.strokes for attempt in office.visit(visit.uid).attempts)
    assert len(office.visit(visit.uid).attempts) == 1 + (what != "signed")
