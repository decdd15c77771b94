"""A backup is a zip of the encrypted database and its key file."""

import shutil
import zipfile
import zlib
from pathlib import Path

from mcidesk.errors import Refusal
from mcidesk.files import atomic_file
from mcidesk.records import keys
from mcidesk.records.audit import Audit
from mcidesk.records.database import Database
from mcidesk.records.folder import DATABASE, KEY_FILE
from mcidesk.records.models import Account
from mcidesk.records.refusals import Damaged, TooNew, WrongSecret

SUFFIX = ".mcibackup"


def write_backup(database: Database, folder: Path, path: Path, *, overwrite: bool) -> None:
    """Check the records first, so that damaged ones never replace a good backup."""
    if path.resolve().is_relative_to(folder.resolve()):
        raise Refusal(f"{path}: a backup cannot be kept inside the records' own folder")
    with atomic_file(path, overwrite=overwrite) as file, database.held():
        database.verify()
        with zipfile.ZipFile(file, "w", strict_timestamps=False) as archive:
            for name in (KEY_FILE, DATABASE):
                archive.write(folder / name, name)


def unpack_backup(
    path: Path, folder: Path, passphrase: str, recovery_key: str | None, account: Account
) -> bytes:
    """Unpack into an empty folder, check every page, and return the records' secret."""
    _extract(path, folder)
    database = Database(folder / DATABASE)
    try:
        if recovery_key is None:
            secret = keys.secret_from_key_file(folder / KEY_FILE, passphrase)
            database.connect(keys.database_key(secret))
        else:
            secret = connect_by_recovery_key(database, recovery_key)
            keys.write_key_file(folder / KEY_FILE, secret, passphrase)
        database.verify()
        database.account = account
        Audit(database).record("restored")
    except Damaged as error:
        raise Damaged(f"{path}: this backup is damaged. Nothing was changed.") from error
    except TooNew as error:
        raise TooNew(f"{path}: made by a newer version of MCI Desk. Update the app.") from error
    finally:
        database.disconnect()
    return secret


def connect_by_recovery_key(database: Database, recovery_key: str) -> bytes:
    secret = keys.secret_from_recovery_key(recovery_key)
    try:
        database.connect(keys.database_key(secret))
    except Damaged:
        raise WrongSecret(
            "That recovery key does not open these records: it is for others, or they are damaged."
        ) from None
    return secret


def _extract(path: Path, folder: Path) -> None:
    try:
        archive = zipfile.ZipFile(path)
    except (zipfile.BadZipFile, NotImplementedError) as error:
        raise Damaged(f"{path}: not an MCI Desk backup, or only part of one") from error
    except OSError as error:
        raise Refusal(f"{path}: cannot be read ({error.strerror})") from error
    with archive:
        if not {KEY_FILE, DATABASE} <= set(archive.namelist()):
            raise Refusal(f"{path}: not an MCI Desk backup")
        if archive.getinfo(DATABASE).file_size > shutil.disk_usage(folder).free:
            raise Refusal(f"{path}: there is not enough room on the disk to restore it")
        try:
            archive.extractall(folder, (KEY_FILE, DATABASE))
        except (zipfile.BadZipFile, zlib.error, EOFError, RuntimeError) as error:
            raise Damaged(f"{path}: this backup is damaged. Nothing was changed.") from error
