"""Reading a table from a CSV file or a workbook, as people save them."""

import csv
import io
import itertools
import re
import unicodedata
import zipfile
from collections.abc import Collection, Iterable, Iterator, Mapping, Sequence
from dataclasses import dataclass
from datetime import date
from math import inf
from pathlib import Path

from charset_normalizer import from_bytes
from python_calamine import CalamineError, CalamineWorkbook, SheetVisibleEnum

from mcidesk.errors import Refusal
from mcidesk.language import tr

LARGEST_FILE_MB = 30
_LARGEST_UNPACKED_MB = 300
_MOST_CELLS = 20_000_000
_HEADING_WITHIN_ROWS = 50
_WORKBOOK_SIGNATURES = (b"PK\x03\x04", b"\xd0\xcf\x11\xe0")
_UNICODE = ["utf_8", "utf_16", "utf_32"]
_EXAMPLE_ROWS = 200
_INVISIBLE = dict.fromkeys(map(ord, "\ufeff\u200b\u200e\u200f\u2060\x1a"))
_EXACT_DIGITS = 15
"""A spreadsheet keeps no more of a number."""
_UNCLOSED_QUOTE = "\0"
"""Stands for the row at which CSV text stops making sense."""

Columns = Mapping[str, Collection[str]]
"""By the caller's name for a column, the other headings that it may go by."""


class UnknownEncoding(Refusal):
    """Bytes cannot tell Windows' Western letters from its Thai or Greek: a person has to."""

    def __init__(self, path: Path, data: bytes) -> None:
        lines = data.splitlines()
        row = next((n for n, line in enumerate(lines, 1) if not line.isascii()), 1)
        super().__init__(
            tr(
                "{path}, row {row}: the text is not in Unicode, so its letters are uncertain. "
                "Save it as “CSV UTF-8” or as a workbook.",
                path=path,
                row=row,
            )
        )
        doubtful = [line for line in lines if not line.isascii()]
        self.examples: list[bytes] = []
        """Words that between them hold the letters in doubt."""
        unseen = set(range(128, 256))
        for word in re.split(rb'[\s,;|"]+', b" ".join(doubtful[:_EXAMPLE_ROWS])):
            if not unseen.isdisjoint(word):
                unseen -= set(word)
                self.examples.append(word)


@dataclass(frozen=True)
class Row:
    number: int
    """As a spreadsheet shows it."""
    cells: dict[str, str]
    """Trimmed text for every column. A workbook's dates come as year-month-day."""


@dataclass(frozen=True)
class Table:
    headings: dict[str, str]
    """As written, by column name. A column that was not asked for is named by `heading_key`."""
    rows: list[Row]
    notes: list[str]
    """What was assumed in reading the file, to pass on to the user."""


@dataclass(frozen=True)
class _Sheet:
    name: str
    rows: Iterator[Sequence[object]]


def heading_key(heading: str) -> str:
    """The same for "MoCA score", "moca_score" and "MoCA-Score:"."""
    letters = unicodedata.normalize("NFKD", heading).casefold()
    return "_".join(re.findall(r"[^\W_]+", re.sub("[\u0300-\u036f]", "", letters)))


