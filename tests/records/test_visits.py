from datetime import timedelta

import numpy as np
import pytest
import sqlcipher3
from hypothesis import given
from hypothesis import strategies as st
from hypothesis.extra.numpy import arrays
from PIL import Image

from mcidesk.errors import Refusal
from mcidesk.ink.strokes import Ink, Stroke
from mcidesk.records.models import Account
from mcidesk.records.refusals import Signed
from mcidesk.records.store import Store
from mcidesk.tasks.catalog import BATTERIES
from mcidesk.tasks.spec import Drawing
from tests.support.visits import (
    MORNING,
    PAGE_MM,
    add_visit,
    make_assessment,
    make_drawing,
    make_score,
)

BLANK = Drawing(Ink((), PAGE_MM))
DOT = Stroke(np.array([[1.0, 2.0]]))


@st.composite
def strokes(draw):
    count = draw(st.integers(1, 12))
    one, two = arrays(float, count), arrays(float, (count, 2))
    return Stroke(draw(two), *(draw(st.none() | kind) for kind in (one, one, one, two)))


def bits(stroke):
    return [None if v is None else (v.shape, v.tobytes()) for v in vars(stroke).values()]


@given(st.lists(strokes(), max_size=4))
def test_every_bit_of_every_sample_comes_back(drawn):
    with Store.in_memory() as store:
        visit = add_visit(store, drawn=())
        attempt = store.attempts.begin(visit.id, "clock", BLANK)
        for stroke in drawn:
            store.attempts.add_stroke(attempt.id, stroke)
        stored = store.visits.get(visit.id).attempt("clock").ink.strokes
    assert list(map(bits, stored)) == list(map(bits, drawn))


def test_an_attempt_keeps_its_circumstances(memory):
    visit, page = add_visit(memory, drawn=()), make_drawing("trail")
    attempt = memory.attempts.begin(visit.id, "trail", page, started_at=MORNING, time_limit_s=90)
    memory.attempts.update(attempt.id, source="mouse", calibrated=False, pauses_ms=[(1.5, 9.0)])
    memory.attempts.update(attempt.id, note="Coughed")
    memory.attempts.finish(attempt.id, finished_at=MORNING + timedelta(seconds=40))
    stored = memory.visits.get(visit.id).attempt("trail")
    assert (stored.stimulus, stored.pauses_ms, stored.note) == (
        page.stimulus,
        ((1.5, 9),),
        "Coughed",
    )
    assert (stored.ink.source, stored.ink.device, stored.ink.calibrated) == (
        "mouse",
        "Test tablet",
        False,
    )
    assert ((stored.finished_at - stored.started_at).seconds, stored.time_limit_s) == (40, 90)
    with pytest.raises(Refusal, match="no more ink"):
        memory.attempts.add_stroke(attempt.id, DOT)


def test_a_repeat_keeps_the_old_ink_and_drops_what_was_said_of_it(memory):
    visit = add_visit(memory)
    with pytest.raises(Refusal, match="Repeat it"):
        memory.attempts.begin(visit.id, "clock", BLANK)
    with pytest.raises(Refusal, match="reason"):
        memory.attempts.repeat(visit.id, "clock", " ")
    memory.attempts.repeat(visit.id, "clock", "Interrupted")
    now = memory.visits.get(visit.id)
    assert (now.attempts[0].status, now.attempts[0].reason) == ("repeated", "Interrupted")
    assert len(now.attempts[0].ink.strokes) == len(visit.attempts[0].ink.strokes)
    assert (now.assessment, set(now.scores), now.remaining()) == (
        None,
        {"cube", "trail"},
        ("clock",),
    )
    assert memory.visits.scores_given(visit.id, "clock") == [visit.scores["clock"]]


