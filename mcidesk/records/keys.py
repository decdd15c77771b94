"""The secret behind the database's key, and the two ways to it: passphrase and recovery key.

The recovery key spells out the secret itself, so it opens the database even when the key file,
which holds the secret wrapped under each person's passphrase, is lost.
"""

import base64
import hashlib
import json
import re
import secrets
import unicodedata
from contextlib import suppress
from pathlib import Path
from typing import Any

from cryptography.exceptions import InvalidTag
from cryptography.hazmat.primitives.ciphers.aead import AESGCM
from cryptography.hazmat.primitives.kdf.argon2 import Argon2id

from mcidesk.errors import Refusal
from mcidesk.files import write_atomically
from mcidesk.frozen import Frozen
from mcidesk.language import tr
from mcidesk.records.models import SHORTEST_PASSPHRASE
from mcidesk.records.refusals import Damaged, TooNew, WrongSecret

FORMAT = 2
ARGON2_COST = {"iterations": 3, "lanes": 4, "memory_cost": 64 * 1024}
"""RFC 9106's choice for machines with little memory."""

_SECRET_BYTES = 18
_CHECK_BYTES = 2
_MISREAD_DIGITS = str.maketrans("018", "OIB")
"""Base 32 has no 0, 1 or 8, so whoever types one has misread a letter."""


class Wrapped(Frozen):
    """The secret, encrypted under one passphrase."""

    argon2id: dict[str, int]
    salt: str
    nonce: str
    wrapped: str


class Slot(Frozen):
    name: str
    """Empty for the one shared passphrase of records that have no accounts yet."""
    key: Wrapped


def new_secret() -> bytes:
    return secrets.token_bytes(_SECRET_BYTES)


def database_key(secret: bytes) -> bytes:
    return hashlib.sha256(b"mcidesk database key" + secret).digest()


def recovery_key(secret: bytes) -> str:
    """Eight groups of four characters, the last few of which catch typing mistakes."""
    letters = base64.b32encode(secret + hashlib.sha256(secret).digest()[:_CHECK_BYTES]).decode()
    return "-".join(re.findall("....", letters))


def base32_letters(typed: str) -> str:
    letters = re.sub(r"[\W_]", "", unicodedata.normalize("NFKC", typed).upper())
    return letters.translate(_MISREAD_DIGITS)


def secret_from_recovery_key(typed: str) -> bytes:
    letters = base32_letters(typed)
    if re.fullmatch("[A-Z2-7]{32}", letters):
        secret = base64.b32decode(letters)[:_SECRET_BYTES]
        if recovery_key(secret).replace("-", "") == letters:
            return secret
    raise WrongSecret(tr("That recovery key is mistyped: it has eight groups of four characters."))


def check_passphrase(passphrase: str) -> None:
    if len(passphrase.strip()) < SHORTEST_PASSPHRASE:
        raise Refusal(
            tr(
                "A passphrase needs at least {shortest_passphrase} characters.",
                shortest_passphrase=SHORTEST_PASSPHRASE,
            )
        )


def wrap(secret: bytes, passphrase: str) -> Wrapped:
    check_passphrase(passphrase)
    salt, nonce = secrets.token_bytes(16), secrets.token_bytes(12)
    wrapped = _cipher(passphrase, salt, ARGON2_COST).encrypt(nonce, secret, None)
    return Wrapped(argon2id=ARGON2_COST, salt=salt.hex(), nonce=nonce.hex(), wrapped=wrapped.hex())


def unwrap(key: Wrapped, passphrase: str) -> bytes:
    salt, nonce, wrapped = map(bytes.fromhex, (key.salt, key.nonce, key.wrapped))
    try:
        return _cipher(passphrase, salt, key.argon2id).decrypt(nonce, wrapped, None)
    except InvalidTag:
        raise WrongSecret(tr("That is not the passphrase.")) from None


def same_name(one: str, other: str) -> bool:
    folded = {tuple(unicodedata.normalize("NFKC", n).casefold().split()) for n in (one, other)}
    return len(folded) == 1


def open_slot(slots: list[Slot], name: str, passphrase: str) -> tuple[bytes, Wrapped]:
    """The secret, and the wrapping that the passphrase undid."""
    own = [slot.key for slot in slots if not slot.name or same_name(slot.name, name)]
    if not own:
        names = ", ".join(dict.fromkeys(slot.name for slot in slots))
        raise WrongSecret(
            tr("No account of that name is enabled. These are: {names}.", names=names)
        )
    for key in own[:-1]:  # there are two while a change of passphrase is unfinished
        with suppress(WrongSecret):
            return unwrap(key, passphrase), key
    return unwrap(own[-1], passphrase), own[-1]


def write_key_file(path: Path, slots: list[Slot]) -> None:
    fields = {"format": FORMAT, "slots": [slot.model_dump() for slot in slots]}
    write_atomically(path, json.dumps(fields | {"sum": _sum(fields)}).encode(), overwrite=True)


def read_key_file(path: Path) -> list[Slot]:
    damaged = Damaged(
        tr("{path}: the key file is missing or damaged. Use the recovery key.", path=path)
    )
    try:
        fields = json.loads(path.read_bytes())
        # Without the sum, a flipped bit would be reported as a wrong passphrase.
        if fields.pop("sum") != _sum(fields):
            raise damaged
        if (format_ := fields.pop("format")) > FORMAT:
            raise TooNew(
                tr("{path}: written by a newer version of MCI Desk. Update the app.", path=path)
            )
        slots = [{"name": "", "key": fields}] if format_ == 1 else fields["slots"]
        return [Slot.model_validate(slot) for slot in slots]
    except (OSError, ValueError, KeyError, TypeError, AttributeError) as error:
        raise damaged from error


def _cipher(passphrase: str, salt: bytes, cost: dict[str, Any]) -> AESGCM:
    # Keyboards differ in whether an accented letter is one code point or two.
    typed = unicodedata.normalize("NFKC", passphrase).encode()
    return AESGCM(Argon2id(salt=salt, length=32, **cost).derive(typed))


def _sum(fields: dict[str, Any]) -> str:
    return hashlib.sha256(json.dumps(fields, sort_keys=True).encode()).hexdigest()
