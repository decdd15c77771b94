"""Made-up visits for tests, as values or in a store. The results in them come from no model."""

from dataclasses import replace
from datetime import UTC, date, datetime, timedelta

import numpy as np

from mcidesk.ink.strokes import Ink, Stroke
from mcidesk.records.models import Account, Attempt, ClinicianScore, Patient, Signature, Visit
from mcidesk.records.transitions import NO_PAGE
from mcidesk.scoring.results import (
    Assessment,
    Figure,
    ModelCard,
    Overlay,
    RocfElement,
    RocfScore,
    Screening,
)
from mcidesk.tasks.catalog import BATTERIES, SCREEN, TASKS
from mcidesk.tasks.faults import checklist
from mcidesk.tasks.reading import Fault, Reading
from mcidesk.tasks.rocf import ELEMENTS, FIGURE
from mcidesk.tasks.spec import Drawing, Mark, Measure
from mcidesk.workflow.visits import VisitRules
from mcidesk.workflow.word_recall import lists
from trainer.synthetic.clock import draw_clock
from trainer.synthetic.cube import draw_cube
from trainer.synthetic.hand import Hand, Pen
from trainer.synthetic.trail import draw_trail

PAGE_MM = (240.0, 150.0)
MORNING = datetime(2026, 3, 9, 9, 30, tzinfo=UTC)
FULL = BATTERIES["Full battery"]
EXAMINER = "Dr Test"
CARD = ModelCard(
    name="Test model",
    version="1",
    recipe="test",
    population="Nobody: this card is made up for tests.",
    people=40,
    evaluation="Not measured.",
    figures=(Figure(name="AUC", value=0.75, interval=(0.6, 0.9)),),
    limits=("It exists only in tests.",),
)
_FIGURE_CORNER_MM = np.subtract(PAGE_MM, FIGURE.size_mm) / 2


def make_patient(**changes):
    details = {
        "record_number": "T-0001",
        "name": "Testa Placeholder",
        "birth_date": date(1948, 5, 17),
        "education_years": 12,
    }
    return Patient(**details | changes)


def make_drawing(task, seed=0, impairment=0.0):
    """Timed pen ink with pressure, on the task's own stimulus."""
    rng = np.random.default_rng(seed)
    spec = TASKS[task]
    stimulus = spec.stimulus(PAGE_MM, False) if spec.stimulus else None
    hand = Hand.sample(rng, impairment)
    if not spec.drawn:
        return NO_PAGE
    if spec.kind == "clock":
        ink = draw_clock(rng, round(5 - 4 * impairment), hand, PAGE_MM)
    elif spec.kind == "cube":
        ink = draw_cube(rng, impairment, hand, PAGE_MM, (180, 75))
    elif stimulus and stimulus.targets:
        ink = draw_trail(rng, stimulus, impairment, hand, PAGE_MM)
    else:
        pen = Pen(hand, rng, PAGE_MM)
        for number in list(ELEMENTS)[: round(18 - 12 * impairment)]:
            for line in _element_lines(number):
                pen.draw(np.array(line))
        ink = pen.ink()
    return Drawing(Ink(ink.strokes, PAGE_MM, "pen", "Test tablet", calibrated=True), stimulus)


def make_score(task, **changes):
    """Full marks, and 42 for a free number such as a time (one error, though)."""
    points = {
        item.key: max(item.choices) if item.choices else 1 if item.key == "errors" else 42
        for item in TASKS[task].rubric
    }
    points |= {"cued": 0} if "cued" in points else {}
    return ClinicianScore(**{"points": points, "author": EXAMINER, "at": MORNING} | changes)


def make_assessment(drawings, probability=0.2):
    """A screening of whichever of clock, cube and trail are there, and a score for each figure."""
    used = [task for task in SCREEN if task in drawings]
    values = np.sin(np.arange(64.0)).reshape(8, 8).round(3) / 10
    screening = None
    if used:
        screening = Screening(
            probability=probability,
            interval=(probability * 0.7, 1 - (1 - probability) * 0.8),
            band="low"
            if probability < 0.25
            else "indeterminate"
            if probability < 0.5
            else "elevated",
            thresholds=(0.25, 0.5),
            prevalence=0.27,
            weights=dict.fromkeys(used, 1 / len(used)),
            contributions={task: 0.3 * index - 0.4 for index, task in enumerate(used)},
            overlays={
                task: tuple(
                    Overlay(kind=kind, values=grid.tolist(), box_mm=drawings[task].ink.box_mm)
                    for kind, grid in (("signed", values), ("attention", abs(values)))
                )
                for task in used
            },
            missing=tuple(task for task in SCREEN if task not in used),
            model=CARD,
            device="CPU",
        )
    elements = tuple(
        RocfElement(number=n, suggestion=(2, 1, None)[n % 3], lines_mm=_element_lines(n))
        for n in ELEMENTS
    )
    figures = [task for task in drawings if TASKS[task].kind == "rocf"]
    rocf = {
        task: RocfScore(
            total=30 - 6 * i,
            interval=(26 - 6 * i, 34 - 6 * i),
            elements=elements,
            model=CARD,
            device="CPU",
        )
        for i, task in enumerate(figures)
    }
    readings = {task: _sound_reading(task, drawing) for task, drawing in drawings.items()}
    return Assessment(screening=screening, rocf=rocf, readings=readings)