def test_results_of_drawings_that_have_since_changed_are_not_saved(memory):
    stale = add_visit(memory, probability=None)
    memory.attempts.import_drawing(stale.id, "clock", make_drawing("clock", 5))
    assert not memory.visits.save_assessment(stale, make_assessment(stale.drawings()))
    assert memory.visits.get(stale.id).assessment is None


def test_not_testable_is_never_a_score(memory):
    visit = add_visit(memory, drawn=("clock",))
    for task in ("clock", "cube"):
        memory.attempts.not_testable(visit.id, task, "Too tired")
    with pytest.raises(Refusal, match="no score"):
        memory.visits.score(visit.id, "cube", make_score("cube"))
    now = memory.visits.get(visit.id)
    assert (now.scores, now.drawings(), now.remaining()) == ({}, {}, ("trail",))
    assert now.attempt("clock").ink.strokes


def test_an_import_keeps_its_picture_and_joins_the_battery(memory, tmp_path):
    visit = add_visit(memory)
    picture = np.arange(240, dtype=np.uint8).reshape(12, 20)
    attempt = memory.attempts.import_drawing(
        visit.id, "rocf_copy", make_drawing("rocf_copy"), picture
    )
    (tmp_path / "p.png").write_bytes(memory.attempts.picture_png(attempt.id))
    with Image.open(tmp_path / "p.png") as stored:
        assert (np.asarray(stored) == picture).all() and stored.info == {}
    now = memory.visits.get(visit.id)
    assert now.battery[-1] == "rocf_copy" and now.attempt("rocf_copy").imported


CHANGES = {
    "edit": lambda s, v: s.visits.edit(v.id, note="x"),
    "score": lambda s, v: s.visits.score(v.id, "cube", make_score("cube")),
    "assess": lambda s, v: s.visits.save_assessment(v, v.assessment),
    "sign": lambda s, v: s.visits.sign(v.id),
    "begin": lambda s, v: s.attempts.begin(v.id, "trail_a", BLANK),
    "update": lambda s, v: s.attempts.update(v.attempts[0].id, note="x"),
    "repeat": lambda s, v: s.attempts.repeat(v.id, "cube", "x"),
    "not testable": lambda s, v: s.attempts.not_testable(v.id, "cube", "x"),
    "import": lambda s, v: s.attempts.import_drawing(v.id, "cube", BLANK),
}


@pytest.mark.parametrize("change", CHANGES)
def test_a_signed_visit_refuses_every_change(memory, change):
    with pytest.raises(Signed):
        CHANGES[change](memory, add_visit(memory, signed=True))


@pytest.mark.parametrize(
    "sql",
    [
        "UPDATE versions SET assessment = NULL",
        "UPDATE strokes SET samples = x'00'",
        "UPDATE audit SET user = 'x'",
        "DELETE FROM audit",
    ],
)
def test_the_database_itself_guards_what_is_frozen(memory, sql):
    add_visit(memory, signed=True)
    with pytest.raises(sqlcipher3.IntegrityError):
        memory.database.rows(sql)


def test_an_amendment_is_a_new_version_and_the_old_one_reads_as_signed(memory):
    first = add_visit(memory, signed=True, note="first")
    memory.patients.update(first.patient.model_copy(update={"name": "Corrected Name"}))
    assert memory.visits.get(first.id).patient == first.patient
    amended = memory.visits.amend(first.id, "Wrong cube")
    assert (amended.assessment, amended.signature) == (first.assessment, None)
    memory.attempts.import_drawing(first.id, "cube", make_drawing("cube", 7))
    memory.visits.edit(first.id, note="second")
    memory.act_as(Account(name="Dr Other", role="clinician"))
    second = memory.visits.sign(first.id)
    assert (second.version, second.note, second.amendment_reason) == (2, "second", "Wrong cube")
    assert second.patient.name == "Corrected Name" and len(second.attempts) == 4
    old = memory.visits.get(first.id, version=1)
    assert old.model_copy(update={"attempts": ()}) == first.model_copy(update={"attempts": ()})
    assert [a.status for a in old.attempts] == ["finished"] * 3
    assert list(map(bits, old.attempts[1].ink.strokes)) == list(
        map(bits, first.attempts[1].ink.strokes)
    )
    with pytest.raises(Refusal, match="only with its patient"):
        memory.visits.delete(first.id)


