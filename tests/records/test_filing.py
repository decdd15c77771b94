"""Merging patients and moving visits, on one tablet."""

import pytest

from mcidesk.errors import Refusal
from mcidesk.records.models import Account
from mcidesk.records.refusals import NotAllowed
from mcidesk.workflow.door import Door
from tests.support.pdf import page_texts
from tests.support.visits import add_visit, make_patient, sign


@pytest.fixture
def visits(memory):
    people = (
        make_patient(name="Ana Maiden", record_number="7", research_consent=False),
        make_patient(name="Ana Married", record_number="8", research_consent=True),
    )
    return [add_visit(memory, each, ("cube",), signed=True) for each in people]


def listed(store, text=""):
    return sorted((each.patient.name, each.visit_count) for each in store.patients.search(text))


def test_a_merge_joins_the_histories_and_can_be_undone(memory, visits):
    (maiden, married), door = (visit.patient for visit in visits), Door(memory)
    report = door.exports.report(visits[0].id)
    door.patients.merge(maiden.id, married.id)
    assert listed(memory) == listed(memory, "maiden") == [("Ana Married", 2)]
    assert memory.patients.count() == 1 and not memory.patients.get(married.id).research_consent
    assert memory.patients.duplicates(make_patient(record_number="7"))[0].id == married.id
    assert door.exports.report(visits[0].id) == report
    later = add_visit(memory, maiden, ("cube",), signed=True)
    assert len(door.visits.case(later.id).findings.change.visits) == 3
    with pytest.raises(Refusal, match="one record already"):
        door.patients.merge(married.id, maiden.id)
    door.patients.unmerge(maiden.id)
    assert listed(memory) == [("Ana Maiden", 1), ("Ana Married", 2)]


def test_a_chain_of_merges_comes_apart_link_by_link(memory, visits):
    first, second = (visit.patient.id for visit in visits)
    third = memory.patients.add(make_patient(name="Third")).id
    memory.filing.merge(first, second)
    memory.filing.merge(second, third)
    assert listed(memory) == [("Third", 2)]
    memory.filing.unmerge(second)
    assert listed(memory) == [("Ana Married", 2), ("Third", 0)]


def test_deleting_a_patient_takes_the_records_that_were_merged_in(memory, visits):
    memory.filing.merge(*(visit.patient.id for visit in visits))
    memory.patients.delete(visits[1].patient.id)
    assert memory.patients.all() == memory.visits.ids() == []


def test_a_signed_visit_is_moved_by_an_amendment(memory, visits):
    (wrong, right), door = visits, Door(memory)
    with pytest.raises(Refusal, match="reason"):
        door.patients.move_visit(wrong.id, right.patient.id, " ")
    door.patients.move_visit(wrong.id, right.patient.id, "Wrong chart")
    assert listed(memory) == [("Ana Maiden", 0), ("Ana Married", 2)]
    moved = sign(memory, wrong.id)
    assert (moved.version, moved.amendment_reason) == (2, "Wrong chart")
    text = " ".join(page_texts(door.exports.report(wrong.id)))
    assert "Ana Married" in text and "Maiden" not in text
    assert door.visits.case(wrong.id, 1).status == "superseded"
    codes = [each.code for each in memory.audit.entries(patient_id=wrong.patient.id)]
    assert "visit_moved_out" in codes


def test_an_assistant_can_neither_merge_nor_move(memory, visits):
    memory.act_as(Account(name="Aide", role="assistant"))
    one, other = (visit.patient.id for visit in visits)
    with pytest.raises(NotAllowed):
        Door(memory).patients.merge(one, other)
    with pytest.raises(NotAllowed):
        Door(memory).patients.move_visit(visits[0].id, other, "Wrong chart")
