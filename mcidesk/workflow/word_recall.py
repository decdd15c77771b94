"""Which list of words a patient gets, and keeping the count of what came back."""

from collections.abc import Iterator, Mapping

from mcidesk.records.models import Attempt, ClinicianScore, Visit
from mcidesk.records.store import Store
from mcidesk.tasks.instructions import instructions
from mcidesk.tasks.words import RECALL, WordTrial
from mcidesk.workflow import blinding


def earlier_attempts(store: Store, visit: Visit) -> Iterator[Attempt]:
    """Those of the patient's other visits, oldest first."""
    for other in store.visits.ids(visit.patient.id):
        if other != visit.id:
            yield from store.visits.get(other, strokes=False).attempts


def lists(language: str) -> dict[str, WordTrial]:
    return {
        form: WordTrial(form=form, language=language, words=words)
        for form, words in instructions(language).word_lists.items()
    }


def freshest(language: str, attempts: list[Attempt]) -> WordTrial:
    """The list that was heard longest ago, or never."""
    heard = {each.words.form: turn for turn, each in enumerate(attempts) if each.words}
    return min(lists(language).values(), key=lambda trial: heard.get(trial.form, -1))


def keep_score(store: Store, visit_id: int, points: Mapping[str, float]) -> None:
    """The count is the examiner's own, so it needs no scoring afterwards."""
    seen = blinding.is_seen(store, store.visits.get(visit_id, strokes=False))
    score = ClinicianScore(
        points=dict(points), author=store.account.name, blind=not seen, at=store.now()
    )
    store.visits.score(visit_id, RECALL.id, score)
