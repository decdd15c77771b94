"""A visit that the first release signed keeps every value that it showed."""

import csv
import io
import re
from dataclasses import replace

import pytest

from mcidesk.reports import summary
from mcidesk.reports.visits_csv import write_visits
from tests.support.pdf import page_texts
from tests.support.release_1 import SHOWN

SIGNED = [shown for shown in SHOWN["versions"] if shown["signed_by"]]


def test_scores_measures_limits_and_table_rows_are_as_they_were(released):
    for shown in SIGNED:
        case = released.visits.case(shown["id"], shown["version"])
        tests = case.tests
        assert {task: summary.score_text(test) for task, test in tests.items()} == shown["scores"]
        assert {task: test.score.total for task, test in tests.items()} == shown["totals"]
        assert summary.limit_texts(case.findings.limits) == shown["limits"]
        for task in tests.keys() & shown["measures"].keys():
            was = shown["measures"][task]
            assert {m.key: m.text for m in tests[task].measures} == {
                k: v[1] for k, v in was.items()
            }
            assert [m.value for m in tests[task].measures] == pytest.approx(
                [v[0] for v in was.values()]
            )
        table = io.BytesIO()
        write_visits(table, [replace(case, superseded_by=None)])
        [row] = csv.DictReader(io.StringIO(table.getvalue().decode("utf-8-sig")))
        assert {name: row[name] for name in shown["csv"]} == shown["csv"]


def test_the_report_has_every_figure_that_it_had(released):
    def figures(pages):
        return set(re.findall(r"\d+(?:\.\d+)?(?:%|°| s\b| mm| / \d+)", " ".join(pages)))

    for shown in SIGNED:
        pdf = released.exports.report(shown["id"], version=shown["version"], kind="technical")
        assert figures(page_texts(pdf)) >= figures(shown["pdf"])


def test_an_unsigned_result_from_before_there_were_readers_is_due_again(released):
    assert released.visits.needs_assessing(7) and not released.visits.needs_assessing(2)
    released.visits.amend(2, "To read it afresh")
    assert released.visits.needs_assessing(2)


def test_a_patient_keeps_their_research_id(released, tmp_path):
    released.exports.research(tmp_path / "set")
    _, *people = (tmp_path / "set" / "label.csv").read_text().split()
    ids = {line.split(",")[0] for line in people}
    assert ids & {line.split(",")[0] for line in SHOWN["research_labels"].split()}