def read_table(
    path: Path, columns: Columns, required: Collection[str] = (), encoding: str | None = None
) -> Table:
    """The rows under the heading row: the one that names the most of `columns`.

    Title rows, empty rows and repeated headings are skipped. The file's kind is told by its
    content. A file without one of the `required` columns, or without any, is refused. Text
    is Unicode unless its `encoding` is given.
    """
    data = _read(path)
    names = {_squeezed(h): name for name, others in columns.items() for h in (*others, name)}
    is_workbook = data.startswith(_WORKBOOK_SIGNATURES)
    notes: list[str] = []
    if is_workbook:
        sheets = _workbook_sheets(path, data)
    else:
        text = _decoded(path, data, encoding)
        sheets = [_Sheet("", _csv_rows(text, delimiter)) for delimiter in ",;\t|"]
    tops = [
        [list(map(_text, r)) for r in itertools.islice(s.rows, _HEADING_WITHIN_ROWS)]
        for s in sheets
    ]
    found = {
        (sheet, row): {names[key] for key in map(_squeezed, cells) if key in names}
        for sheet, top in enumerate(tops)
        for row, cells in enumerate(top)
    }
    if not any(found.values()):
        expected = ", ".join(required or columns)
        raise Refusal(
            tr(
                "{path}: no row of headings was found (such as {expected})",
                path=path,
                expected=expected,
            )
        )
    sheet, row = max(found, key=lambda at: (found[at] >= set(required), len(found[at])))
    if missing := [name for name in required if name not in found[sheet, row]]:
        spellings = f" {tr('or')} ".join(dict.fromkeys([missing[0], *columns[missing[0]]]))
        raise Refusal(
            tr(
                "{path}, row {row}: no column is headed {spellings}",
                path=path,
                row=row + 1,
                spellings=spellings,
            )
        )
    if is_workbook and any(
        at[0] != sheet and some == found[sheet, row] for at, some in found.items()
    ):
        notes.append(
            tr(
                "Only the sheet “{name}” was read, though another is like it.",
                name=sheets[sheet].name,
            )
        )
    heading = tops[sheet][row]
    places = _places(tr("{path}, row {row}", path=path, row=row + 1), heading, names)
    rest = itertools.chain(
        tops[sheet][row + 1 :], (list(map(_text, r)) for r in sheets[sheet].rows)
    )
    rows = list(_rows(path, enumerate(rest, row + 2), heading, places))
    return Table({name: heading[place] for name, place in places.items()}, rows, notes)


def parse_number(text: str) -> float | None:
    """A number with a decimal point or comma; None for anything else, "1,234" included."""
    text = unicodedata.normalize("NFKC", text).replace("−", "-")
    if re.fullmatch(r"[+-]?[1-9]\d{0,2},(?!000)\d{3}", text):
        return None
    plain = re.fullmatch(r"[+-]?(\d+[.,]?\d*|[.,]\d+)([eE][+-]?\d{1,2})?", text)
    return float(text.replace(",", ".")) if plain else None


def is_rounded(identifier: str) -> bool:
    """Whether a spreadsheet has made a long id into a number, such as 1.83192E+17."""
    return bool(re.fullmatch(r"\d([.,]\d+[eE]\+?|[eE]\+)\d+", identifier))


def _read(path: Path) -> bytes:
    try:
        with path.open("rb") as file:
            data = file.read(LARGEST_FILE_MB * 10**6 + 1)
    except OSError as error:
        raise Refusal(
            tr("{path}: cannot be read ({cause})", path=path, cause=error.strerror)
        ) from error
    if len(data) > LARGEST_FILE_MB * 10**6:
        raise Refusal(
            tr(
                "{path}: larger than {largest_file_mb} MB, the limit for a table",
                path=path,
                largest_file_mb=LARGEST_FILE_MB,
            )
        )
    if not data:
        raise Refusal(tr("{path}: the file is empty", path=path))
    return data


def _decoded(path: Path, data: bytes, encoding: str | None) -> str:
    # With no limit on oddity, the library only checks that the bytes are valid.
    text = from_bytes(data, cp_isolation=[encoding] if encoding else _UNICODE, threshold=inf).best()
    if b"\0" in (data if text is None else text.output()):
        raise Refusal(tr("{path}: not a CSV file or a workbook", path=path))
    if text is None:
        raise UnknownEncoding(path, data)
    return str(text)


def _csv_rows(text: str, delimiter: str) -> Iterator[Sequence[object]]:
    lines = io.StringIO(text, newline="")
    try:
        yield from csv.reader(lines, delimiter=delimiter, skipinitialspace=True, strict=True)
    except csv.Error:
        # Raised for a wrong delimiter too, so it is a fault only if this reading is the chosen one.
        yield [_UNCLOSED_QUOTE]


