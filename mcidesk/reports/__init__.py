"""What leaves the app: PDF, note, CSV and FHIR."""

from typing import Literal

ReportKind = Literal["referrer", "technical", "letter"]
"""For the referring doctor; the same with a technical appendix; for the patient and family."""
