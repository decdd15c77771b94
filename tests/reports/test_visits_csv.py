import csv
import io
import re
from datetime import date

import pytest
from hypothesis import given
from hypothesis import strategies as st

from mcidesk.findings.derive import derive
from mcidesk.reports.redcap import write_dictionary, write_records
from mcidesk.reports.spreadsheet import identifier, write_csv
from mcidesk.reports.visits_csv import write_visits
from tests.support.visits import FULL, make_attempt, make_patient, make_visit


def written(write, *arguments):
    file = io.BytesIO()
    write(file, *arguments)
    return file.getvalue().decode("utf-8-sig")


def rows(write, *arguments):
    return list(csv.DictReader(io.StringIO(written(write, *arguments))))


@pytest.fixture(scope="module")
def cases():
    untested = make_attempt("cube", status="not_testable", reason="Too tired")
    patient = make_patient(id=2, name="=HYPERLINK(1)", record_number="183192446897344463")
    partial = make_visit(
        id=2, patient=patient, attempts=(untested,), assessment=None, scores={}, signature=None
    )
    return [derive(make_visit(FULL, moca_total=0, probability=0.62)), derive(partial)]


@pytest.fixture(scope="module")
def table(cases):
    return rows(write_visits, cases)


def test_a_row_holds_the_visits_results(table):
    expected = {
        "visit_date": "2026-03-09",
        "age_years": "77",
        "signed": "1",
        "moca_total": "0",
        "band": "elevated",
        "probability": "0.62",
        "weight_cube": "0.3333",
        "clock_total": "3",
        "clock_shulman": "5",
        "cube_point": "1",
        "trail_b_time_s": "42",
        "trails_b_minus_a_s": "0",
        "rocf_copy_total": "36",
        "rocf_copy_estimate": "30",
        "rocf_delayed_delay_s": "1820",
    }
    assert {name: table[0][name] for name in expected} == expected


def test_what_was_not_tested_is_empty_and_users_text_is_inert(table):
    row = table[1]
    assert (row["cube_status"], row["clock_status"], row["trail_a_status"]) == (
        "not_testable",
        "not_given",
        "",
    )
    assert (row["cube_point"], row["band"], row["probability"], row["signed"]) == ("", "", "", "0")
    assert (row["name"], row["record_number"]) == ("'=HYPERLINK(1)", "'183192446897344463")


def test_redcap_gets_text_as_it_was_typed(cases):
    row = rows(write_records, cases)[1]
    assert (row["name"], row["record_number"]) == ("=HYPERLINK(1)", "183192446897344463")


def test_the_dictionary_describes_the_table_by_redcaps_rules(cases):
    table = rows(write_records, cases)
    fields = [list(field.values()) for field in rows(write_dictionary)]
    names = [field[0] for field in fields]
    assert names == list(table[0]) and len(set(names)) == len(names)
    assert all(re.fullmatch("[a-z][a-z0-9_]{0,25}", name) for name in names)
    assert {"name", "record_number", "birth_date"} <= {f[0] for f in fields if f[10] == "y"}
    parsers = {"integer": int, "number": float, "date_ymd": date.fromisoformat, "": str}
    for name, _, _, kind, _, choices, _, validation, least, most, *rest in fields:
        assert len(rest) == 8
        for value in filter(None, (row[name] for row in table)):
            parsed = parsers[validation](value)
            assert not least or float(least) <= parsed <= float(most)
            assert kind != "yesno" or value in ("0", "1")
            assert kind != "dropdown" or value in [c.split(",")[0] for c in choices.split(" | ")]


@given(st.text('=+-@;,"\t\r\n a1'), st.sampled_from(",;"))
def test_no_cell_is_a_formula_whatever_the_list_separator(text, separator):
    content = written(write_csv, [["x", text], [text, "x"]])
    for row in csv.reader(io.StringIO(content), delimiter=separator):
        assert not any(cell.strip().startswith(tuple("=+-@")) for cell in row)


def test_ids_are_guarded_only_where_a_spreadsheet_would_alter_them():
    at_risk = ["007", "123456789012", "12-03", "1E5", "MAR-12", "1.50"]
    assert [identifier(text) for text in at_risk] == [f"'{text}" for text in at_risk]
    safe = ["", "4521", "AB-0012", "MAY"]
    assert [identifier(text) for text in safe] == safe


def test_numbers_stay_numbers():
    assert written(write_csv, [[-2.5, 100, 0, 0.00001, True, None]]) == "-2.5,100,0,0,1,\r\n"
