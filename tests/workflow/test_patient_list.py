from datetime import date

import pytest
from hypothesis import given
from hypothesis import strategies as st

from mcidesk.errors import Refusal
from mcidesk.records.models import Patient
from mcidesk.records.refusals import DiskFull
from mcidesk.records.store import Store
from mcidesk.workflow.birth_dates import read_birth_date
from mcidesk.workflow.patient_list import AmbiguousDates
from tests.support.visits import MORNING, make_patient

TODAY = date(2026, 3, 9)


@pytest.fixture
def store():
    with Store.in_memory() as store:
        store.use_clock(lambda: MORNING)
        yield store


@pytest.fixture
def read(door, tmp_path):
    def read(text, day_first=None):
        (tmp_path / "list.csv").write_bytes(text.encode())
        return door.imports.read_list(tmp_path / "list.csv", day_first=day_first)

    return read


def test_a_list_is_previewed_then_added_once(store, door, read):
    listing = read(
        "Memory clinic\n"
        "ID;MRN;Surname;First name;D.O.B.;Education;Language;Handedness;Research;Ward\n"
        "1;00123;Ejemplo;Ana;17.05.1948;12,0;Spanish;L;Yes;3\nTotal;1\n"
    )
    assert listing.new == [
        Patient(
            record_number="00123",
            name="Ana Ejemplo",
            birth_date=date(1948, 5, 17),
            education_years=12,
            language="es",
            hand="left",
            research_consent=True,
        )
    ]
    assert (listing.problems, listing.notes) == ([], ["These columns were not used: ID, Ward."])
    assert store.patients.count() == 0
    assert (door.imports.add_list(listing), door.imports.add_list(listing)) == (1, 0)


def test_an_ambiguous_date_is_asked_about_even_when_its_neighbours_hint(read):
    text = "name,dob\nAnn,17/05/1948\nBob,03/11/1951\n"
    with pytest.raises(AmbiguousDates, match="row 3") as asked:
        read(text)
    assert asked.value.example == "03/11/1951"
    assert [p.birth_date for p in read(text, True).new] == [date(1948, 5, 17), date(1951, 11, 3)]
    month_first = read(text, False)
    assert [p.birth_date for p in month_first.new] == [date(1951, 3, 11)]
    assert month_first.problems == ["Row 2: “17/05/1948” is not a date with the month first."]


@pytest.mark.parametrize(
    "text",
    [
        "1948-05-17T00:00:00",
        "19480517",
        "1948/5/17",
        "5/17/48 12:00 AM",
        "17-May-48",
        "Monday, May 17th, 1948",
        "17/5/2491",
        "17670",
    ],
)
def test_dates_that_can_be_read_only_one_way(text):
    written = read_birth_date(text, TODAY)
    assert {written.day_first, written.month_first} - {None} == {date(1948, 5, 17)}


@given(st.dates(date(1911, 1, 1), date(2010, 12, 31)), st.sampled_from(["%y", "%Y"]))
def test_the_answer_to_the_question_always_gives_the_date_meant(born, year):
    assert read_birth_date(born.strftime(f"%d/%m/{year}"), TODAY).day_first == born
    assert read_birth_date(born.strftime(f"%m/%d/{year}"), TODAY).month_first == born


@pytest.mark.parametrize(
    ("row", "problem"),
    [
        ("1.83192E+17,Bob,,,", "rounded"),
        ("2,Bob,May 1948,,", "not a whole date"),
        ("2,Bob,1948,,", "not a whole date"),
        ("2,Bob,31/02/1948,,", "not a whole date"),
        ("2,Bob,2248-01-01,,", "and today"),
        ("2,Bob,,college,", "0 to 40"),
        ("2,Bob,,,maybe", "yes or no"),
        (",,1948-05-17,,", "name or a record number"),
    ],
)
def test_a_bad_row_is_named_and_does_not_stop_the_rest(read, row, problem):
    listing = read(f"mrn,name,dob,education,research consent\n{row}\n1,Ann,n/a,,\n")
    assert listing.new == [Patient(record_number="1", name="Ann")]
    [found] = listing.problems
    assert found.startswith("Row 2: ") and problem in found


def test_people_already_known_or_listed_twice_are_not_added(store, read):
    store.patients.add(make_patient(record_number="0042"))
    listing = read("mrn,name\n42,T. Placeholder\n7,Ann\n7,Ann\n")
    assert [p.name for p in listing.new] == ["Ann"]
    assert [p.name for p in listing.duplicates] == ["T. Placeholder", "Ann"]


def test_a_list_that_names_nobody_is_refused(read):
    with pytest.raises(Refusal, match="no column is headed “Name”"):
        read("dob\n1948-05-17\n")


def test_a_surname_that_is_part_of_the_first_name_is_kept(read):
    listing = read("Name,Surname\nMartina,Martin\nLina,Li\nAna Ejemplo,EJEMPLO\nBo Berg,\n")
    names = [patient.name for patient in listing.new]
    assert names == ["Martina Martin", "Lina Li", "Ana Ejemplo", "Bo Berg"]


def test_namesakes_with_different_record_numbers_are_different_people(store, read):
    store.patients.add(Patient(name="Ann Lee", record_number="1"))
    listing = read(
        "mrn,name,dob\n2,Ann Lee,1940-01-01\n3,ANN LEE,1940-01-01\n,Ann Lee,\n1,Bo Berg,\n"
    )
    assert [p.record_number for p in listing.new] == ["2", "3"]
    assert [p.record_number for p in listing.duplicates] == [""]
    assert [note[:6] for note in listing.notes] == ["Row 3:"]
    assert listing.problems == ["Row 5: The record number 1 is Ann Lee’s."]


@pytest.mark.parametrize("blank", ["NULL", "null", "\\N", "N/A", "#N/A", "NaN", "NA", "-"])
def test_a_databases_word_for_nothing_is_no_part_of_a_name(read, blank):
    listing = read(f"First name,Middle name,Surname\nAnn,{blank},Lee\nNan,Na,Null\n")
    assert [p.name for p in listing.new] == ["Ann Lee", "Nan Na Null"]
    assert read("Name\nAnn NULL Lee\n").new[0].name == "Ann Lee"


@pytest.mark.parametrize(
    ("text", "numbers"),
    [
        ("ID,Name,Hospital No.\n1,Ann,H77\n2,Bo,H12\n", ["H77", "H12"]),
        ("ID,Name,Kardex\n1,Ann,H77\n2,Bo,H12\n", ["", ""]),
        ("ID,Name\n507,Ann\n508,Bo\n", ["507", "508"]),
        ("ID,Hand\n1,L\n2,R\n", ["1", "2"]),
    ],
)
def test_a_count_of_the_rows_is_not_taken_for_the_record_number(read, text, numbers):
    assert [p.record_number for p in read(text).new] == numbers


def test_a_list_that_was_cut_short_says_so_and_can_be_finished(store, door, read, monkeypatch):
    def full(_):
        raise DiskFull("The disk is full.")

    listing = read("mrn\n" + "".join(f"H{n}\n" for n in range(250)))
    with monkeypatch.context() as patch, pytest.raises(Refusal, match="100 of the 250 were added"):
        door.imports.add_list(
            listing, lambda done: done and patch.setattr(store.patients, "add", full)
        )
    assert (door.imports.add_list(listing), store.patients.count()) == (150, 250)
