"""Invitations, and building a tablet's records from one.

The file holds the way to the server, under a short code. The clinic's keys wait on the server,
under a key from the file, and are deleted there once used: an old invitation opens nothing.
"""

import base64
import json
import re
import secrets
from contextlib import closing
from pathlib import Path

from pydantic import ConfigDict

from mcidesk.errors import Refusal
from mcidesk.files import write_atomically
from mcidesk.frozen import Frozen
from mcidesk.language import later, tr
from mcidesk.records import folder, keys
from mcidesk.records.keys import Wrapped
from mcidesk.records.progress import Progress, share
from mcidesk.records.refusals import WrongSecret
from mcidesk.records.store import Store
from mcidesk.sharing.exchange import Exchange, Item
from mcidesk.sharing.ledger import Ledger
from mcidesk.sharing.membership import Address, Key, Membership, hidden, seal, unseal
from mcidesk.sharing.server import Server
from mcidesk.sharing.states import State

_LARGEST_FILE_BYTES = 2_000_000
_ITEMS_AT_A_TIME = 50
_RELEASED_UID = re.compile(r"(?<=[0-9a-f]{8}-[0-9a-f]{4}-)5(?=[0-9a-f]{3}-)")


class _InFile(Frozen):
    model_config = ConfigDict(ser_json_bytes="hex", val_json_bytes="hex")

    address: Address
    clinic: bytes
    key: bytes


class _OnServer(Frozen):
    model_config = ConfigDict(ser_json_bytes="hex", val_json_bytes="hex")

    secret: bytes
    keys: dict[str, Key]
    counters: dict[str, int]


def clinic_of(store: Store) -> bytes:
    return hidden(store.database.secret, "clinic")


def invite(store: Store, server: Server, path: Path, *, overwrite: bool) -> str:
    """Returns the code that opens the file."""
    member, key = store.settings.get(Membership), secrets.token_bytes(32)
    counters: dict[str, int] = dict(store.database.rows("SELECT name, seq FROM sqlite_sequence"))
    waiting = _OnServer(secret=store.database.secret, keys=member.keys, counters=counters)
    server.invite(hidden(key, "invitation"), seal(key, waiting.model_dump_json().encode()))
    code = base64.b32encode(secrets.token_bytes(10)).decode()[:12]
    inside = _InFile(address=member.address, clinic=clinic_of(store), key=key)
    wrapped = keys.wrap(inside.model_dump_json().encode(), code)
    write_atomically(path, wrapped.model_dump_json().encode(), overwrite=overwrite)
    return "-".join(re.findall("....", code))


def join(store: Store, path: Path, code: str, name: str, progress: Progress) -> None:
    """Replace the records with the clinic's, to which any that were here are added.

    Nothing here changes until all is ready. The store is then locked.
    """
    inside, home = _read(path, code), store.folder.parent
    invitation = hidden(inside.key, "invitation")
    with (
        closing(Server(inside.address, inside.clinic, home)) as server,
        folder.staging(home, folder.INCOMING) as staged,
    ):
        given = _OnServer.model_validate_json(unseal(inside.key, server.invitation(invitation)))
        with store.like(staged) as new:
            new.connect(given.secret, new=True)
            for counter in given.counters.items():  # so that the released numbers stay free
                new.database.insert("INSERT INTO sqlite_sequence VALUES (?, ?)", counter)
            member = Membership.new(name, inside.address, given.keys)
            new.settings.put(member, audited=False)
            new.settings.put(member.tablet(new.now()), audited=False, name=member.uid)
            new.audit.record("tablet_joined", name=name)
            exchange = Exchange(new, server)
            end = 0.7 if store.exists else 1
            exchange.run(share(progress, 0, end), invitation)
            if store.exists:
                _bring(store, new, exchange, share(progress, end, 1))
        was_open = None if store.locked else store.database.secret
        store.database.disconnect()
        try:
            folder.put_in_place(staged)
        except OSError:
            if was_open:
                store.connect(was_open)
            raise


def _read(path: Path, code: str) -> _InFile:
    try:
        with path.open("rb") as file:
            wrapped = Wrapped.model_validate_json(file.read(_LARGEST_FILE_BYTES))
        return _InFile.model_validate_json(keys.unwrap(wrapped, keys.base32_letters(code)))
    except WrongSecret:
        raise WrongSecret(tr("That is not this invitation's code.")) from None
    except (OSError, ValueError, TypeError) as error:
        raise Refusal(tr("{path}: not an invitation that can be read", path=path)) from error


def _bring(old: Store, new: Store, exchange: Exchange, progress: Progress) -> None:
    """Patients, visits and the audit trail; and the settings that are about this computer."""
    ledger = Ledger(old, new.settings.get(Membership).name)
    ledger.begin()
    for (visit_id,) in old.database.rows(
        "SELECT DISTINCT visit_id FROM attempts WHERE takes_strokes"
    ):
        for attempt in old.visits.get(visit_id, strokes=False).attempts:
            if attempt.status == "drawing":  # only an attempt that has ended can travel
                old.attempts.repeat(visit_id, attempt.task, later("Left open"))
    ledger.take_all()
    sql = "SELECT key FROM shared WHERE key GLOB ?"
    kinds = ("patient/*", "visit/*", "audit/*")
    every = [key for kind in kinds for (key,) in old.database.rows(sql, (kind,))]
    for done in range(0, len(every), _ITEMS_AT_A_TIME):
        progress(done / len(every))
        items = [(key, *ledger.outgoing(key)) for key in every[done : done + _ITEMS_AT_A_TIME]]
        related = old.database.secret == new.database.secret
        exchange.absorb(items if related else [*map(_renumbered, items)], sent=False)
    with (ledger := Ledger(new)).changing():
        ledger.erase_doomed()
    # A new tag starts a new series of backups, and so spares those of the old records.
    for name, value in old.database.rows(
        """SELECT name, json_replace(value, '$.tag', hex(randomblob(2))) FROM settings
           WHERE name IN ('screens', 'backups')"""
    ):
        new.database.insert("INSERT INTO settings VALUES (?, ?)", (name, value))


def _renumbered(item: Item) -> Item:
    """Two clinics' records of the first release both count from 1: these take global ids."""
    key, state, files = item
    heads = {path: values for path, values in state.heads.items() if path != "_number"}
    key, heads, names = json.loads(_RELEASED_UID.sub("4", json.dumps([key, heads, [*files]])))
    return key, State(state.seen, heads, state.gone), dict(zip(names, files.values(), strict=True))
