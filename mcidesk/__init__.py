"""MCI Desk: a drawing-based cognitive screening aid."""

__version__ = "0.2.0"