def test_a_visit_with_an_open_test_cannot_be_signed_but_can_be_deleted(memory):
    visit = add_visit(memory, drawn=())
    memory.attempts.begin(visit.id, "clock", BLANK)
    with pytest.raises(Refusal, match="still open"):
        memory.visits.sign(visit.id)
    memory.visits.delete(visit.id)
    assert memory.visits.ids() == []


def test_earlier_scores_are_kept(memory):
    visit = add_visit(memory)
    second = make_score("cube", points={"cube": 0}, author="Dr Other", reason="A line is missing")
    memory.visits.score(visit.id, "cube", second)
    assert memory.visits.get(visit.id).scores["cube"] == second
    assert memory.visits.scores_given(visit.id, "cube") == [visit.scores["cube"], second]


def test_a_value_that_could_not_be_read_back_is_not_stored(memory):
    visit = add_visit(memory)
    with pytest.raises(ValueError, match="valid number"):
        memory.visits.score(visit.id, "cube", make_score("cube", suggested={"cube": float("nan")}))
    with pytest.raises(Refusal, match="0 to 30"):
        memory.visits.edit(visit.id, moca_total=31)
    assert memory.visits.get(visit.id).scores == visit.scores


def test_visits_under_way_and_earlier_ones(memory):
    battery = BATTERIES["Complex figure"]
    old = add_visit(memory, started_at=MORNING)
    waiting = add_visit(memory, old.patient, battery, drawn=battery[:2])
    add_visit(memory, battery=battery, drawn=battery[:1], signed=True)
    [listed] = memory.visits.under_way()
    assert (listed.id, listed.remaining()) == (waiting.id, ("rocf_delayed",))
    assert listed.attempt("rocf_copy").finished_at == waiting.attempt("rocf_copy").finished_at
    assert [visit.id for visit in memory.visits.earlier(waiting)] == [old.id]
    assert memory.visits.earlier(old) == []


def test_the_audit_trail_says_who_did_what(memory):
    visit = add_visit(memory)
    start = memory.audit.entries()[0].id
    memory.act_as(Account(name="Dr Audit", role="clinician"))
    for _ in range(3):
        memory.visits.view(visit.id)
    memory.visits.edit(visit.id, note="private words", moca_total=None)
    memory.visits.sign(visit.id)
    entries = [e for e in memory.audit.entries(patient_id=visit.patient.id) if e.id > start]
    assert [(e.action, e.what) for e in reversed(entries)] == [
        ("view", "Opened version 1"),
        ("edit", "Changed the visit's note"),
        ("sign", "Signed version 1"),
    ]
    assert {(e.user, e.patient, e.visit_id) for e in entries} == {
        ("Dr Audit", visit.patient.name, 1)
    }
    assert memory.audit.entries(before_id=entries[0].id, limit=1) == [entries[1]]
    assert memory.audit.entries(action="view") == [entries[2]]


@pytest.mark.parametrize(
    ("task", "points"),
    [
        ("clock", {"contour": 11}),
        ("clock", {"hands": 0.5}),
        ("clock", {"colour": 1}),
        ("cube", {"cube": float("nan")}),
        ("trail_a", {"time_s": -1}),
        ("trail_a", {"time_s": float("inf")}),
        ("no_such_test", {}),
    ],
)
def test_points_outside_the_rubric_are_refused(memory, task, points):
    visit = add_visit(memory, battery=("clock", "cube", "trail_a"), drawn=())
    with pytest.raises(Refusal):
        memory.visits.score(visit.id, task, make_score("cube", points=points))
    assert memory.visits.get(visit.id).scores == {}
