"""A clinic's own retraining: export, cross-validate, fit, install, and switch back."""

from datetime import date

import pytest
from typer.testing import CliRunner

from mcidesk.records.store import Store
from mcidesk.scoring import library
from mcidesk.scoring.scorer import Scorer
from mcidesk.workflow.exports import Exports
from tests.support.visits import add_visit, make_patient
from trainer.cli import app


def signed_visit(store, number):
    """Scored by whichever model is in use."""
    patient = make_patient(record_number=f"S-{number}")
    visit = add_visit(store, patient, probability=None, seed=500, impairment=1)
    store.visits.save_assessment(visit, Scorer("cpu").assess(visit.drawings()))
    return store.visits.sign(visit.id)


@pytest.mark.usefixtures("real_encoder")
def test_the_whole_circle(tmp_path):
    store = Store.in_memory()
    for n in range(26):
        born = date(1930 + n, 1 + n % 12, 1 + n)
        patient = make_patient(record_number=f"C-{n}", birth_date=born, research_consent=n < 24)
        moca = 17 if n % 2 else 28
        add_visit(store, patient, seed=3 * n, impairment=n % 2, moca_total=moca, signed=True)
    before = signed_visit(store, 1)
    shipped = next(b for b in library.installed() if b.manifest.kind == "screening")

    Exports(store).research(tmp_path / "clinic")
    options = ["--data", f"{tmp_path}/clinic", "--out", f"{tmp_path}/run", "--rehearse"]
    for command in ("cv", "fit"):
        arguments = [command, *options, "--folds=2", "--repeats=1", "--fp32"]
        assert "in 24 people" in CliRunner().invoke(app, arguments, catch_exceptions=False).stdout

    library.activate(library.install(tmp_path / "run" / "bundle"))
    during = signed_visit(store, 2)
    card = during.assessment.screening.model
    assert card.population.startswith("24 people (12 with MoCA < 25), from the data set “clinic”")
    assert during.assessment.screening.probability > 0.5

    library.activate(shipped.path)
    assert signed_visit(store, 3).assessment == before.assessment != during.assessment
    for visit in (before, during):
        assert store.visits.get(visit.id).assessment == visit.assessment
