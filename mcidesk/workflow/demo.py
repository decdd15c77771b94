"""A throwaway store of made-up patients. Their ink is generated; their results are the models'."""

import zipfile
from collections.abc import Callable, Iterator, Mapping
from contextlib import contextmanager, suppress
from contextvars import ContextVar
from datetime import datetime, timedelta
from functools import partial
from typing import Literal

from pydantic import TypeAdapter

from mcidesk.frozen import Frozen
from mcidesk.ink.ink_json import from_json
from mcidesk.paths import resource
from mcidesk.records.database import local_time
from mcidesk.records.models import Clinic, ClinicianScore, Conclusion, OutsideScore, Patient
from mcidesk.records.refusals import Signed
from mcidesk.records.store import Store
from mcidesk.records.transitions import NO_PAGE
from mcidesk.scoring.results import Assessment
from mcidesk.tasks.catalog import BATTERIES, SCREEN, TASKS
from mcidesk.tasks.spec import Drawing, Stimulus
from mcidesk.tasks.words import RECALL
from mcidesk.workflow import word_recall
from mcidesk.workflow.door import Door
from mcidesk.workflow.visits import VisitRules

Assess = Callable[[Mapping[str, Drawing]], Assessment]

CLINICIAN = "Dr Demo"
INK_FILE = resource("demo", "ink.zip")
_BETWEEN_TESTS = timedelta(seconds=35)
_UNTIL_SIGNING = timedelta(minutes=12)

_pretended: ContextVar[datetime | None] = ContextVar("pretended", default=None)
"""The time at which a made-up event happens. Other threads keep the real time."""


class DemoVisit(Frozen):
    days_ago: int
    minutes_ago: int = 0
    battery: str
    impairment: float
    seed: int
    """Also names the visit's folder in the ink file."""
    stage: Literal["waiting", "drawn", "signed"] = "signed"
    moca_total: int | None = None
    conclusion: Conclusion = Conclusion()
    note: str = ""

    @property
    def drawn(self) -> tuple[str, ...]:
        """A visit that is waiting lacks its last test, the delayed recall."""
        given = BATTERIES[self.battery][: -1 if self.stage == "waiting" else None]
        return tuple(task for task in given if TASKS[task].drawn)


class DemoPatient(Frozen):
    patient: Patient
    visits: tuple[DemoVisit, ...]


class DemoPage(Frozen):
    """What lies beside a drawing in the ink file."""

    stimulus: Stimulus | None
    points: dict[str, float]
    """What the generator meant the drawing to deserve; they stand in for a clinician's."""


def cast() -> list[DemoPatient]:
    return TypeAdapter(list[DemoPatient]).validate_json(
        resource("demo", "patients.json").read_bytes()
    )


def demonstration() -> tuple[Door, Callable[[Assess], None]]:
    """The door to the made-up records, and `finish` for them, to call once the models are ready."""
    store = demo_store()
    return Door(store), partial(finish, store)


def demo_store() -> Store:
    """It needs no model, so that the window can open at once. Then call `finish`."""
    store = Store.in_memory(CLINICIAN)
    store.use_clock(lambda: _pretended.get() or local_time())
    now, people = store.now(), cast()
    with _at(now - timedelta(days=1 + max(v.days_ago for p in people for v in p.visits))):
        store.settings.put(Clinic(name="Demonstration clinic (made-up patients)"))
        ids = [store.patients.add(person.patient).id or 0 for person in people]
    with zipfile.ZipFile(INK_FILE) as ink:
        for index, visit in _in_order(people):
            _add_visit(store, ids[index], visit, _start(visit, now), ink)
    return store


