"""One patient's details, new visits and history."""

from datetime import date, timedelta

import pytest

from mcidesk.ui.patients.trend_plot import TrendPlot
from mcidesk.ui.review.ink_view import InkView
from tests.support.paper import picture_of, saved
from tests.support.stores import restore
from tests.support.user import PASSPHRASE
from tests.support.visits import MORNING, add_visit, make_drawing, make_patient


@pytest.fixture
def patient(user):
    patient = user.store.patients.add(make_patient(hand="left", confounds=("tremor",)))
    user.go("patient", patient.id)
    return patient


def test_editing_changes_only_what_was_edited(user, patient):
    user.press("Edit details…")
    user.fill({"Years of education": ""})
    user.press("Save")
    assert user.store.patients.get(patient.id) == patient.model_copy(
        update={"education_years": None}
    )
    assert "Not known" in user.sees()


def test_deleting_needs_the_word(user, patient):
    user.pick("More", "Delete patient…")
    user.press("Delete for good")
    assert user.store.patients.count() == 1
    user.fill({"Type delete to confirm": "Delete"})
    user.press("Delete for good")
    assert "No patients yet" in user.sees()


def test_a_recall_cannot_be_chosen_without_its_copy(user, patient):
    user.press("New visit")
    user.fill({"Battery": "Complex figure"})
    user.press("Complex figure copy", "Start")
    assert "needs complex figure copy" in user.sees() and not user.store.visits.ids()


def test_a_paper_visit_keeps_its_date_and_is_scored(user, patient, tmp_path):
    scan = tmp_path / "clock.png"
    scan.write_bytes(saved(picture_of(make_drawing("clock").ink)))
    user.press("New visit", "Cube", "Short trail", "On paper")
    day = {"day": "4", "month": "June", "year": "2019"}
    user.fill({f"date of the tests: {part}": text for part, text in day.items()})
    user.press("Start", "Choose files…")
    user.choose_path(scan)
    user.press("Add to the visit", "Done", "Result")
    assert user.store.visits.get(1).started_at.date() == date(2019, 6, 4)
    for expected in ("about 70%", "Imported, not drawn in the app", "rests only on: Clock."):
        assert expected in user.sees()


def test_history_plots_to_scale_and_says_when_the_model_differed(user, patient):
    for days, probability in ((0, 0.1), (100, 0.5)):
        started_at = MORNING + timedelta(days=days)
        add_visit(user.store, patient, probability=probability, signed=True, started_at=started_at)
    last = add_visit(
        user.store, patient, probability=None, started_at=MORNING + timedelta(days=400)
    )
    user.go("visit", last.id, "score")
    user.go("patient", patient.id, "history")
    assert "Not shown yet" in user.sees() and "70%" not in user.sees()
    user.go("visit", last.id, "result")
    user.go("patient", patient.id, "history")
    assert "Elevated, 70%" in user.sees() and "screening model differed" in user.sees()
    assert len(user.visible(InkView)) == 9
    assert "Screening estimate: 70%, not comparable with 50%" in user.sees()
    first, second, third = user.visible(TrendPlot)[-1].points()
    assert (second.x() - first.x()) / (third.x() - first.x()) == pytest.approx(0.25)
    assert (second.y() - first.y()) / (third.y() - first.y()) == pytest.approx(2 / 3, abs=0.01)


@pytest.mark.parametrize("erase", [False, True])
def test_deleting_offers_to_erase_the_records_that_a_restore_set_aside(newcomer, tmp_path, erase):
    user = newcomer
    user.set_up_records()
    patient = user.store.patients.add(make_patient())
    user.store.back_up(tmp_path / "backup")
    set_aside = restore(user.store, tmp_path / "backup", PASSPHRASE)
    user.go("patient", patient.id)
    user.pick("More", "Delete patient…")
    assert "may hold them too" in user.sees()
    user.fill({"Type delete to confirm": "delete"})
    user.press(*["Erase the set-aside records too"] * erase, "Delete for good")
    assert user.store.patients.count() == 0 and set_aside.exists() != erase
    assert len(user.store.audit.entries(action="delete")) == 1 + erase
