"""Writing CSV that a spreadsheet opens without running or altering anything."""

import codecs
import csv
import re
from collections.abc import Iterable
from datetime import date
from typing import BinaryIO

Cell = str | float | date | None

_FORMULA = re.compile(r"""(^|;)(?=[\s"]*[=+\-@＝＋－＠])""")
"""Where the list separator is a semicolon, a spreadsheet starts a new cell after each."""
_SAFE_NUMBER = re.compile(r"[1-9]\d{0,10}")
_NUMBER_OR_DATE = re.compile(
    r"[\d\W]*(\d[eE][+-]?|jan|feb|mar|apr|may|jun|jul|aug|sept?|oct|nov|dec)?[\d\W]*", re.IGNORECASE
)


def identifier(text: str) -> str:
    """An id, behind an apostrophe if a spreadsheet would round it, trim it or make it a date."""
    at_risk = re.search(r"\d", text) and _NUMBER_OR_DATE.fullmatch(text)
    return f"'{text}" if at_risk and not _SAFE_NUMBER.fullmatch(text) else text


def write_csv(
    file: BinaryIO, rows: Iterable[Iterable[Cell]], *, for_excel: bool = True, exact: bool = False
) -> None:
    """UTF-8, one line to a row, and no text that is a formula; or else all text `exact`.

    Excel needs a byte-order mark to read UTF-8, and many scripts trip over one.
    """
    encoded = codecs.getwriter("utf-8-sig" if for_excel else "utf-8")
    writer = csv.writer(encoded(file, "replace"))
    writer.writerows((_cell(value, exact) for value in row) for row in rows)


def inert(text: str) -> str:
    """On one line, and never a formula."""
    return _FORMULA.sub(r"\1'", " ".join(text.replace("\0", "").split()))


def _cell(value: Cell, exact: bool) -> str:
    if isinstance(value, str):
        return value.replace("\0", "") if exact else inert(value)
    if isinstance(value, float | int):
        return f"{value:.4f}".rstrip("0").removesuffix(".")
    return "" if value is None else value.isoformat()
