"""Bringing drawings and lists of patients in from files."""

from mcidesk.workflow.area import Area


class Imports(Area):
    pass
