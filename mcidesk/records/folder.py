"""The store's files, and putting a whole set of them in place at once."""

import secrets
import shutil
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from datetime import datetime
from pathlib import Path

from filelock import BaseFileLock, FileLock, Timeout

from mcidesk.errors import Refusal
from mcidesk.language import tr
from mcidesk.records.refusals import InUse

RECORDS = "records"
DATABASE = "records.db"
KEY_FILE = "key.json"
INCOMING, OUTGOING = f"{RECORDS}-incoming", f"{RECORDS}-outgoing"
_LEAVING = f"{RECORDS}-leaving"
_REPLACED = f"{RECORDS}-replaced-"


def claim(home: Path) -> BaseFileLock:
    """Keep other copies of the app out. The system lets go when this process ends, however."""
    lock = FileLock(home / "records.lock", timeout=0, thread_local=False)
    try:
        home.mkdir(parents=True, exist_ok=True)
        lock.acquire()
        _settle(home)
        for unfinished in (*home.glob(f"{INCOMING}*"), *home.glob(f"{OUTGOING}*")):
            shutil.rmtree(unfinished, ignore_errors=True)
    except Timeout:
        raise InUse(tr("MCI Desk is already open on this computer. Use that window.")) from None
    except OSError as error:
        lock.release()
        raise Refusal(
            tr("{home}: cannot be written ({cause})", home=home, cause=error.strerror)
        ) from error
    return lock


@contextmanager
def staging(home: Path, name: str) -> Iterator[Path]:
    """A private folder in which to build records before they count. Hold the claim."""
    folder = home / f"{name}-{secrets.token_hex(4)}"
    try:
        folder.mkdir(mode=0o700)
        yield folder
    except OSError as error:
        raise Refusal(
            tr("{home}: cannot be written ({cause})", home=home, cause=error.strerror)
        ) from error
    finally:
        shutil.rmtree(folder, ignore_errors=True)


def has_records(records: Path) -> bool:
    return any(records.glob("*")) or records.with_name(_LEAVING).exists()


def put_in_place(staged: Path) -> Path | None:
    """Make staged records the current ones. Any they replace are moved to the folder returned."""
    current = staged.with_name(RECORDS)
    if current.exists():
        current.rename(current.with_name(_LEAVING))
    try:
        staged.rename(current)
    except OSError:
        _settle(current.parent)
        raise
    with suppress(OSError):  # the new ones count already, and the next start tries again
        return _settle(current.parent)
    return current.with_name(_LEAVING)


def _settle(home: Path) -> Path | None:
    """End a swap, wherever it stopped: the old records come back unless new ones are in place."""
    leaving, current = home / _LEAVING, home / RECORDS
    if leaving.exists() and current.exists():
        return leaving.rename(home / f"{_REPLACED}{datetime.now():%Y%m%d-%H%M%S-%f}")
    if leaving.exists():
        leaving.rename(current)
    return None


def set_aside(home: Path) -> list[Path]:
    """The folders of records that `put_in_place` has replaced."""
    return sorted(home.glob(f"{_REPLACED}*"))


def erase_set_aside(home: Path) -> None:
    for folder in set_aside(home):
        try:
            shutil.rmtree(folder)
        except OSError as error:
            raise Refusal(
                tr("{folder}: cannot be erased ({cause})", folder=folder, cause=error.strerror)
            ) from error
