"""Finding, adding, importing and exporting patients."""

import csv
from datetime import date

import pytest
from PySide6.QtCore import Qt
from PySide6.QtWidgets import QLabel

from mcidesk.tasks.catalog import BATTERIES
from tests.support.clinic_time import ClinicTime
from tests.support.visits import add_visit, make_patient

BORN = ("birth date: day", "birth date: month", "birth date: year")


def test_search_narrows_the_list_and_enter_opens_the_only_match(user, qtbot):
    assert "No patients yet" in user.sees()
    for number, name in enumerate(["Ana Núñez", "Bo <b>Berg</b>"]):
        user.store.patients.add(make_patient(name=name, record_number=f"R{number}"))
    user.fill({"Search": "nunez"})
    assert [row[0] for row in user.rows()] == ["Ana Núñez"]
    user.fill({"Search": "zzz"})
    assert "Nobody matches" in user.sees()
    user.fill({"Search": "berg"})
    qtbot.keyClick(user.field("Search"), Qt.Key.Key_Return)
    user.wait()
    [title] = [each for each in user.visible(QLabel) if each.text() == "Bo <b>Berg</b>"]
    assert title.textFormat() == Qt.TextFormat.PlainText and "No visits yet" in user.sees()


def test_a_result_is_listed_only_once_it_is_signed(user):
    add_visit(user.store, make_patient(name="Signed"), probability=0.9, signed=True)
    add_visit(user.store, make_patient(name="Unsigned"), probability=0.9)
    user.press("Patients")
    assert {row[0]: row[-2:] for row in user.rows()} == {
        "Signed": ["Signed", "Elevated"],
        "Unsigned": ["To sign", "–"],
    }


@pytest.mark.parametrize(
    ("minutes", "shown"),
    [
        (10, "Recall in 20 min"),
        (30.2, "Recall due now"),
        (37, "Recall 7 min late"),
        (900, "1 test"),
    ],
)
def test_a_waiting_recall_is_listed_and_resumes_with_the_figure_hidden(user, minutes, shown):
    figure = BATTERIES["Complex figure"]
    time = ClinicTime(user.store)
    add_visit(user.store, battery=figure, drawn=figure[:2])
    time.passes(60 * minutes)
    user.press("Patients")
    assert shown in user.sees()
    user.press("Resume")
    assert user.sees().count("Hidden until the recalls are done") == 2


@pytest.mark.parametrize(
    ("answers", "problem"),
    [
        ({"Name": " "}, "needs a name or a record number"),
        (dict(zip(BORN, ("30", "February", "1950"), strict=True)), "has no day 30"),
        (dict(zip(BORN, ("3", "May", "50"), strict=True)), "four-digit year"),
        (dict(zip(BORN, ("3", "May", "2950"), strict=True)), "and today"),
        ({"Years of education": "77"}, "from 0 to 40"),
    ],
)
def test_intake_refuses_what_cannot_be_right(user, answers, problem):
    user.press("New patient")
    user.fill({"Name": "Ana"} | answers)
    user.press("Add patient")
    assert problem in user.sees() and user.store.patients.count() == 0


@pytest.mark.parametrize(("answer", "count"), [("Open", 1), ("No, save anyway", 2)])
def test_intake_warns_of_a_duplicate(user, answer, count):
    user.store.patients.add(make_patient())
    user.press("New patient")
    user.fill({"Name": "T. Placeholder", "Record number": "t 0001"})
    user.press("Add patient")
    assert "Testa Placeholder" in user.sees()
    user.press(answer)
    assert user.store.patients.count() == count and "No visits yet" in user.sees()


@pytest.mark.parametrize(("order", "born"), [("Day first", (4, 3)), ("Month first", (3, 4))])
def test_importing_a_list_asks_about_ambiguous_dates(user, tmp_path, order, born):
    (tmp_path / "list.csv").write_text("Name;Date of birth\nAna;03/04/1950\nBo;never\n")
    user.press("Import a list…")
    user.choose_path(tmp_path / "list.csv")
    user.press("Continue")
    assert "03/04/1950" in user.sees() and "Choose one" in user.sees()
    user.press(order, "Continue")
    assert "1 row that cannot be added" in user.sees() and user.store.patients.count() == 0
    user.press("Add 1 patient")
    assert [each.birth_date for each in user.store.patients.all()] == [date(1950, *born)]
    assert [row[0] for row in user.rows()] == ["Ana"]


def test_an_export_asks_before_it_overwrites(user, tmp_path):
    add_visit(user.store)
    table = tmp_path / "visits.csv"
    table.write_text("precious")
    for answer in ("Cancel", "Replace"):
        assert table.read_text() == "precious"
        user.pick("Export", "All visits as a table (CSV)…")
        user.choose_path(tmp_path / "visits")
        user.press(answer)
    [row] = csv.DictReader(table.read_text(encoding="utf-8-sig").splitlines())
    assert row["name"] == "Testa Placeholder" and "Saved 1 visit" in user.sees()


def test_redcap_and_fhir_get_folders_of_their_own(user, tmp_path):
    add_visit(user.store, battery=("cube",), signed=True)
    user.press("Settings")
    for typed, refused in (("the hospital's", True), ("1.2.840.1", False)):
        user.fill({"Identifier system of the record numbers": typed})
        user.field("Identifier system of the record numbers").editingFinished.emit()
        assert ("Not saved" in user.sees()) == refused
    user.press("Patients")
    for entry in ("All visits for REDCap…", "Signed visits as FHIR…"):
        user.pick("Export", entry)
        user.choose_path(tmp_path)
        assert "Saved 1 visit" in user.sees()
        user.press("OK")
    assert len(list(tmp_path.glob("redcap-*/*.csv"))) == 2
    [bundle] = tmp_path.glob("fhir-*/*.json")
    assert '"urn:oid:1.2.840.1"' in bundle.read_text("utf-8")


def test_a_list_that_is_not_unicode_is_imported_in_the_spelling_that_the_user_picks(user, tmp_path):
    (tmp_path / "list.csv").write_bytes("Name\nสมชาย\n".encode("cp874"))
    user.press("Import a list…")
    user.choose_path(tmp_path / "list.csv")
    assert "not in Unicode" in user.sees()
    user.press("สมชาย  (Thai)", "Continue", "Add 1 patient")
    assert [row[0] for row in user.rows()] == ["สมชาย"]
