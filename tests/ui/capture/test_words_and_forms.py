"""Word recall, the forms of the trails and their start, through the real window."""

import numpy as np
import pytest
from PySide6.QtCore import Qt

from mcidesk.errors import Refusal
from mcidesk.scoring.scorer import Scorer
from mcidesk.tasks.catalog import BATTERIES, SCREEN, TASKS
from mcidesk.tasks.instructions import instructions
from mcidesk.tasks.spec import Drawing
from mcidesk.tasks.trail.forms import in_form
from mcidesk.ui.capture.paper_words import enter_words
from mcidesk.ui.widgets import Choice
from mcidesk.workflow.protocol import Protocol
from tests.support import pen
from tests.support.clinic_time import ClinicTime
from tests.support.sitting import give, say_words
from tests.support.visits import PAGE_MM, add_visit, make_drawing, make_patient
from trainer.synthetic.hand import Hand
from trainer.synthetic.trail import draw_trail

BRIEF = BATTERIES["Brief screen"]


@pytest.fixture
def begin(user):
    def begin(battery, patient=None, **protocol):
        user.store.settings.put(Protocol(pen_practice=False, trail_practice=False, **protocol))
        visit = add_visit(user.store, patient, battery, drawn=())
        user.desk.sitting_asked.emit(visit.id)
        user.wait()
        return user.window.capture

    return begin


def test_words_are_learnt_before_the_drawings_and_recalled_after(user, begin, monkeypatch):
    time = ClinicTime(user.store, monkeypatch)
    visit_id = begin(BRIEF, make_patient(language="es")).sitting.visit.id
    assert "conejo" not in user.sees()
    say_words(user, "word_learning", "said", "said", "missed", "said", "said")
    for task in SCREEN:
        give(user, task, make_drawing(task).ink)
    time.passes(400)
    say_words(user, "word_recall", "said", "cued", "missed", "cued", "missed")
    case = user.door.visits.case(visit_id)
    test = case.tests["word_recall"]
    assert TASKS["word_recall"].score_text(test.score) == ["1 / 5", "2 more with a cue", "4 learnt"]
    assert test.delay_s >= 400 and not [x for x in case.findings.limits if x.task == test.task]
    assert case.visit.attempt("word_recall").words.words[0].word == "conejo"
    assert set(case.visit.drawings()) == set(SCREEN) and not case.visit.remaining()


def test_an_unticked_word_is_not_a_forgotten_one_and_ticks_outlast_leaving(user, begin):
    capture = begin(BRIEF)
    user.press("Start")
    capture.examiner.ticks.choices[1].buttons["missed"].click()
    assert not user.button("Finish this test").isEnabled()
    user.press("Save and leave", "Continue on the tablet", "Resume")
    ticks = user.window.capture.examiner.ticks
    assert [each.value() for each in ticks.choices] == [None, "missed", None, None, None]


def test_the_lists_rotate_between_one_patients_visits(user, begin):
    patient, forms = user.store.patients.add(make_patient()), []
    for who in (*[patient] * 5, make_patient(record_number="T-2")):
        capture = begin(BRIEF, who)
        user.press("Start")
        forms.append(capture.sitting.open.words.form)
        user.press("Save and leave")
    assert "".join(forms) == "ABCDAA"


def test_words_that_could_not_be_learnt_are_not_asked_for(user, begin):
    capture = begin(BRIEF)
    user.press("Not testable…", "Could not see, hear or hold the pen well enough", "Record")
    assert capture.sitting.remaining() == list(SCREEN)
    assert capture.sitting.visit.attempt("word_recall").cause == "physical"


def test_words_from_paper_are_entered_and_cannot_outnumber_the_list(user):
    visit = add_visit(user.store, battery=BRIEF, drawn=SCREEN)
    enter_words(user.window, user.door, visit, lambda: None)
    user.wait()
    free, cued, _ = user.visible(Choice)
    free.buttons[3].click()
    cued.buttons[3].click()
    user.press("Save")
    assert "only five words" in user.sees() and user.store.visits.get(visit.id).remaining()
    cued.buttons[2].click()
    user.press("Save")
    saved = user.store.visits.get(visit.id)
    assert saved.scores["word_recall"].points == {"free": 3, "cued": 2} and not saved.remaining()
    with pytest.raises(Refusal, match="only five words"):
        user.door.visits.score(visit.id, "word_recall", {"free": 4, "cued": 2}, reason="Miscount")


