"""What the patient reads and the examiner says, by language."""

from typing import Literal

from mcidesk.errors import Refusal
from mcidesk.frozen import Frozen
from mcidesk.language import tr
from mcidesk.tasks import site_files

_FOLDER = "instructions"
_FALLBACK = "en"


class Instruction(Frozen):
    patient: str
    """Shown above the page."""
    say: str
    """Read aloud by the examiner."""
    procedure: str
    """For the examiner alone."""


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
    untranslated: frozenset[str] = frozenset()
    """The tests that the file lacks, and that are therefore in English."""

    def gap(self, task: str) -> str:
        """What the examiner must know of a test that the file lacks; empty for any other."""
        if task not in self.untranslated:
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
    spare = _shipped(language if is_shipped else _FALLBACK).tasks
    untranslated = frozenset(() if is_shipped else spare.keys() - written.tasks.keys())
    return written.model_copy(update={"tasks": spare | written.tasks, "untranslated": untranslated})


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
