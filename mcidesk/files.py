"""Writing a file so that it appears whole or not at all."""

import os
import re
import secrets
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import BinaryIO

from mcidesk.errors import Refusal
from mcidesk.language import tr


def partial_path(path: Path) -> Path:
    """A name for `path` while it is being written.

    It lies beside its destination, never in the system's temporary folder, because it may hold
    patient data.
    """
    return path.absolute().parent / f".{secrets.token_hex(6)}.part"


def is_partial(path: Path) -> bool:
    return bool(re.fullmatch(r"\.[0-9a-f]{12}\.part", path.name))


@contextmanager
def atomic_file(
    path: Path, *, overwrite: bool = False, partial: Path | None = None
) -> Iterator[BinaryIO]:
    """Open a file that takes the name `path` only once it is complete."""
    if path.exists() and not overwrite:
        raise Refusal(tr("{path}: already exists", path=path))
    partial = partial or partial_path(path)
    try:
        file = partial.open("xb")
        try:
            with file:
                yield file
                file.flush()
                os.fsync(file.fileno())
            partial.replace(path)
        finally:
            partial.unlink(missing_ok=True)
    except OSError as error:
        raise Refusal(
            tr("{path}: cannot be written ({cause})", path=path, cause=error.strerror)
        ) from error


def write_atomically(path: Path, data: bytes, *, overwrite: bool = False) -> None:
    with atomic_file(path, overwrite=overwrite) as file:
        file.write(data)


def make_folder(folder: Path) -> None:
    try:
        folder.mkdir(parents=True, exist_ok=True)
    except OSError as error:
        raise Refusal(
            tr("{folder}: cannot be made ({cause})", folder=folder, cause=error.strerror)
        ) from error