def finish(store: Store, assess: Assess) -> None:
    """Run the models on the made-up visits, oldest first, and sign those that are over."""
    plans = [plan for _, plan in _in_order(cast())]
    existing = set(store.visits.ids())
    for visit_id, plan in enumerate(plans, start=1):
        if visit_id not in existing or plan.stage == "waiting":
            continue
        visit = store.visits.get(visit_id)
        assessment = assess(visit.drawings())
        ended = max(attempt.finished_at or attempt.started_at for attempt in visit.attempts)
        # The user may have got to the visit first.
        with suppress(Signed), store.together(), _at(min(ended + _UNTIL_SIGNING, store.now())):
            if store.visits.save_assessment(visit, assessment) and plan.stage == "signed":
                VisitRules(store).sign(visit_id)


def _in_order(people: list[DemoPatient]) -> list[tuple[int, DemoVisit]]:
    """Each visit with its patient's place in the cast, oldest first, as the store numbers them."""
    visits = [(index, visit) for index, person in enumerate(people) for visit in person.visits]
    return sorted(visits, key=lambda pair: (-pair[1].days_ago, -pair[1].minutes_ago))


def _start(visit: DemoVisit, now: datetime) -> datetime:
    start = now - timedelta(days=visit.days_ago, minutes=visit.minutes_ago)
    return start.replace(hour=10, minute=visit.seed % 60) if visit.days_ago else start


def _add_visit(
    store: Store, patient_id: int, plan: DemoVisit, moment: datetime, ink: zipfile.ZipFile
) -> None:
    with _at(moment):
        visit_id = store.visits.start(patient_id, BATTERIES[plan.battery], examiner=CLINICIAN).id
        mocas = tuple(
            OutsideScore(
                test="moca", total=total, maximum=30, day=moment.date(), education_point=True
            )
            for total in [plan.moca_total]
            if total is not None
        )
        store.visits.edit(
            visit_id, outside_scores=mocas, conclusion=plan.conclusion, note=plan.note
        )
    begun = moment
    ended: dict[str, datetime] = {}
    for task in (TASKS[task_id] for task_id in plan.drawn):
        page = DemoPage.model_validate_json(ink.read(f"{plan.seed}/{task.id}.page.json"))
        drawing = Drawing(from_json(ink.read(f"{plan.seed}/{task.id}.json")), page.stimulus)
        moment, delay_s = moment + _BETWEEN_TESTS, None
        if task.recall_of:
            moment = max(moment, ended[task.recall_of] + timedelta(seconds=task.delay_s + 20))
            delay_s = (moment - ended[task.recall_of]).total_seconds()
        with _at(moment):
            attempt = store.attempts.begin(visit_id, task.id, drawing, delay_s=delay_s)
        last_ms = drawing.ink.strokes[-1].t_ms
        assert last_ms is not None
        moment = ended[task.id] = moment + timedelta(milliseconds=float(last_ms[-1]) + 2000)
        with _at(moment):
            store.attempts.finish(attempt.id)
            if plan.stage == "signed":
                score = ClinicianScore(points=page.points, author=CLINICIAN, blind=True, at=moment)
                store.visits.score(visit_id, task.id, score)
            if task.id == SCREEN[-1]:
                _add_words(store, visit_id, plan, (moment - begun).total_seconds())


def _add_words(store: Store, visit_id: int, plan: DemoVisit, delay_s: float) -> None:
    visit = store.visits.get(visit_id, strokes=False)
    trial = word_recall.freshest(
        visit.patient.language, list(word_recall.earlier_attempts(store, visit))
    )
    free = round(5 * (1 - plan.impairment))
    answers = (["said"] * free + ["cued"] + ["missed"] * 4)[:5]
    recall = trial.model_copy(update={"answers": tuple(answers)})
    attempt = store.attempts.begin(visit_id, RECALL.id, NO_PAGE, delay_s=delay_s, words=recall)
    store.attempts.finish(attempt.id)
    word_recall.keep_score(store, visit_id, {"free": free, "cued": min(1, 5 - free), "learnt": 5})


@contextmanager
def _at(moment: datetime) -> Iterator[None]:
    token = _pretended.set(moment)
    try:
        yield
    finally:
        _pretended.reset(token)
