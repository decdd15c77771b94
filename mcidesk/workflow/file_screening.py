"""Screening people from files, outside the store."""

import re
from collections.abc import Iterable, Mapping, Sequence
from concurrent.futures import ThreadPoolExecutor
from datetime import datetime
from pathlib import Path

from mcidesk.errors import Refusal
from mcidesk.ink.canonical import is_blank
from mcidesk.language import later, tr
from mcidesk.paper.reading import DRAWING_SUFFIXES, not_scored
from mcidesk.records.models import Attempt, Patient, Visit
from mcidesk.scoring.results import Assessment
from mcidesk.scoring.scorer import Scorer
from mcidesk.tasks.catalog import TASKS
from mcidesk.tasks.paper import read_task
from mcidesk.tasks.spec import Drawing

_TASK_OF_STEM = {name: task.id for task in TASKS.values() for name in task.file_names}
_READERS = ThreadPoolExecutor(3, "reading")
_EXPECTED = later("clock.*, cube.* or copy.*, trail.* or rocf.*")
_LOOSE_EXAMPLE = "P001_clock.png"


def people_in(folder: Path) -> list[Path]:
    """The sub-folders alone."""
    return [path for path in _entries(folder) if path.is_dir()]


def subjects_in(folder: Path) -> dict[str, list[Path]]:
    """By name, each person's sub-folder or loose files, such as P001_clock.png.

    Among loose files, a drawing whose name is unclear stands as a subject, to be refused by name.
    """
    subjects = {path.name: [path] for path in people_in(folder)}
    spellings = {name.casefold(): name for name in subjects}
    drawings = filter(_is_drawing, _entries(folder))
    loose = {path: _loose_name(path) for path in drawings if path.name not in subjects}
    for path, named in loose.items() if any(loose.values()) else ():
        name = named[0] if named else path.name
        subjects.setdefault(spellings.setdefault(name.casefold(), name), []).append(path)
    if not subjects:
        raise Refusal(
            tr(
                "{folder}: each person needs a sub-folder with {expected}, or files named like "
                "{example}",
                folder=folder,
                expected=tr(_EXPECTED),
                example=_LOOSE_EXAMPLE,
            )
        )
    return dict(sorted(subjects.items()))


def files_of(*places: Path) -> dict[str, Path]:
    """By task, the drawings in a person's sub-folder or loose files, in any letter case."""
    files: dict[str, Path] = {}
    # Pictures first, so that clock.txt beside clock.png is passed over and clock.raw alone is not.
    for task, path in sorted(_tasks_in(places), key=lambda found: not _is_drawing(found[1])):
        if task in files and _is_drawing(path):
            raise Refusal(
                tr(
                    "{folder}: {name} and {other} are the same test; keep one",
                    folder=path.parent,
                    name=files[task].name,
                    other=path.name,
                )
            )
        files.setdefault(task, path)
    if not files:
        raise Refusal(tr("{folder}: holds no {expected}", folder=places[0], expected=tr(_EXPECTED)))
    return files


def _tasks_in(places: Iterable[Path]) -> Iterable[tuple[str, Path]]:
    for place in places:
        if place.is_dir():
            stems = {path: path.name.partition(".")[0].strip().lower() for path in _entries(place)}
            yield from ((_TASK_OF_STEM[s], path) for path, s in stems.items() if s in _TASK_OF_STEM)
        elif named := _loose_name(place):
            yield named[1], place
        else:
            raise Refusal(
                tr(
                    "{place}: the name must give the person and then one test ({tests}), "
                    "like {example}",
                    place=place,
                    tests=", ".join(_TASK_OF_STEM),
                    example=_LOOSE_EXAMPLE,
                )
            )


def _loose_name(path: Path) -> tuple[str, str] | None:
    """The person and the task. "P001_clock copy" is not P001_clock's cube, and so is neither."""
    named = re.fullmatch(r"(.*[^\s_.-])[\s_.-]+([a-z]+)\s*", path.stem, re.IGNORECASE)
    if named is None or _TASK_OF_STEM.keys() & re.findall("[a-z]+", named[1].lower()):
        return None
    task = _TASK_OF_STEM.get(named[2].lower())
    return (named[1], task) if task else None


def _is_drawing(path: Path) -> bool:
    return path.suffix.lower() in DRAWING_SUFFIXES


def assess_files(
    scorer: Scorer, files: Mapping[str, Path], pages: Sequence[Path] = ()
) -> tuple[dict[str, Drawing], Assessment]:
    """Nobody is there to look, so one file that cannot be used means no number at all."""

    def prepared(task: str) -> Drawing:
        drawing = read_task(files[task], task)
        if is_blank(drawing.ink):  # as likely the wrong file as a test that was failed
            raise not_scored(files[task], tr("the page is blank"))
        scorer.prepare(task, drawing)
        return drawing

    drawings = dict(zip(files, _READERS.map(prepared, files), strict=True))
    places: dict[str, Path | str] = dict(files)
    if pages:
        from mcidesk.workflow.page_screening import drawings_on  # kept off the start-up path

        for task, found in drawings_on(scorer.readers, pages).items():
            if task in files:
                raise not_scored(found.where, tr("there is more than one page for this test"))
            drawings[task], places[task] = found.drawing, found.where
    assessment = scorer.assess(drawings)
    for task, reason in assessment.declined.items():
        raise not_scored(places[task], tr(reason))
    return drawings, assessment


def as_visit(drawings: Mapping[str, Drawing], assessment: Assessment) -> Visit:
    """An anonymous, unsigned visit, for the report."""
    now = datetime.now().astimezone()
    attempts = tuple(
        Attempt(
            id=number, task=task, status="finished", ink=drawing.ink, started_at=now, imported=True
        )
        for number, (task, drawing) in enumerate(drawings.items(), 1)
    )
    return Visit(
        id=0,
        patient=Patient(),
        started_at=now,
        battery=tuple(drawings),
        attempts=attempts,
        assessment=assessment,
    )


def _entries(folder: Path) -> list[Path]:
    try:
        return sorted(
            path for path in folder.iterdir() if not path.name.startswith((".", "__MACOSX"))
        )
    except OSError as error:
        raise Refusal(
            tr(
                "{folder}: cannot be read as a folder ({cause})",
                folder=folder,
                cause=error.strerror,
            )
        ) from error
