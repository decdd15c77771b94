"""Measuring a finished bundle on another site's scores."""

import numpy as np
import pandas as pd
import pytest

from mcidesk.errors import Refusal
from tests.support.training import easy_dataset, save_ink, write_triplets
from trainer.rocf.checking import check_rocf, elements_table, marks_text, totals_table


def test_the_tables_hold_the_errors_by_phase_and_the_gain_over_always_answering_2():
    rows = pd.DataFrame({"person": list("aabb"), "phase": ["copy", "recall"] * 2})
    rows = rows.assign(repeat=0, target=[30, 10, 34, 14], prediction=[29, 13, 33, 17])
    rows = rows.assign(covered=[1, 0, 1, 0], width=6, turned=False)
    totals = totals_table(rows).set_index("Phase")
    assert totals["MAE"].str[:4].to_dict() == {"all": "2.00", "copy": "1.00", "recall": "3.00"}
    assert totals.loc["copy", "Mean error"].startswith("-1.00")
    assert totals.loc["all", "Coverage"].startswith("0.50")

    rows = rows.assign(**{f"e{n}": 2.0 for n in range(1, 19)})
    rows = rows.assign(**{f"true{n}": [2, np.nan, 2, np.nan] for n in range(1, 19)})
    rows = rows.assign(true7=[0, np.nan, 2, np.nan], e7=[0, 0, 2, 0], e8=1)
    gains = elements_table(rows).set_index("Element")["Gain"].str.split().str[0]
    assert gains[["7", "8", "all"]].tolist() == ["1.00", "-1.00", "0.00"]
    said = marks_text(rows.assign(**{f"look{n}": n in (7, 8) for n in range(1, 19)}))
    assert "2.0 a sheet, of which 50% are wrong, against 0%" in said and "-1.00" in said


def test_the_command_scores_a_folder_with_the_shipped_bundle(tmp_path, capsys, monkeypatch):
    monkeypatch.chdir(tmp_path)
    cases = easy_dataset("rocf").cases[1:5]
    lines = ["file,participant,total," + ",".join(f"e{n}" for n in range(1, 19))]
    for n, case in enumerate(cases):
        save_ink(case.inks[0], tmp_path / "set" / f"{n}.json")
        lines.append(",".join(map(str, (f"{n}.json", case.person, case.score, *case.elements))))
    (tmp_path / "set" / "labels.csv").write_text("\n".join(lines))
    check_rocf(tmp_path / "set")
    totals, elements = capsys.readouterr().out.split("Element")
    phase, drawings, _, mae = totals.splitlines()[1].split()[:4]
    assert (phase, drawings) == ("all", "4")
    assert float(mae) < 4
    assert "Marked for a look" in elements


def test_other_kinds_of_data_are_refused(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    with pytest.raises(Refusal, match="not complex figures"):
        check_rocf(write_triplets(tmp_path / "set", people=2))