def test_a_hidden_recall_that_is_started_early_shows_its_script(user, begin):
    begin(("rocf_copy", "rocf_delayed"))
    give(user, "rocf_copy", make_drawing("cube").ink)
    script = instructions("en").tasks["rocf_delayed"].say
    assert script not in user.sees()
    user.press("Start early…")
    assert script in user.sees()


@pytest.mark.parametrize(
    ("confounds", "setting", "written"),
    [((), False, False), ((), True, True), (("poor_hearing",), False, True)],
)
def test_the_clocks_time_is_heard_and_not_seen(user, begin, confounds, setting, written):
    capture = begin(("clock",), make_patient(confounds=confounds), write_in_full=setting)
    assert "ten past eleven" in user.sees()
    user.press("Start")
    assert ("eleven" in capture.patient.heading.text()) == written


def test_the_thanks_are_as_large_as_the_instruction(user, begin):
    patient = begin(("cube",)).patient
    user.press("Start")
    instruction_px = patient.heading.fontInfo().pixelSize()
    pen.tap(patient.finish)
    pen.tap(patient.yes)
    user.wait()
    assert patient.message.isVisible() and patient.message.fontInfo().pixelSize() >= instruction_px


@pytest.mark.parametrize("by", ["button", "key", "pen"])
def test_a_timed_trail_is_timed_from_go(user, begin, monkeypatch, by):
    time = ClinicTime(user.store, monkeypatch)
    capture = begin(("trail_a",))
    user.press("Start")
    time.passes(200)
    user.qtbot.keyClick(capture.patient, Qt.Key.Key_Escape)
    user.press("Resume")
    assert capture.sitting.drawing_s() == 0 and not capture.patient.finish.isVisible()
    if by == "button":
        pen.tap(capture.patient.start)
    elif by == "key":
        user.qtbot.keyClick(capture.patient, Qt.Key.Key_Space)
    pen.Hand(capture.patient.canvas).line((10, 10), (50, 50))
    attempt = capture.sitting.open
    assert 0 <= attempt.ink.strokes[0].t_ms[0] < 1000 and capture.patient.finish.isVisible()
    assert not attempt.pauses_ms and not attempt.time_events


def test_a_form_is_kept_from_visit_to_visit_or_rotates_by_setting(user, begin):
    patient, layouts = user.store.patients.add(make_patient()), []
    for rotate, chosen in ((False, "Second form"), (False, ""), (True, ""), (True, "")):
        capture = begin(("trail_b",), patient, rotate_trails=rotate)
        user.fill({"Form of this test": chosen} if chosen else {})
        user.press("Start")
        layouts.append(capture.sitting.open.stimulus.layout)
        user.press("Save and leave")
    assert layouts == [f"trail-b-1{form}" for form in ("/turned", "/turned", "/mirrored", "")]
    assert set(layouts) == set(TASKS["trail_b"].layouts())


def test_the_trail_without_letters_has_its_own_script(user, begin):
    capture = begin(("trail",))
    user.fill({"Form of this test": "Without letters"})
    assert "five dots" in user.sees() and "estimate will leave this test out" in user.sees()
    user.press("Start")
    targets = capture.sitting.open.stimulus.targets
    assert [len(each.pips_mm) for each in targets] == [0, 1, 0, 2, 0, 3, 0, 4, 0, 5]
    assert "two dots" in capture.patient.heading.text()


@pytest.mark.parametrize("form", TASKS["trail"].forms)
def test_another_form_of_the_short_trail_is_read_and_left_out_of_the_estimate(form):
    rng = np.random.default_rng(3)
    stimulus = in_form(TASKS["trail"].stimulus(PAGE_MM, False), form, PAGE_MM)
    ink = draw_trail(rng, stimulus, 0, Hand.sample(rng, 0), PAGE_MM)
    said = Scorer("cpu").assess({"cube": make_drawing("cube"), "trail": Drawing(ink, stimulus)})
    assert "not trained on" in said.declined["trail"] and list(said.screening.weights) == ["cube"]
    assert said.readings["trail"].suggested == {"trail": 1}
