"""Gives each visit signed by the first release the findings that it showed then.

That release measured the ink at every display. Its measuring code is kept here for that one
purpose, and must not be improved: its answers are part of signed records.
"""
