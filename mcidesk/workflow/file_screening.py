"""Screening people from files, outside the store."""

from collections.abc import Mapping
from concurrent.futures import ThreadPoolExecutor
from datetime import datetime
from pathlib import Path

from mcidesk.errors import Refusal
from mcidesk.paper.reading import DRAWING_SUFFIXES
from mcidesk.records.models import Attempt, Patient, Visit
from mcidesk.scoring.results import Assessment
from mcidesk.scoring.scorer import Scorer
from mcidesk.tasks.paper import read_task
from mcidesk.tasks.spec import Drawing

_TASK_OF_STEM = {
    "clock": "clock",
    "cube": "cube",
    "copy": "cube",
    "trail": "trail",
    "rocf": "rocf_copy",
}
_READERS = ThreadPoolExecutor(3, "reading")
_EXPECTED = "clock.*, cube.* or copy.*, trail.* or rocf.*"


def people_in(folder: Path) -> list[Path]:
    people = [path for path in _entries(folder) if path.is_dir()]
    if not people:
        raise Refusal(f"{folder}: holds no sub-folders; each person needs one, with {_EXPECTED}")
    return people


def files_of(person: Path) -> dict[str, Path]:
    """A person's drawings by task, whatever the letter case of their names."""
    files: dict[str, Path] = {}
    # Pictures first, so that clock.txt beside clock.png is passed over and clock.heic alone is not.
    entries = _entries(person)
    for path in sorted(entries, key=lambda path: path.suffix.lower() not in DRAWING_SUFFIXES):
        task = _TASK_OF_STEM.get(path.name.partition(".")[0].strip().lower())
        if task is None:
            continue
        if task in files and path.suffix.lower() in DRAWING_SUFFIXES:
            raise Refusal(
                f"{person}: {files[task].name} and {path.name} are the same test; keep one"
            )
        files.setdefault(task, path)
    if not files:
        raise Refusal(f"{person}: holds no {_EXPECTED}")
    return files


def assess_files(
    scorer: Scorer, files: Mapping[str, Path]
) -> tuple[dict[str, Drawing], Assessment]:
    """Nobody is there to look, so one file that cannot be used means no number at all."""

    def prepared(task: str) -> Drawing:
        drawing = read_task(files[task], task)
        scorer.prepare(task, drawing)
        return drawing

    drawings = dict(zip(files, _READERS.map(prepared, files), strict=True))
    assessment = scorer.assess(drawings)
    for task, reason in assessment.declined.items():
        raise Refusal(f"{files[task]}: not scored, because {reason}")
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
        raise Refusal(f"{folder}: cannot be read as a folder ({error.strerror})") from error
