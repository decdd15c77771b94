"""One round with the server: take in all that is new there, then send all that is new here.

It can stop anywhere. Merging the same item twice changes nothing, so whatever was not known to be
done is simply done again.
"""

import time
from collections.abc import Callable, Iterator, Sequence
from contextlib import contextmanager
from dataclasses import dataclass, field
from datetime import datetime

from cryptography.exceptions import InvalidTag

from mcidesk.errors import Refusal
from mcidesk.language import tr
from mcidesk.records.models import Withdrawals
from mcidesk.records.progress import Progress, unwatched
from mcidesk.records.store import Store
from mcidesk.sharing.ledger import Ledger
from mcidesk.sharing.membership import (
    Key,
    Membership,
    ShutOut,
    Tablet,
    hidden,
    new_key,
    seal,
    unseal,
)
from mcidesk.sharing.server import BATCH_BYTES, Overtaken, Place, Server, WentBack, too_new
from mcidesk.sharing.states import Files, State, pack, unpack

Item = tuple[str, State, Files]

_ITEMS_IN_A_BATCH = 200
_TURN_S = 0.04
"""How long the records are held at a time, so that the window hardly waits for them."""
_GIVE_WAY_S = 0.002


@dataclass
class Outcome:
    sent: set[str] = field(default_factory=set)
    received: set[str] = field(default_factory=set)
    """The keys of the items that changed here."""
    went_back: bool = False
    models_changed: bool = False