def _workbook_sheets(path: Path, data: bytes) -> list[_Sheet]:
    try:
        if data.startswith(b"PK"):
            _check_unpacked_size(path, data)
        workbook = CalamineWorkbook.from_filelike(io.BytesIO(data))
        sheets = [
            workbook.get_sheet_by_name(sheet.name, load_merged_cells=False)
            for sheet in workbook.sheets_metadata
            if sheet.visible == SheetVisibleEnum.Visible
        ]
        return [_Sheet(s.name, iter(s.to_python(skip_empty_area=False))) for s in sheets]
    except (CalamineError, zipfile.BadZipFile) as error:
        raise Refusal(
            tr(
                "{path}: not a workbook that can be read; it may be cut short or have a password",
                path=path,
            )
        ) from error


def _check_unpacked_size(path: Path, data: bytes) -> None:
    """A sheet is held as a full grid, out to its farthest cell."""
    with zipfile.ZipFile(io.BytesIO(data)) as archive:
        if sum(member.file_size for member in archive.infolist()) > _LARGEST_UNPACKED_MB * 1e6:
            raise Refusal(
                tr(
                    "{path}: over {largest_unpacked_mb} MB unpacked, the limit for a table",
                    path=path,
                    largest_unpacked_mb=_LARGEST_UNPACKED_MB,
                )
            )
        for name in archive.namelist():
            with archive.open(name) as member:
                corner = re.search(rb'<dimension ref="\w+:([A-Z]+)(\d+)"', member.read(4096))
            if corner:
                width = sum((c - 64) * 26**i for i, c in enumerate(reversed(corner[1])))
                if width * int(corner[2]) > _MOST_CELLS:
                    cell = (corner[1] + corner[2]).decode()
                    raise Refusal(
                        tr(
                            "{path}: a sheet reaches as far as cell {cell}, which is too far",
                            path=path,
                            cell=cell,
                        )
                    )


def _text(cell: object) -> str:
    if isinstance(cell, date):
        return f"{cell.year:04}-{cell.month:02}-{cell.day:02}"
    if isinstance(cell, int | float) and not isinstance(cell, bool):
        return f"{cell:.{_EXACT_DIGITS}G}"
    text = " ".join(str(cell).translate(_INVISIBLE).split())
    # The two ways in which an id is kept from becoming a number.
    guarded = re.fullmatch(r"""="(.*)"|'(\d+)""", text)
    return (guarded[1] or guarded[2] or "") if guarded else text


def _squeezed(heading: str) -> str:
    return heading_key(heading).replace("_", "")


def _places(where: str, heading: list[str], names: Mapping[str, str]) -> dict[str, int]:
    places: dict[str, int] = {}
    for place, text in enumerate(heading):
        known = names.get(_squeezed(text))
        if known in places:
            raise Refusal(
                tr(
                    "{where}: the columns “{known}” and “{text}” mean the same here. Rename or "
                    "remove one.",
                    where=where,
                    known=heading[places[known]],
                    text=text,
                )
            )
        if name := known or heading_key(text):
            places.setdefault(name, place)
    return places


def _rows(
    path: Path, lines: Iterable[tuple[int, list[str]]], heading: list[str], places: dict[str, int]
) -> Iterator[Row]:
    for number, cells in lines:
        if cells == [_UNCLOSED_QUOTE]:
            raise Refusal(
                tr(
                    "{path}, row {row}: a quotation mark is not closed where it should be",
                    path=path,
                    row=number,
                )
            )
        if any(cells[len(heading) :]):
            raise Refusal(
                tr(
                    "{path}, row {row}: more cells than there are headings. Text that has a "
                    "comma in it needs quotation marks around it.",
                    path=path,
                    row=number,
                )
            )
        named = {name: cells[place] if place < len(cells) else "" for name, place in places.items()}
        if any(named.values()) and cells != heading:
            yield Row(number, named)
