"""The tablets, and the keys under which they write for each other.

A new key is made whenever a tablet is shut out, and is granted to each of the others.
"""

import hmac
import secrets
from collections.abc import Iterable, Mapping
from contextlib import suppress
from datetime import datetime
from typing import Self

from cryptography.exceptions import InvalidTag
from cryptography.hazmat.primitives.asymmetric.x25519 import X25519PrivateKey, X25519PublicKey
from cryptography.hazmat.primitives.ciphers.aead import AESGCM
from pydantic import ConfigDict, Field, TypeAdapter

from mcidesk.frozen import Frozen
from mcidesk.records.models import Setting, new_uid

_NONCE_BYTES = 12
_POINT_BYTES = 32


class Address(Frozen):
    host: str = ""
    port: int = 5432
    database: str = "mcidesk"
    user: str = "mcidesk"
    password: str = Field(default="", repr=False)
    authority_pem: str = ""
    """The certificate that vouches for the server's; empty for the public authorities."""


class Key(Frozen):
    model_config = ConfigDict(ser_json_bytes="hex", val_json_bytes="hex")

    secret: bytes = Field(default_factory=lambda: secrets.token_bytes(32), repr=False)
    without: frozenset[str] = frozenset()
    """The tablets that were shut out before it was made."""


def new_key(without: Iterable[str]) -> dict[str, Key]:
    return {secrets.token_hex(8): Key(without=frozenset(without))}


class Tablet(Setting):
    """One for each, under its uid."""

    key = "tablet"
    name: str = ""
    public_key: str = ""
    joined_at: datetime | None = None


class ShutOut(Setting):
    """One for each such tablet. It is never changed or removed, so nothing can undo it."""

    key = "tablet_shut_out"
    shut_out: bool = True


class Membership(Setting):
    """This tablet's own, which is not shared."""

    key = "sharing"
    uid: str = ""
    name: str = ""
    private_key: str = Field(default="", repr=False)
    address: Address = Address()
    keys: dict[str, Key] = Field(default_factory=dict)

    @classmethod
    def new(cls, name: str, address: Address, keys: Mapping[str, Key]) -> Self:
        private_key = X25519PrivateKey.generate().private_bytes_raw().hex()
        return cls(uid=new_uid(), name=name, private_key=private_key, address=address, keys=keys)

    def tablet(self, now: datetime) -> Tablet:
        public_key = self._private.public_key().public_bytes_raw().hex()
        return Tablet(name=self.name, public_key=public_key, joined_at=now)

    def with_keys(self, keys: Mapping[str, Key]) -> Self:
        return self.model_copy(update={"keys": {**keys, **self.keys}})

    def grants(self, tablet: Tablet) -> list[bytes]:
        """All the keys, for one tablet alone: once under each, as it may hold any of them."""
        public = X25519PublicKey.from_public_bytes(bytes.fromhex(tablet.public_key))
        once, ring = X25519PrivateKey.generate(), _RING.dump_json(self.keys)
        return [
            once.public_key().public_bytes_raw() + seal(_bound(key, once.exchange(public)), ring)
            for key in self.keys.values()
        ]

    def granted(self, grants: Iterable[bytes], shut_out: frozenset[str]) -> Self:
        """With the keys from grants that no shut-out tablet could have made."""
        keys: dict[str, Key] = {}
        for grant in grants:
            shared = self._private.exchange(X25519PublicKey.from_public_bytes(grant[:_POINT_BYTES]))
            for key in (key for key in self.keys.values() if key.without >= shut_out):
                with suppress(InvalidTag):
                    keys |= _RING.validate_json(unseal(_bound(key, shared), grant[_POINT_BYTES:]))
        return self.with_keys(keys)

    @property
    def _private(self) -> X25519PrivateKey:
        return X25519PrivateKey.from_private_bytes(bytes.fromhex(self.private_key))


_RING = TypeAdapter(dict[str, Key])


def seal(key: bytes, data: bytes, about: bytes = b"") -> bytes:
    nonce = secrets.token_bytes(_NONCE_BYTES)
    return nonce + AESGCM(key).encrypt(nonce, data, about)


def unseal(key: bytes, sealed: bytes, about: bytes = b"") -> bytes:
    """Raises `InvalidTag`."""
    if len(sealed) < _NONCE_BYTES:
        raise InvalidTag
    return AESGCM(key).decrypt(sealed[:_NONCE_BYTES], sealed[_NONCE_BYTES:], about)


def hidden(secret: bytes, name: str) -> bytes:
    """What the server knows a thing by."""
    return hmac.digest(secret, f"mcidesk shared {name}".encode(), "sha256")[:20]


def _bound(key: Key, shared: bytes) -> bytes:
    return hmac.digest(key.secret, b"mcidesk grant" + shared, "sha256")
