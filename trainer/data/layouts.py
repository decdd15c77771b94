"""Recognising a folder or zip of labelled drawings, and reading it."""

import re
from collections import defaultdict
from dataclasses import replace
from functools import cache
from pathlib import Path

from joblib import Parallel, delayed

from mcidesk.errors import Refusal
from mcidesk.paper.reading import DRAWING_SUFFIXES, naming
from mcidesk.scoring.readers import Readers
from mcidesk.scoring.scorer import Scorer
from mcidesk.tasks import catalog
from mcidesk.tasks.paper import read_task
from trainer.data.archives import unpack
from trainer.data.dataset import TASKS, Case, Dataset, Layout
from trainer.data.duplicates import join_duplicates
from trainer.data.fetch import public_credit
from trainer.data.labels import LABEL_SUFFIXES, Labels, read_labels, refuse_altered_ids, some_of
from trainer.progress import tracked

_GRADE_FOLDER = re.compile(r"([0-5])(_.*)?")
_TASK_OF_NAME = {name: task for task in catalog.TASKS.values() for name in task.file_names}
_CLUTTER = (".", "__MACOSX", "~$")

Files = dict[str, list[Path]]


def load_dataset(path: Path, work: Path, *, labels: Path | None = None, jobs: int = 1) -> Dataset:
    """Read a folder, or a zip, which is unpacked into `work`. docs/trainer.md has the layouts."""
    root = _unpacked(path, work)
    files = [
        file
        for file in sorted(root.rglob("*"))
        if not any(part.startswith(_CLUTTER) for part in file.relative_to(root).parts)
    ]
    drawings = [file for file in files if file.suffix.lower() in DRAWING_SUFFIXES]
    if not drawings:
        raise Refusal(f"{path}: holds no drawings")
    cases = _graded_clocks(root, drawings)
    # Graded clocks may come with tables of their own, which are not label files.
    labels = labels or _label_file(path, [] if cases else files)
    layout: Layout = "clocks"
    notes: list[str] = []
    if labels:
        table = read_labels(labels)
        layout, (cases, notes) = table.layout, _labelled(table, drawings)
    elif not cases:
        raise Refusal(f"{path}: has no label file (label.csv), nor a folder for each grade")
    reading = Parallel(jobs, return_as="generator")(delayed(_read)(case, layout) for case in cases)
    read = list(tracked(reading, "Reading drawings", len(cases)))
    if faults := [str(case) for case in read if isinstance(case, Refusal)]:
        notes.append(f"Cases that cannot be read, left out: {len(faults)} ({some_of(faults)}).")
    if len(faults) == len(read):
        raise Refusal(f"{path}: no labelled drawing can be used. {' '.join(notes)}")
    source = public_credit(root, labels) or f"the data set “{path.resolve().name}”"
    usable = tuple(case for case in read if isinstance(case, Case))
    return join_duplicates(Dataset(layout, usable, source, tuple(notes)))


def _unpacked(path: Path, work: Path) -> Path:
    if not path.exists():
        raise Refusal(f"{path}: no such folder or zip")
    if path.is_file():
        return unpack(path, work)
    if (path / "images.zip").is_file() and not (path / "images").exists():  # as published
        return unpack(path / "images.zip", work)
    return path


def _label_file(path: Path, files: list[Path]) -> Path | None:
    """The table nearest the top of the data, or else one named label(s) beside it."""
    beside = path.resolve().parent if path.is_file() or path.name == "images" else path
    tables = [file for file in files if file.suffix.lower() in LABEL_SUFFIXES] or [
        file for file in sorted(beside.iterdir()) if _is_called_labels(file)
    ]
    tables = [file for file in tables if _is_called_labels(file)] or tables
    top = min((len(file.parts) for file in tables), default=0)
    nearest = [file for file in tables if len(file.parts) == top]
    if len(nearest) > 1:
        names = some_of([file.name for file in nearest])
        raise Refusal(f"{path}: has several label files ({names}); choose one with --labels")
    return nearest[0] if nearest else None


def _is_called_labels(file: Path) -> bool:
    return file.stem.lower() in ("label", "labels") and file.suffix.lower() in LABEL_SUFFIXES


def _labelled(table: Labels, drawings: list[Path]) -> tuple[list[Case], list[str]]:
    """Cases with their files but no ink yet, and notes on what did not match."""
    by_name: Files = defaultdict(list)
    for file in drawings:
        if table.layout == "rocf":
            by_name[file.name.casefold()].append(file)
        elif _task(file) in TASKS["triplets"]:
            by_name[file.parent.name.casefold()].append(file)
    unlabelled = sorted(by_name.keys() - {_key(label.name) for label in table.labels})
    absent = [label for label in table.labels if _key(label.name) not in by_name]
    refuse_altered_ids(replace(table, labels=absent), unlabelled)
    cases, incomplete = [], []
    for label in sorted(table.labels, key=lambda label: _key(label.name)):
        if not (found := by_name.get(_key(label.name))):
            continue
        files = _one_of_each(label.name, found, table.layout)
        if len(files) < len(TASKS[table.layout]):
            incomplete.append(label.name)
            continue
        name = files[0].name if table.layout == "rocf" else files[0].parent.name
        cases.append(
            Case(name, label.person, (), label.score, label.elements, label.columns, files)
        )
    counted = {
        "Label rows without drawings": [f"row {label.row}" for label in absent],
        "Drawings without a score": unlabelled,
        "Folders that lack one of the three drawings": incomplete,
    }
    notes = [f"{what}, left out: {len(x)} ({some_of(x)})." for what, x in counted.items() if x]
    return cases, table.notes + notes


def _key(name: str) -> str:
    return re.split(r"[/\\]", name)[-1].casefold()


def _task(file: Path) -> str:
    task = _TASK_OF_NAME.get(file.stem.lower())
    return task.id if task else ""


def _one_of_each(name: str, found: list[Path], layout: Layout) -> tuple[Path, ...]:
    by_task: dict[str, Path] = {}
    for file in found:
        other = by_task.setdefault("rocf" if layout == "rocf" else _task(file), file)
        if other != file:
            raise Refusal(f"{name}: could be {other} or {file}; remove one")
    return tuple(by_task[task] for task in TASKS[layout] if task in by_task)


def _graded_clocks(root: Path, drawings: list[Path]) -> list[Case]:
    """From `<grade>_<name>/<person>_<k>.png`, however deeply nested."""
    if any(_task(file) == "trail" for file in drawings):  # people's folders may be numbered too
        return []
    cases = []
    for file in drawings:
        relative = file.relative_to(root)
        grades = [
            match for part in relative.parent.parts if (match := _GRADE_FOLDER.fullmatch(part))
        ]
        if grades:
            person = re.sub(r"_\d+$", "", file.stem)
            cases.append(Case(relative.as_posix(), person, (), int(grades[-1][1]), files=(file,)))
    return cases


@cache
def shipped_readers() -> Readers:
    return Scorer("cpu", ()).readers


def _read(case: Case, layout: Layout) -> Case | Refusal:
    """As the app does: the drawing alone, and none that is blank or plainly another test."""
    inks = []
    try:
        for kind, file in zip(TASKS[layout], case.files, strict=True):
            ink = read_task(file, "rocf_copy" if kind == "rocf" else kind).ink
            with naming(file):
                inks.append(shipped_readers().isolated(kind, ink))
    except Refusal as refusal:
        return refusal
    return replace(case, inks=tuple(inks))
