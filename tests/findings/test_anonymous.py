"""A name written on a page leaves in neither the research set nor the de-identified report."""

import numpy as np
import pytest

from mcidesk.findings.anonymous import drawings_only
from mcidesk.reports.pdf.document import render_report
from mcidesk.scoring.results import Assessment
from mcidesk.tasks.reading import Fault, Reading
from tests.support import clutter
from tests.support.pdf import page_texts
from tests.support.visits import make_attempt, make_drawing, make_visit


def visit_of(task, ink, assessment=None):
    attempts = (make_attempt(task, ink=ink),)
    return make_visit((task,), attempts=attempts, assessment=assessment)


@pytest.mark.parametrize("task", ["clock", "cube", "trail", "trail_a", "rocf_copy"])
def test_a_name_is_taken_off_a_page_that_no_reader_has_seen(task):
    ink = make_drawing(task).ink
    named = clutter.cluttered(ink, clutter.name_and_date, np.random.default_rng(0))
    kept = drawings_only(visit_of(task, named), [task])[task].strokes
    assert set(map(id, kept)) == set(map(id, ink.strokes))


def test_a_drawing_that_cannot_be_parted_from_its_writing_is_withheld():
    words = Assessment(readings={"clock": Reading(faults=(Fault(code="clock_words"),))})
    clock = make_drawing("clock").ink
    for visit in (visit_of("clock", clock, words), visit_of("cube", clock)):
        assert drawings_only(visit, visit.battery) == {}
        text = page_texts(render_report(visit, deidentified=True))[0]
        assert "Withheld: may hold a name" in text and "Left blank" not in text
