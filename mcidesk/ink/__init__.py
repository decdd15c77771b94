"""Strokes, ink files, the one canonical image, and how the pen moved."""
