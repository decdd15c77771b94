"""The date of a visit that was held on paper."""

from datetime import date, datetime

from mcidesk.errors import Refusal
from mcidesk.language import local_date, tr
from mcidesk.records.models import Patient

_EARLIEST_DAY = date(1971, 1, 1)
"""Windows knows no local time before 1970."""


def paper_moment(patient: Patient, day: date | None, now: datetime) -> datetime:
    """Noon, which is on the same day in the zones around, unless the day is today."""
    earliest = max(patient.birth_date or _EARLIEST_DAY, _EARLIEST_DAY)
    if day is None or not earliest <= day <= now.date():
        text = tr("The date of the tests lies between {day} and today.", day=local_date(earliest))
        raise Refusal(text)
    return now if day == now.date() else datetime(day.year, day.month, day.day, 12)
