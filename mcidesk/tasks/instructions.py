"""What the patient reads and the examiner says, by language."""

from typing import Annotated, Literal

from pydantic import Field

from mcidesk.errors import Refusal
from mcidesk.frozen import Frozen
from mcidesk.language import current, tr
from mcidesk.tasks import site_files
from mcidesk.tasks.words import LEARNING, LIST_LENGTH, RECALL, Word

_List = Annotated[tuple[Word, ...], Field(min_length=LIST_LENGTH, max_length=LIST_LENGTH)]
_FOLDER = "instructions"
_FALLBACK = "en"


class Instruction(Frozen):
    patient: str
    """Shown above the page."""
    say: str
    """Read aloud by the examiner."""
    procedure: str
    """For the examiner alone."""
    in_full: str = ""
    """Shown in place of `patient` where the patient is not to rely on hearing it."""


class Phrases(Frozen):
    """The other words on the patient's screen."""

    finish: str
    confirm: str
    keep_drawing: str
    yes: str
    paused: str
    wait: str
    thanks: str
    start: str
    end: str


class Instructions(Frozen):
    format: Literal[1]
    name: str
    """The language's name for itself."""
    origin: str
    """Who wrote or translated the file; shown to the examiner."""
    phrases: Phrases
    tasks: dict[str, Instruction]
    word_lists: dict[str, _List] = Field(default_factory=dict)
    """By form."""
    untranslated: frozenset[str] = frozenset()
    """The tests that the file lacks, and that are therefore in English."""

    def of(self, task: str, form: str = "") -> Instruction:
        return self.tasks.get(f"{task}_{form}", self.tasks[task])

    def gap(self, task: str, form: str = "") -> str:
        """What the examiner must know of a test that the file lacks; empty for any other."""
        if not {task, f"{task}_{form}"} & self.untranslated:
            return ""
        return tr(
            "The file for {name} has no instructions for this test, so they are in "
            "English. Put them to the patient in their own language.",
            name=self.name,
        )


def instructions(language: str) -> Instructions:
    """A site's file may be older than some test. That one's words are then the shipped ones."""
    if language not in site_files.names(_FOLDER):
        raise Refusal(
            tr("there are no instructions in the language '{language}'", language=language)
        )
    own = site_files.site_file(_FOLDER, language)
    if not own.exists():
        return _shipped(language)
    written = site_files.read(own, Instructions)
    is_shipped = site_files.shipped_file(_FOLDER, language).exists()
    spare = _shipped(language if is_shipped else _FALLBACK)
    lacking = spare.tasks.keys() - written.tasks.keys()
    lacking |= set() if written.word_lists else {LEARNING.id, RECALL.id}
    completed = {
        "tasks": spare.tasks | written.tasks,
        "word_lists": written.word_lists or spare.word_lists,
        "untranslated": frozenset(() if is_shipped else lacking),
    }
    return written.model_copy(update=completed)


def for_examiner(patients: Instructions, language: str) -> Instructions:
    """Whose procedures to show: those in the examiner's language, unless the site wrote its own."""
    return patients if site_files.site_file(_FOLDER, language).exists() else instructions(current())


def _shipped(language: str) -> Instructions:
    return site_files.read(site_files.shipped_file(_FOLDER, language), Instructions)


def languages() -> dict[str, str]:
    """Names by code. A faulty file is listed under its code, and refused when it is needed."""
    found = {}
    for code in site_files.names(_FOLDER):
        try:
            found[code] = instructions(code).name
        except Refusal:
            found[code] = code
    return found
