import csv
import io
from datetime import datetime

import openpyxl
import pytest
from hypothesis import example, given
from hypothesis import strategies as st

from mcidesk import tables
from mcidesk.errors import Refusal
from mcidesk.tables import is_rounded, parse_number, read_table

COLUMNS = {"id": ["patient id"], "name": []}
CLEAN = "id,name\n007,José Núñez\n183192446897344463,Zoë\n"
RIGHT = [{"id": "007", "name": "José Núñez"}, {"id": "183192446897344463", "name": "Zoë"}]


@pytest.fixture
def read(tmp_path):
    def read(content, encoding=None):
        path = tmp_path / "table.csv"
        if isinstance(content, openpyxl.Workbook):
            content.save(path)
        else:
            path.write_bytes(content if isinstance(content, bytes) else content.encode())
        return read_table(path, COLUMNS, required=COLUMNS, encoding=encoding)

    return read


@pytest.mark.parametrize(
    "content",
    [
        CLEAN.encode("utf-8-sig"),
        CLEAN.replace(",", "\t").encode("utf-16"),
        CLEAN.replace("\n", "\r"),
        "sep=;\r\n" + CLEAN.replace(",", ";").replace("\n", "\r\n\r\n"),
        "Clinic list, by name\n\n" + CLEAN.replace("id,name", " Patient_ID , NAME: "),
        CLEAN.replace("\n", ",,\n") + ",,,\n",
        CLEAN.replace("007", '"=""007"""').replace("\n183", "\nid,name\n'183"),
        CLEAN.replace("José ", "\u200bJosé\u00a0"),
    ],
)
def test_a_table_reads_the_same_however_it_was_saved(read, content):
    assert [row.cells for row in read(content).rows] == RIGHT


@pytest.mark.parametrize(
    ("name", "encoding"), [("สมชาย ใจดี", "cp874"), ("Zoë", "cp1252"), ("Šťastný", "cp1250")]
)
def test_text_that_is_not_unicode_is_read_only_once_its_encoding_is_given(read, name, encoding):
    data = f"id,name\n1,Ann\n2,{name}\n".encode(encoding)
    with pytest.raises(tables.UnknownEncoding, match=r"row 3: .*not in Unicode.*CSV UTF-8"):
        read(data)
    assert read(data, encoding).rows[1].cells["name"] == name


def test_a_workbook_under_any_name_gives_its_own_row_numbers(read):
    book = openpyxl.Workbook()
    book.active["A1"] = "Read me"
    sheet = book.create_sheet("List")
    rows = {3: ["ID", "Name", "Born on"], 4: [12, "A", datetime(1948, 5, 17)], 6: [1.8319e17, "B"]}
    for number, row in rows.items():
        for column, value in enumerate(row, start=2):
            sheet.cell(number, column, value)
    book.copy_worksheet(sheet)
    table = read(book)
    first, second = table.rows
    assert (first.number, first.cells) == (4, {"id": "12", "name": "A", "born_on": "1948-05-17"})
    assert second.number == 6 and is_rounded(second.cells["id"])
    assert "Only the sheet “List”" in table.notes[0]


@pytest.mark.parametrize(
    ("content", "message"),
    [
        ("", "empty"),
        (b"\x89PNG\r\n\x1a\n\0\0\0\rIHDR" + bytes(range(256)), "not a CSV"),
        (b"PK\x03\x04 cut short", "not a workbook"),
        ("1,Ann\n", "no row of headings"),
        ("id,age\n1,70\n", "row 1: no column is headed name"),
        ("id,patient id,name\n", "mean the same"),
        ("id,name\n1,Ann\n2,Smith, Bob\n", "row 3: more cells"),
        ('id,name\n1,"Ann\n2,Bob\n', "row 2: a quotation mark"),
    ],
)
def test_what_cannot_be_read_is_refused_by_cause(read, content, message):
    with pytest.raises(Refusal, match=f"table.csv.*{message}"):
        read(content)


def test_limits(read, monkeypatch):
    book = openpyxl.Workbook()
    book.active["A1"] = book.active["XFD1048576"] = "id"
    with pytest.raises(Refusal, match="XFD1048576"):
        read(book)
    monkeypatch.setattr(tables, "LARGEST_FILE_MB", 1)
    with pytest.raises(Refusal, match="larger than 1 MB"):
        read(CLEAN * 30_000)


@given(st.lists(st.text('ab,;"|é李', min_size=1), min_size=1), st.sampled_from(",;\t"))
@example(names=["éééé"], delimiter=",")
def test_any_quoted_text_survives(tmp_path_factory, names, delimiter):
    text = io.StringIO()
    csv.writer(text, delimiter=delimiter).writerows([("id", "name"), *enumerate(names)])
    path = tmp_path_factory.mktemp("table") / "table.csv"
    path.write_bytes(text.getvalue().encode())
    assert [row.cells["name"] for row in read_table(path, COLUMNS).rows] == names


def test_numbers():
    texts = ["26", "26,5", "26.5", "26,000", "−1", "1,234", "nan", "1e999", "", "2 6"]
    assert list(map(parse_number, texts)) == [26, 26.5, 26.5, 26, -1, *[None] * 5]
    assert list(map(is_rounded, ["1,83E+17", "1E+17", "12E45", "183"])) == [
        True,
        True,
        False,
        False,
    ]


def test_the_examples_of_an_unknown_encoding_show_each_doubtful_letter(read):
    with pytest.raises(tables.UnknownEncoding) as asked:
        read("id,name\n1,José Gil\n2,René\n3,Ana Muñoz\n".encode("cp1252"))
    assert [word.decode("cp1252") for word in asked.value.examples] == ["José", "Muñoz"]
