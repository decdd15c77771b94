"""What is known of one shared item, in a form that merges in any order and any number of times.

An item is a set of fields. Each write has a random id. A field keeps every value that no later
write has replaced, so two tablets that write without seeing each other leave it with two.
"""

import hashlib
import json
import secrets
import zlib
from collections.abc import Container, Mapping
from dataclasses import dataclass, field
from typing import Any

Fields = dict[str, Any]
"""JSON values by path."""
Files = dict[str, bytes]
"""What travels with an item and never changes, such as ink."""
Author = list[str]
"""The tablet's name, and the time."""
_WITH_PATIENT = "with the patient"


def digest(value: object) -> str:
    return hashlib.sha256(json.dumps(value, sort_keys=True).encode()).hexdigest()[:24]


@dataclass
class State:
    seen: dict[str, Author] = field(default_factory=dict)
    """Every write that this has taken account of, by id."""
    heads: dict[str, dict[str, Any]] = field(default_factory=dict)
    """By path, the values that stand, by their writes' ids; the first to reach the server first."""
    gone: list[str] | None = None
    """None unless it is deleted; then how, and the `_weighty` paths that it was known to have."""

    def values(self, path: str) -> list[Any]:
        """The different values of a field."""
        found: list[Any] = []
        for value in self.heads.get(path, {}).values():
            if value not in found:
                found.append(value)
        return found

    def firsts(self, start: str = "") -> Fields:
        """The first value of each field whose path starts so, by the rest of its path."""
        paths = (path for path in self.heads if path.startswith(start))
        return {path.removeprefix(start): self.values(path)[0] for path in paths}

    def author(self, path: str, value: object) -> Author:
        return next(self.seen[id_] for id_, each in self.heads[path].items() if each == value)

    def write(self, fields: Fields, author: Author) -> None:
        """Put these values first. Any that they replace must have been dropped."""
        id_ = secrets.token_hex(8)
        self.seen[id_] = author
        for path, value in fields.items():
            self.heads[path] = {id_: value} | self.heads.get(path, {})

    def drop(self, path: str, digest_: str | None = None) -> None:
        """The field's value with this digest, or else its first; or without one, all of them."""
        values = self.values(path)
        if digest_ and len(values) > 1:
            old = next((value for value in values if digest(value) == digest_), values[0])
            self.heads[path] = {id_: v for id_, v in self.heads[path].items() if v != old}
        else:
            self.heads.pop(path, None)

    def deleted(self, *, with_patient: bool) -> "State":
        return State(self.seen, gone=[*[_WITH_PATIENT] * with_patient, *sorted(_weighty(self, ()))])


def merged(theirs: State, mine: State) -> State:
    """`theirs` is from the server, and so sets the order."""
    seen = theirs.seen | mine.seen
    for dead, other in ((theirs, mine), (mine, theirs)):
        if dead.gone is None:
            continue
        unseen = _weighty(other, dead.seen) - set(dead.gone)
        if any(path.startswith("move/") or _WITH_PATIENT not in dead.gone for path in unseen):
            return other
        return State(seen, gone=sorted({*dead.gone, *(other.gone or ())}))
    heads = {}
    for path in theirs.heads | mine.heads:
        one, two = theirs.heads.get(path, {}), mine.heads.get(path, {})
        standing = {id_: v for id_, v in one.items() if id_ in two or id_ not in mine.seen}
        standing |= {id_: v for id_, v in two.items() if id_ not in theirs.seen}
        if standing:
            heads[path] = standing
    return State(seen, heads)


def _weighty(state: State, but: Container[str]) -> set[str]:
    """A visit's ink, signatures and moves, but for those of some writes.

    Any of them outlasts the deletion of the visit by someone who had not seen it. Only a move
    outlasts the deletion of its patient.
    """
    return {
        path
        for path, values in state.heads.items()
        if path.startswith(("ink/", "signed/", "move/")) and any(id_ not in but for id_ in values)
    }


def pack(key: str, state: State, files: Mapping[str, bytes] = {}) -> bytes:
    sizes = {name: len(data) for name, data in files.items()}
    text = json.dumps([key, state.seen, state.heads, state.gone, sizes], separators=(",", ":"))
    return b"".join([zlib.compress(text.encode(), 1), *files.values()])


def unpack(data: bytes) -> tuple[str, State, Files]:
    reader = zlib.decompressobj()
    key, seen, heads, gone, sizes = json.loads(reader.decompress(data))
    rest, at, files = reader.unused_data, 0, {}
    for name, size in sizes.items():
        files[name], at = rest[at : at + size], at + size
    return key, State(seen, heads, gone), files