class Exchange:
    def __init__(
        self,
        store: Store,
        server: Server,
        go_on: Callable[[], object] = lambda: None,
        outcome: Outcome | None = None,
    ) -> None:
        """`go_on` is called before each change to the records. It may raise, to stop the round."""
        self._store, self._db, self._server, self._go_on = store, store.database, server, go_on
        self._ledger = Ledger(store)
        self._secret = store.database.secret
        self.outcome = outcome or Outcome()

    def run(self, progress: Progress = unwatched, invitation: bytes | None = None) -> Outcome:
        self._ledger.begin()
        while True:
            try:
                self.take()
                self.receive(progress)
                self.take()
                [(total,)] = self._db.rows("SELECT count(*) FROM flagged WHERE flag = 'unsent'")
                while self._send(invitation):
                    invitation = None
                    if total > _ITEMS_IN_A_BATCH:
                        progress(min(1, len(self.outcome.sent) / total))
                return self.outcome
            except Overtaken:
                continue
            except WentBack:
                self._start_again()

    def take(self) -> None:
        while self._db.rows("SELECT 1 FROM touched LIMIT 1"):
            with self._turn() as in_time:
                while self._ledger.take_some() and in_time():
                    pass

    def receive(self, progress: Progress = unwatched) -> None:
        first = place = self._place
        while True:
            batches, last = self._server.after(place)
            if not batches:
                break
            items: list[Item] = []
            for each, sealed in batches:
                opened = [self._open(each.key_id, place, *pair) for pair in sealed]
                if self._key(each.key_id, place).without >= self._floor(place):
                    items, place = items + opened, each
                else:  # only a shut-out tablet writes under an outdated key
                    self._send_again([key for key, _, _ in opened])
                    place = each._replace(key_id=place.key_id)
            self.absorb(self._in_order(items, place))
            with self._turn():
                self._move_to(place)
            progress((place.batch - first.batch) / (last - first.batch))
        if self._ledger.flagged("doomed", limit=1):
            with self._turn():
                self.outcome.received.update(self._ledger.flagged("doomed"))
                self._ledger.erase_doomed()
        if self._store.settings.has(Withdrawals.key):
            with self._turn():
                uids = self._store.settings.get(Withdrawals).uids
                for patient in filter(None, map(self._store.patients.known_as, uids)):
                    self._store.filing.withdraw_consent(patient)
                self._store.settings.remove(Withdrawals)

    def absorb(self, items: Sequence[Item], *, sent: bool = True) -> None:
        left = list(reversed(items))
        while left:
            with self._turn() as in_time:
                while left and in_time():
                    key, state, files = left.pop()
                    try:
                        if self._ledger.absorb(key, state, files, sent=sent):
                            self.outcome.received.add(key)
                    except (ValueError, KeyError) as error:  # a field or kind that is unknown here
                        raise too_new() from error

    def _in_order(self, items: list[Item], place: Place) -> list[Item]:
        """Visits go last. A patient who was changed later on is fetched out of turn."""
        needed = {need for key, state, _ in items for need in self._ledger.needs(key, state)}
        if missing := needed - {key for key, _, _ in items}:
            found = self._server.named([hidden(self._secret, key) for key in missing])
            if len(found) < len(missing):
                raise _damaged()
            items = items + [self._open(key_id, place, *pair) for key_id, *pair in found]
        return sorted(items, key=lambda item: item[0].startswith("visit/"))

    def _send(self, invitation: bytes | None) -> bool:
        """One batch. A visit never goes before its patient."""
        if not self._ledger.flagged("unsent", limit=1):
            return False
        states: dict[str, State] = {}
        plain: dict[bytes, bytes] = {}
        with self._turn() as in_time:
            place, size = self._place, 0
            key_id = self._key_to_write_under(place)
            for key in self._ledger.flagged("unsent", limit=_ITEMS_IN_A_BATCH):
                state, files = self._ledger.outgoing(key)
                if unsent := self._ledger.unsent_patients(key, state, states):
                    key, (state, files) = unsent[0], self._ledger.outgoing(unsent[0])
                states[key] = state
                data = plain[hidden(self._secret, key)] = pack(key, state, files)
                if (size := size + len(data)) > BATCH_BYTES or not in_time():
                    break
            member, grants = self._member, []
            if key_id != place.key_id:
                for uid, tablet in self._store.settings.each(Tablet).items():
                    if uid not in member.keys[key_id].without:
                        grants += [(uid, grant) for grant in member.grants(tablet)]
        secret = member.keys[key_id].secret
        sealed = {name: seal(secret, data, name) for name, data in plain.items()}
        place = self._server.write(place, key_id, sealed, grants, invitation)
        with self._turn():
            self._move_to(place)
            for key, state in states.items():
                self._ledger.flag("unsent", key, self._ledger.state(key) != state)
        self.outcome.sent.update(states)
        return True

    def _key_to_write_under(self, place: Place) -> str:
        """One that no shut-out tablet has: the present one if it will do."""
        member = self._member
        without = self._floor(place).union(self._store.settings.names(ShutOut))
        if member.uid in without:
            raise _shut_out()
        for key_id in (place.key_id, *member.keys):
            if key_id and member.keys[key_id].without >= without:
                return key_id
        self._store.settings.put(member.with_keys(made := new_key(without)), audited=False)
        return next(iter(made))

    def _open(self, key_id: str, place: Place, name: bytes, sealed: bytes) -> Item:
        try:
            return unpack(unseal(self._key(key_id, place).secret, sealed, name))
        except InvalidTag:
            raise _damaged() from None

    def _key(self, key_id: str, place: Place) -> Key:
        if key_id not in (member := self._member).keys:
            grants = self._server.grants(member.uid)
            with self._turn():
                member = self._member.granted(grants, self._floor(place))
                self._store.settings.put(member, audited=False)
        if key_id not in member.keys:
            raise _shut_out()
        return member.keys[key_id]

    def _floor(self, place: Place) -> frozenset[str]:
        """The tablets that had been shut out by then."""
        return self._member.keys[place.key_id].without if place.key_id else frozenset()

    def _start_again(self) -> None:
        """Read everything once more. What the server then turns out to lack is sent."""
        with self._turn():
            self._move_to(Place())
            self._db.rows("INSERT OR IGNORE INTO flagged SELECT 'unsent', key FROM shared")
            self._store.audit.record("server_refilled")
        self.outcome.went_back = True

    def _send_again(self, keys: list[str]) -> None:
        with self._turn():
            for key in filter(self._ledger.state, keys):
                self._ledger.flag("unsent", key)

    @property
    def _member(self) -> Membership:
        return self._store.settings.get(Membership)

    @property
    def _place(self) -> Place:
        place = Place(*self._db.rows("SELECT batch, token, key_id FROM place")[0])
        if place.key_id and place.key_id not in self._member.keys:  # from before a new start
            raise WentBack
        return place

    def _move_to(self, place: Place) -> None:
        self._db.rows("UPDATE place SET batch = ?, token = ?, key_id = ?", place)

    @contextmanager
    def _turn(self) -> Iterator[Callable[[], bool]]:
        """A transaction, and whether it may go on."""
        with self._ledger.changing():
            self._go_on()
            until = time.monotonic() + _TURN_S
            yield lambda: time.monotonic() < until
        time.sleep(_GIVE_WAY_S)


def shared_at(store: Store, now: datetime | None = None) -> datetime | None:
    """When a round last ended; or with `now`, note that one has."""
    if now:
        store.database.rows("UPDATE place SET shared_at = ?", (now.isoformat(),))
    [(at,)] = store.database.rows("SELECT shared_at FROM place")
    return datetime.fromisoformat(at) if at else None


def _shut_out() -> Refusal:
    return Refusal(tr("This tablet has been shut out. It needs a new invitation to share again."))


def _damaged() -> Refusal:
    return Refusal(
        tr("The server's copy is damaged. Restore it, or give the tablets an empty database.")
    )
