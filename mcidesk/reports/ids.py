"""The ids under which patients and visits are known outside the records."""

from uuid import UUID

from mcidesk.records.models import Patient, Visit

_DERIVED = 5
"""The UUID version of a global id that was given to a record of the first release."""


def lasting_id(record: Patient | Visit) -> str:
    """The global id, which no restore or second computer can give to someone else.

    A record of the first release may have been exported under its number, and so keeps that.
    """
    return record.uid if record.uid and UUID(record.uid).version != _DERIVED else str(record.id)
