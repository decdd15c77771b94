"""Stores on disk for tests, and a way to see what their files really hold."""

from cryptography.hazmat.primitives.ciphers import Cipher, algorithms, modes

from mcidesk.records import keys
from mcidesk.records.restore import Restore

PASSPHRASE = "a long enough phrase"
CHEAP_ARGON2 = {"iterations": 1, "lanes": 1, "memory_cost": 8}
PAGE = 4096
_IV_AND_HMAC = 80


def files_in(folder):
    return {path: path.read_bytes() for path in sorted(folder.rglob("*")) if path.is_file()}


def restore(store, path, passphrase=PASSPHRASE, name=None, recovery_key=None):
    name = name or store.account.name or "Administrator"
    return Restore(store, path, name, passphrase, recovery_key).finish()


def decrypted(store, recovery_key):
    """Every page of the database and its log in the clear, free pages and slack included."""
    key = keys.database_key(keys.secret_from_recovery_key(recovery_key))
    main = (store.folder / "records.db").read_bytes()
    log = b"".join(path.read_bytes() for path in store.folder.glob("*-wal"))
    pages = [main[at : at + PAGE] for at in range(0, len(main), PAGE)]
    pages += [log[at : at + PAGE] for at in range(32 + 24, len(log), PAGE + 24)]
    clear = []
    for page in pages:
        body, iv = page[:-_IV_AND_HMAC], page[-_IV_AND_HMAC:][:16]
        clear.append(Cipher(algorithms.AES(key), modes.CBC(iv)).decryptor().update(body))
    return b"".join(clear)


def switch(door, role):
    """To one of the colleagues in the `clinic` fixture."""
    door.lock()
    door.people.unlock(role.title(), f"the {role}'s own")
