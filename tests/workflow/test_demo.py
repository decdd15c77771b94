from datetime import timedelta

import numpy as np
import pytest

from mcidesk.findings.derive import derive
from mcidesk.records.models import Account
from mcidesk.reports import summary
from mcidesk.workflow import demo
from tests.support.visits import make_assessment


@pytest.fixture
def store():
    with demo.demo_store() as store:
        yield store


def test_the_demo_has_pen_ink_and_no_results_of_its_own_and_writes_nothing(store, home):
    visits = [store.visits.get(visit_id) for visit_id in store.visits.ids()]
    assert all(p.record_number.startswith("DEMO-") for p in store.patients.all())
    assert not any(visit.assessment or visit.signature for visit in visits)
    for attempt in (attempt for visit in visits for attempt in visit.attempts if not attempt.words):
        assert attempt.finished_at < store.now()
        assert (np.diff(np.concatenate([s.t_ms for s in attempt.ink.strokes])) > 0).all()
        assert np.ptp(np.concatenate([s.pressure for s in attempt.ink.strokes])) > 0.1
        assert (attempt.ink.points_mm <= attempt.ink.page_mm).all()
    for visit in visits:
        assert not any(
            "scored" in summary.score_text(derive(visit).tests[task]) for task in visit.scores
        )
    assert not home.exists()


def test_one_visit_is_waiting_for_its_recall(store):
    [visit] = store.visits.under_way()
    assert visit.remaining() == ("rocf_delayed",)
    assert store.now() - visit.attempt("rocf_copy").finished_at < timedelta(minutes=25)


def test_finishing_saves_what_the_scorer_says_and_leaves_the_users_changes(store):
    store.visits.delete(1)
    store.act_as(Account(name="The user", role="clinician"))
    store.visits.sign(2)
    store.act_as(Account(name=demo.CLINICIAN, role="clinician"))
    demo.finish(store, lambda drawings: make_assessment(drawings, probability=0.123))
    visit = store.visits.get(3)
    assert visit.assessment.screening.probability == 0.123
    assert timedelta(0) < visit.signature.at - visit.started_at < timedelta(hours=2)
    assert store.visits.get(2).signature.by == "The user"
    unsigned = [i for i in store.visits.ids() if not store.visits.get(i, strokes=False).signature]
    assert len(unsigned) == 2
