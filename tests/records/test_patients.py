from datetime import date, timedelta

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

from mcidesk.errors import Refusal
from mcidesk.records.store import Store
from tests.support.stores import decrypted
from tests.support.visits import MORNING, add_visit, make_drawing, make_patient

PEOPLE = {
    "José Núñez-O'Neil": ("AB-0012", date(1941, 2, 3)),
    "Søren Straße": ("77", date(1950, 6, 7)),
    "สมชาย ตัวอย่าง": ("", None),
    "Иван Пример": ("9007199254740993", None),
}


@pytest.fixture
def people(memory):
    for name, (number, born) in PEOPLE.items():
        memory.patients.add(make_patient(name=name, record_number=number, birth_date=born))
    return memory.patients


@pytest.mark.parametrize(
    ("typed", "found"),
    [
        ("nunez jose", [0]),
        ("ONEIL", [0]),
        ("o’neil", [0]),
        ("ab0012", [0]),
        ("AB-0012", [0]),
        ("1941-02-03", [0]),
        ("soren strasse", [1]),
        ("ตัวอย่าง", [2]),
        ("иван", [3]),
        ("9007199254740993", [3]),
        ("9007199254740992", []),
        ("x' OR 1=1 --", []),
        ("", [3, 2, 1, 0]),
    ],
)
def test_search(people, typed, found):
    assert [row.patient.name for row in people.search(typed)] == [list(PEOPLE)[i] for i in found]


@given(st.text(min_size=1, max_size=40).filter(str.isprintable).filter(str.strip))
def test_anyone_is_found_by_their_own_name(name):
    with Store.in_memory() as store:
        patient = store.patients.add(make_patient(name=name))
        assert [row.patient for row in store.patients.search(name)] == [patient]


def test_the_list_shows_the_latest_visit_not_the_latest_entered(memory):
    latest = add_visit(memory, signed=True, probability=0.9, started_at=MORNING)
    add_visit(memory, latest.patient, started_at=MORNING - timedelta(days=900))
    [row] = memory.patients.search()
    assert (row.visit_count, row.last_visit.id) == (2, latest.id)
    assert (row.last_visit.band, row.last_visit.signed) == ("elevated", True)


@pytest.mark.parametrize(
    ("name", "number", "born", "warned"),
    [
        ("Someone Else", "ab 0012", None, True),
        ("Someone Else", "0077", None, True),
        ("NUNEZ ONEIL, Jose", "new", date(1941, 2, 3), True),
        ("Søren Straße", "", None, True),
        ("Søren Straße", "new", date(1951, 6, 7), False),
        ("Someone Else", "", date(1941, 2, 3), False),
    ],
)
def test_duplicate_warning(people, name, number, born, warned):
    newcomer = make_patient(name=name, record_number=number, birth_date=born)
    assert bool(people.duplicates(newcomer)) == warned


def test_nobody_is_their_own_duplicate(people):
    assert [people.duplicates(patient) for patient in people.all()] == [[]] * len(PEOPLE)


@pytest.mark.parametrize(
    "details",
    [{"name": " ", "record_number": ""}, {"name": "x" * 201}, {"birth_date": date(2999, 1, 1)}],
)
def test_impossible_details_are_refused(memory, details):
    with pytest.raises(Refusal):
        memory.patients.add(make_patient(**details))
    assert memory.patients.count() == 0


def test_deleting_leaves_no_trace_even_for_someone_with_the_key(store, recovery_key):
    kept = add_visit(store, make_patient(name="Kept Person"), signed=True)
    patient = make_patient(name="Zebedee Gone", record_number="ZZ-4242")
    visit = add_visit(store, patient, seed=9, note="a private remark", signed=True)
    store.visits.amend(visit.id, "a private reason")
    picture = np.random.default_rng(0).integers(256, size=(40, 40), dtype=np.uint8)
    imported = store.attempts.import_drawing(visit.id, "cube", make_drawing("cube", 20), picture)
    store.patients.update(visit.patient.model_copy(update={"name": "Renamed Since"}))
    traces = [b"Zebedee", b"Renamed", b"renamed", b"ZZ-4242", b"zz4242", b"a private"]
    traces += [visit.attempts[0].ink.strokes[0].xy_mm[:2].tobytes()]
    traces += [store.attempts.picture_png(imported.id)[60:80]]
    before = decrypted(store, recovery_key)
    assert all(trace in before for trace in traces)

    store.patients.delete(visit.patient.id)

    after = decrypted(store, recovery_key)
    assert [trace for trace in traces if trace in after] == []
    assert store.visits.ids() == [kept.id] and b"Kept Person" in after
    entry = store.audit.entries()[0]
    assert (entry.action, entry.patient) == ("delete", f"Deleted patient {visit.patient.id}")
    assert store.patients.add(patient).id != visit.patient.id


@pytest.mark.parametrize("stored", ["HN 2468", "HN ๒๔๖๘", "HN ٢٤٦٨"])
def test_a_number_is_found_whatever_its_digits(memory, stored):
    patient = memory.patients.add(make_patient(record_number=stored))
    for typed in ("2468", "๒๔๖๘", "۲۴۶۸", "२४६८", "๑๙๔๘"):
        assert [row.patient for row in memory.patients.search(typed)] == [patient]
    assert memory.patients.duplicates(make_patient(name="", record_number="hn-2468")) == [patient]