def _sound_reading(task, drawing):
    if not (checklist(TASKS[task].kind) and drawing.ink.strokes):
        return Reading()
    return Reading(
        suggested=make_score(task).points,
        measures=(Measure(key="parts", label="Parts found", value=12, text="12 of 12"),),
        marks=(Mark(points_mm=drawing.ink.strokes[0].xy_mm[::4].tolist(), tone="found"),),
    )


def add_faulty_visit(store, patient=None, **edits):
    """A brief screen, unscored. A name is written under its clock, which is read as showing 10:50;
    its cube is read as lacking an edge.
    """
    visit = add_visit(store, patient, drawn=("cube", "trail"), scored=False, **edits)
    clock = make_drawing("clock").ink
    left, _, _, bottom = clock.box_mm
    along = np.linspace(0, 1, 120)
    name = Stroke(np.column_stack([left + 40 * along, bottom + 8 + 3 * np.sin(50 * along)]))
    page = Drawing(replace(clock, strokes=(*clock.strokes, name)))
    store.attempts.finish(store.attempts.begin(visit.id, "clock", page).id)
    visit = store.visits.get(visit.id)
    assessment = make_assessment(visit.drawings(), 0.45)
    hand = Mark(
        points_mm=max(clock.strokes[-4:], key=lambda s: s.length_mm).xy_mm.tolist(), tone="fault"
    )
    left, top, right, bottom = visit.attempt("cube").ink.box_mm
    edge = Mark(points_mm=((left, top), (right, bottom)), tone="missing")
    faults = {
        "clock": Fault(code="clock_wrong_time", values={"shown": "10:50"}, marks=(hand,)),
        "cube": Fault(code="cube_edges_missing", values={"count": "1"}, marks=(edge,)),
    }
    readings = assessment.readings | {
        "clock": Reading(
            ignored=(len(clock.strokes),),
            faults=(faults["clock"],),
            suggested={"contour": 1, "hands": 0},
        ),
        "cube": Reading(faults=(faults["cube"],), suggested={"cube": 0}),
    }
    store.visits.save_assessment(visit, assessment.model_copy(update={"readings": readings}))
    return store.visits.get(visit.id)


def make_attempt(task, id=1, started_at=MORNING, seed=0, impairment=0.0, **changes):
    drawing = make_drawing(task, seed, impairment)
    fields = {
        "id": id,
        "task": task,
        "status": "finished",
        "ink": drawing.ink,
        "stimulus": drawing.stimulus,
        "started_at": started_at,
        "finished_at": started_at + timedelta(minutes=2),
        "delay_s": _delay_s(task),
        "words": _words(task),
    }
    return Attempt(**fields | changes)


def make_visit(battery=SCREEN, *, probability=0.2, impairment=0.0, seed=0, **changes):
    """A drawn, scored, assessed and signed visit; `changes` replace any of its fields."""
    started_at = changes.get("started_at", MORNING)
    attempts = tuple(
        make_attempt(task, i + 1, started_at + timedelta(minutes=3 * i), seed + i, impairment)
        for i, task in enumerate(battery)
    )
    fields = {
        "id": 1,
        "patient": make_patient(id=1),
        "started_at": started_at,
        "examiner": EXAMINER,
        "battery": battery,
        "attempts": attempts,
        "scores": {task: make_score(task) for task in battery},
        "assessment": make_assessment(
            {a.task: a.drawing for a in attempts if not a.words}, probability
        ),
        "signature": Signature(by=EXAMINER, at=started_at + timedelta(hours=1)),
    }
    return Visit(**fields | changes)


def add_visit(
    store,
    patient=None,
    battery=SCREEN,
    *,
    drawn=None,
    scored=True,
    probability=0.2,
    signed=False,
    started_at=None,
    seed=0,
    impairment=0.0,
    **edits,
):
    """Put a visit into a store by its public methods, and return it as stored.

    `drawn` names the tests that are finished (all of them unless given); `probability=None` leaves
    it unassessed; `edits` are such as `note` and `moca_total`. A patient without an id is added.
    """
    patient = patient or make_patient()
    with store.together():
        patient_id = patient.id or store.patients.add(patient).id
        visit = store.visits.start(patient_id, battery, examiner=EXAMINER, started_at=started_at)
        for i, task in enumerate(battery if drawn is None else drawn):
            drawing = make_drawing(task, seed + i, impairment)
            attempt = store.attempts.begin(
                visit.id, task, drawing, delay_s=_delay_s(task), words=_words(task)
            )
            store.attempts.finish(attempt.id)
            if scored:
                store.visits.score(visit.id, task, make_score(task))
        store.visits.edit(visit.id, **edits)
        visit = store.visits.get(visit.id)
        if probability is not None and visit.drawings():
            store.visits.save_assessment(visit, make_assessment(visit.drawings(), probability))
        return sign(store, visit.id) if signed else store.visits.get(visit.id)


def _words(task):
    return (
        None
        if TASKS[task].drawn
        else lists("en")["A"].model_copy(update={"answers": ("said",) * 5})
    )


def _delay_s(task):
    return TASKS[task].delay_s + 20.0 if TASKS[task].recall_of else None


def _element_lines(number):
    return [(np.array(line) + _FIGURE_CORNER_MM).tolist() for line in ELEMENTS[number].lines_mm]


def sign(store, visit_id, by=EXAMINER):
    at_the_desk = store.account
    store.act_as(Account(name=by, role="clinician"))
    try:
        VisitRules(store).sign(visit_id, doubts_checked=True)
        return store.visits.get(visit_id)
    finally:
        store.act_as(at_the_desk)
