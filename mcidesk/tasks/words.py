"""Word recall: five words are learnt, the drawings fill the delay, and the words are asked for."""

from collections.abc import Mapping
from typing import Literal

from mcidesk.frozen import Frozen
from mcidesk.language import later, tr
from mcidesk.tasks.spec import RubricItem, Score, Task

LIST_LENGTH = 5
Answer = Literal["said", "cued", "missed"]


class Word(Frozen):
    word: str
    cue: str
    """Its category, as the examiner says it."""


class WordTrial(Frozen):
    """A list as it was given, and what came back. Of a test on paper, at most the list is known."""

    form: str = ""
    language: str = ""
    words: tuple[Word, ...] = ()
    answers: tuple[Answer | None, ...] = (None,) * LIST_LENGTH

    @property
    def complete(self) -> bool:
        return None not in self.answers

    def answered(self, place: int, answer: Answer) -> "WordTrial":
        answers = (*self.answers[:place], answer, *self.answers[place + 1 :])
        return self.model_copy(update={"answers": answers})

    def afresh(self) -> "WordTrial":
        return WordTrial(form=self.form, language=self.language, words=self.words)


def points(learning: WordTrial, recall: WordTrial) -> dict[str, float]:
    return {
        "free": recall.answers.count("said"),
        "cued": recall.answers.count("cued"),
        "learnt": learning.answers.count("said"),
    }


def _count(key: str, label: str, hint: str) -> RubricItem:
    choices = tuple(range(LIST_LENGTH + 1))
    return RubricItem(key=key, label=label, choices=choices, hint=hint, in_total=key == "free")


def _other_counts(score: Score) -> list[str]:
    cued, learnt = score.points.get("cued"), score.points.get("learnt")
    nothing_to_cue = cued is None or score.total == LIST_LENGTH
    return [
        *([] if nothing_to_cue else [tr("{:g} more with a cue", cued)]),
        *([] if learnt is None else [tr("{:g} learnt", learnt)]),
    ]


def _impossible(given: Mapping[str, float]) -> str:
    if given.get("free", 0) + given.get("cued", 0) <= LIST_LENGTH:
        return ""
    return tr("There are only five words. Count as cued only those not recalled unaided.")


LEARNING = Task("word_learning", later("Learning the words"), "words", drawn=False)
RECALL = Task(
    "word_recall",
    later("Word recall"),
    "words",
    (
        _count("free", later("Recalled unaided"), later("After the delay, in any order.")),
        _count("cued", later("Recalled with a cue"), later("Of the rest, given their category.")),
        _count("learnt", later("Learnt"), later("Repeated after the second reading.")),
    ),
    recall_of=LEARNING.id,
    delay_s=120,
    latest_s=20 * 60,
    score_words=_other_counts,
    impossible=_impossible,
    domain="memory",
    concern_at=3,
    drawn=False,
)
