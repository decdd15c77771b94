"""A backup is a zip of the encrypted database and its key file."""

import hashlib
import platform
import shutil
import zipfile
import zlib
from contextlib import suppress
from pathlib import Path
from typing import IO

from mcidesk.errors import Refusal
from mcidesk.files import atomic_file
from mcidesk.language import tr
from mcidesk.records import folder, keys
from mcidesk.records.database import Database
from mcidesk.records.folder import DATABASE, KEY_FILE
from mcidesk.records.keys import Slot
from mcidesk.records.progress import Progress, share
from mcidesk.records.refusals import Damaged

_BYTES_AT_A_TIME = 4_000_000


def write_backup(
    database: Database, slots: list[Slot], path: Path, overwrite: bool, progress: Progress
) -> None:
    """Check the records first, so that damaged ones never replace a good backup.

    SQLite makes the copy. To open the live file by any other way would drop the process's lock on
    it, and another program could then discard changes that had been saved.
    """
    assert database.path
    records = database.path.parent
    if path.resolve().is_relative_to(records.resolve()):
        raise Refusal(
            tr("{path}: a backup cannot be kept inside the records' own folder", path=path)
        )
    with (
        database.snapshot() as snapshot,
        atomic_file(path, overwrite=overwrite, partial=_fresh_partial(path, records)) as file,
        folder.staging(records.parent, folder.OUTGOING) as staged,
    ):
        snapshot.verify(share(progress, 0, 0.4))
        snapshot.copy_to(staged / DATABASE, share(progress, 0.4, 0.8))
        keys.write_key_file(staged / KEY_FILE, slots)
        size = (staged / DATABASE).stat().st_size
        with zipfile.ZipFile(file, "w", strict_timestamps=False) as archive:
            archive.write(staged / KEY_FILE, KEY_FILE)
            entry = zipfile.ZipInfo.from_file(staged / DATABASE, DATABASE, strict_timestamps=False)
            with (staged / DATABASE).open("rb") as source, archive.open(entry, "w") as target:
                _copy(source, target, size, share(progress, 0.8, 1))


def _fresh_partial(path: Path, records: Path) -> Path:
    """Always the same name, so that a backup clears away one that a crash cut short."""
    mark = hashlib.sha256(f"{platform.node()} {records!a}".encode()).hexdigest()[:12]
    partial = path.absolute().parent / f".{mark}.part"
    with suppress(OSError):  # writing it will say what is wrong
        partial.unlink()
    return partial


def unpack_backup(path: Path, into: Path, progress: Progress) -> None:
    try:
        archive = zipfile.ZipFile(path)
    except (zipfile.BadZipFile, NotImplementedError) as error:
        raise Damaged(
            tr("{path}: not an MCI Desk backup, or only part of one", path=path)
        ) from error
    except OSError as error:
        raise Refusal(
            tr("{path}: cannot be read ({cause})", path=path, cause=error.strerror)
        ) from error
    with archive:
        if not {KEY_FILE, DATABASE} <= set(archive.namelist()):
            raise Refusal(tr("{path}: not an MCI Desk backup", path=path))
        size = sum(archive.getinfo(name).file_size for name in (KEY_FILE, DATABASE))
        if size > shutil.disk_usage(into).free:
            raise Refusal(
                tr("{path}: there is not enough room on the disk to restore it", path=path)
            )
        try:
            archive.extract(KEY_FILE, into)
            with archive.open(DATABASE) as source, (into / DATABASE).open("wb") as target:
                _copy(source, target, size, progress)
        except (zipfile.BadZipFile, zlib.error, EOFError, RuntimeError) as error:
            raise damaged_backup(path) from error
        except OSError as error:
            raise Refusal(
                tr("{path}: cannot be unpacked ({cause})", path=path, cause=error.strerror)
            ) from error


def damaged_backup(path: Path) -> Damaged:
    return Damaged(tr("{path}: this backup is damaged. Nothing was changed.", path=path))


def _copy(source: IO[bytes], target: IO[bytes], size: int, progress: Progress) -> None:
    while data := source.read(_BYTES_AT_A_TIME):
        target.write(data)
        progress(source.tell() / size)
