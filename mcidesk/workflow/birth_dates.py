"""Dates as people write them in lists and in the names of files."""

import re
from dataclasses import dataclass
from datetime import date, timedelta

from dateutil.parser import parserinfo

from mcidesk.language import tr

_YOUNGEST_PATIENT_YEARS = 16
_BUDDHIST_ERA_OFFSET = 543
_FIRST_BUDDHIST_YEAR = 2400
_TIME = re.compile(r"[T ,]+\d{1,2}:\d\d.*")
_ORDINAL = re.compile(r"(?<=\d)(st|nd|rd|th)\b", re.IGNORECASE)
_NAMES = parserinfo()
_SPREADSHEET_DAY_ZERO = date(1899, 12, 30)


@dataclass(frozen=True)
class WrittenDate:
    day_first: date | None
    month_first: date | None
    """The two readings: the same when the order is beyond doubt, and None if no such day exists."""
    assumption: str = ""

    @property
    def ambiguous(self) -> bool:
        return len({self.day_first, self.month_first} - {None}) == 2


def read_birth_date(text: str, today: date) -> WrittenDate:
    return read_date(text, today.year - _YOUNGEST_PATIENT_YEARS)


def read_date(text: str, latest_year: int) -> WrittenDate:
    if re.fullmatch(r"\d{5}", text):
        day = _SPREADSHEET_DAY_ZERO + timedelta(days=int(text))
        return WrittenDate(
            day, day, tr("Dates such as 17670 were read as a spreadsheet's day counts.")
        )
    text = _ORDINAL.sub("", _TIME.sub("", text))
    text = re.sub(r"^(\d{4})(\d\d)(\d\d)$", r"\1-\2-\3", text)
    numbers = re.findall(r"\d+", text)
    words = [
        word
        for word in re.findall(r"[^\W\d]+", text)
        if _NAMES.weekday(word) is None and word != "of"
    ]
    named = _NAMES.month(words[0]) if len(words) == 1 else None
    if len(numbers) != (2 if named else 3) or (words and not named) or max(map(len, numbers)) > 4:
        return WrittenDate(None, None)
    year_first = len(numbers[0]) == 4
    written_year = numbers.pop(0 if year_first else -1)
    if len(written_year) not in (2, 4):
        return WrittenDate(None, None)
    year, assumption = _year(written_year, latest_year)
    if named or year_first:
        only = _day(year, named or int(numbers[0]), int(numbers[-1]))
        return WrittenDate(only, only, assumption)
    first, second = map(int, numbers)
    return WrittenDate(_day(year, second, first), _day(year, first, second), assumption)


def _year(written: str, latest: int) -> tuple[int, str]:
    year = int(written)
    if len(written) == 2:
        said = tr("Two-digit years were read as {first} to {last}.", first=latest - 99, last=latest)
        return latest - (latest - year) % 100, said
    if year >= _FIRST_BUDDHIST_YEAR:
        return year - _BUDDHIST_ERA_OFFSET, tr(
            "Years such as 2490 were read as of the Buddhist era."
        )
    return year, ""


def _day(year: int, month: int, day: int) -> date | None:
    try:
        return date(year, month, day)
    except ValueError:
        return None
