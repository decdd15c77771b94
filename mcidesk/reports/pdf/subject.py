"""What a report is about, and the names and dates that its de-identified variant leaves out."""

from dataclasses import dataclass
from datetime import datetime

from mcidesk.findings.values import Case, Compared
from mcidesk.language import local_date, local_moment, tr
from mcidesk.records.models import Visit

_OLDEST_AGE_SHOWN = 89
"""People any older are few enough to be known by their age."""
_DAYS_IN_A_MONTH = 30.44


@dataclass(frozen=True)
class Subject:
    """Pages take names and free text from `case` as they find them, but dates only from here."""

    case: Case
    deidentified: bool

    @property
    def visit(self) -> Visit:
        return self.case.visit

    @property
    def name(self) -> str:
        if self.deidentified:
            return tr("De-identified")
        return self.visit.patient.name.strip() or tr("Name not recorded")

    @property
    def born(self) -> str:
        day = self.visit.patient.birth_date
        return local_date(day) if day and not self.deidentified else ""

    @property
    def age(self) -> str:
        years = self.case.findings.age_years
        if years is not None and self.deidentified and years > _OLDEST_AGE_SHOWN:
            return tr("over {age}", age=_OLDEST_AGE_SHOWN)
        return "" if years is None else str(years)

    def day(self, moment: datetime) -> str:
        return "" if self.deidentified else local_date(moment.date())

    def time(self, moment: datetime) -> str:
        return "" if self.deidentified else local_moment(moment)

    def when(self, visit: Compared) -> str:
        """A visit's place among the others."""
        if visit == self.case.findings.change.visits[-1]:  # its id differs from tablet to tablet
            return tr("This visit")
        days = (self.visit.started_at.date() - visit.started_at.date()).days
        months = round(days / _DAYS_IN_A_MONTH)
        return self.day(visit.started_at) or tr("{months} mo earlier", months=months or "<1")
