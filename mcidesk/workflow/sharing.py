"""Sharing the records with other tablets."""

from collections.abc import Callable
from contextlib import closing
from dataclasses import dataclass
from datetime import datetime, timedelta
from pathlib import Path
from threading import RLock

from cryptography import x509
from cryptography.hazmat.primitives.serialization import Encoding

from mcidesk.errors import Refusal
from mcidesk.language import tr
from mcidesk.records.accounts import tidy_name
from mcidesk.records.progress import Progress, unwatched
from mcidesk.records.refusals import Locked
from mcidesk.records.store import Store
from mcidesk.sharing import bundles, conflicts, joining
from mcidesk.sharing.conflicts import Conflict, Side
from mcidesk.sharing.exchange import Exchange, Outcome, shared_at
from mcidesk.sharing.ledger import Ledger
from mcidesk.sharing.membership import Address, Membership, ShutOut, Tablet, new_key
from mcidesk.sharing.server import Server, Unreachable
from mcidesk.tasks.spec import Drawing
from mcidesk.workflow.area import Area, Permission

_MOST_CONFLICTS = 50
_LARGEST_CERTIFICATES_BYTES = 500_000
_NOTE_THE_TIME_EVERY = timedelta(minutes=1)


@dataclass(frozen=True)
class SharingState:
    shared_at: datetime | None
    patients_waiting: int
    visits_waiting: int
    anything_waiting: bool
    """Be it only a setting or an audit entry."""
    to_settle: int
    problem: str
    offline: bool
    """The problem is only that the server cannot be reached."""


@dataclass(frozen=True)
class TabletListing:
    uid: str
    name: str
    joined_at: datetime | None
    own: bool
    shut_out: bool


class Sharing(Area):
    def __init__(self, store: Store) -> None:
        super().__init__(store)
        self._one_round = RLock()
        self._server: Server | None = None
        self._problem: Refusal | None = None
        self._models_checked = False

    @property
    def address(self) -> Address:
        return self._store.settings.get(Membership).address

    def state(self) -> SharingState:
        ledger, problem = Ledger(self._store), self._problem
        with self._store.database.held():
            ledger.begin()  # a backup from before they were shared has none
            return SharingState(
                shared_at(self._store),
                *ledger.waiting(),
                to_settle=len(ledger.flagged("disputed")),
                problem=str(problem or ""),
                offline=isinstance(problem, Unreachable),
            )

    def start(self, address: Address, name: str) -> None:
        """On the first tablet, with an empty database. The records go up in the next round."""
        from mcidesk.workflow.research_set import research_secret

        self._require("manage")
        store, key = self._store, new_key(self._store.settings.names(ShutOut))
        member = Membership.new(_tablet_name(name), _tidied(address), key)
        with closing(_server(self._store, member.address)) as server:
            if server.prepare():
                raise Refusal(tr("These records are shared there already. Join by invitation."))
        with store.together():
            research_secret(store)  # or two tablets could each make their own
            store.settings.put(member, audited=False)
            store.settings.put(member.tablet(store.now()), audited=False, name=member.uid)
            bundles.publish(store)
            Ledger(store).begin()
            store.audit.record("sharing_started")
        self._problem = None

    def change_server(self, address: Address) -> None:
        """For this tablet. An empty database is filled from it."""
        self._require("manage")
        with closing(_server(self._store, address := _tidied(address))) as server:
            server.prepare()
        with self._store.together():
            member = self._store.settings.get(Membership).model_copy(update={"address": address})
            self._store.settings.put(member, audited=False)
            self._store.audit.record("server_changed")
        self._problem = None

    def stop(self) -> None:
        """This tablet keeps the records, and no longer sends or receives."""
        self._require("manage")
        with self._one_round, self._store.together():
            self._store.settings.remove(Membership)
            self._store.audit.record("sharing_stopped")

    def exchange(
        self,
        progress: Progress = unwatched,
        go_on: Callable[[], object] = lambda: None,
        outcome: Outcome | None = None,
    ) -> Outcome:
        """One round. `go_on` may raise `Locked`, to stop it before its next change.

        An `outcome` that is given tells what was done even by a round that did not end.
        """
        with self._one_round:
            store = self._store
            if not store.is_shared:
                raise Refusal(tr("These records are not shared. Set that up in Settings."))
            outcome = outcome or Outcome()
            try:
                Exchange(store, self._connected(), go_on, outcome).run(progress)
            except Refusal as refusal:
                self._models_checked = False
                if not isinstance(refusal, Locked):
                    self._problem = refusal
                raise
            self._problem, before, now = None, shared_at(store), store.now()
            if (
                outcome.sent
                or outcome.received
                or not before
                or abs(now - before) > _NOTE_THE_TIME_EVERY
            ):
                shared_at(store, now)
            if not self._models_checked or any("setting/model" in k for k in outcome.received):
                outcome.models_changed = bundles.catch_up(store)
                self._models_checked = True
            return outcome

    def bears_on(self, outcome: Outcome, visit_id: int) -> bool:
        """Whether a round changed this visit or its patient, or took it away."""
        try:
            visit = self._store.visits.get(visit_id, strokes=False)
        except Refusal:
            return True
        return bool(outcome.received & {f"visit/{visit.uid}", f"patient/{visit.patient.uid}"})

    def hang_up(self) -> None:
        with self._one_round:
            if self._server:
                self._server.close()
            self._server, self._models_checked = None, False

    def invite(self, path: Path, *, overwrite: bool = False) -> str:
        """Write a file with which one tablet can join, and return its code."""
        self._require("manage")
        with self._one_round:
            self.exchange()
            code = joining.invite(self._store, self._connected(), path, overwrite=overwrite)
        self._store.audit.record("tablet_invited")
        return code

    def join(self, path: Path, code: str, name: str, progress: Progress = unwatched) -> None:
        """Any patients that are here are added to the clinic's. It ends with the records locked."""
        if self._store.exists:
            self._require("manage")
        with self._one_round:
            joining.join(self._store, path, code, _tablet_name(name), progress)
            self.hang_up()
        self._problem = None

    def tablets(self) -> list[TabletListing]:
        settings = self._store.settings
        own, shut_out = settings.get(Membership).uid, settings.names(ShutOut)
        listed = (
            TabletListing(uid, tablet.name, tablet.joined_at, uid == own, uid in shut_out)
            for uid, tablet in settings.each(Tablet).items()
        )
        return sorted(listed, key=lambda each: (each.shut_out, not each.own, each.name))

    def shut_out(self, tablet: TabletListing) -> None:
        """It takes hold on the server with the next round."""
        self._require("manage")
        if tablet.own:
            raise Refusal(tr("A tablet cannot shut itself out."))
        with self._store.together():
            self._store.settings.put(ShutOut(), audited=False, name=tablet.uid)
            self._store.audit.record("tablet_shut_out", name=tablet.name)

    def conflicts(self) -> list[Conflict]:
        return conflicts.conflicts(self._store, _MOST_CONFLICTS)

    def drawing(self, conflict: Conflict, side: Side, name: str) -> Drawing | None:
        """Of a side's field, if that is a test."""
        test = name.startswith("test/") and side.fields[name]
        return conflicts.drawing(self._store, conflict, test) if test else None

    def permission_for(self, conflict: Conflict) -> Permission:
        return "manage" if conflict.key.startswith(("account/", "setting/model")) else "refile"

    def settle(self, conflict: Conflict, chosen: Side) -> None:
        self._require(self.permission_for(conflict))
        conflicts.settle(self._store, conflict, chosen)
        self._models_checked &= "setting/model" not in conflict.key

    def _connected(self) -> Server:
        wanted = _server(self._store, self.address)  # a restore may have changed either
        if (now := self._server) is None or (now.address, now.clinic) != (
            wanted.address,
            wanted.clinic,
        ):
            self.hang_up()
            self._server = now = wanted
        return now


def hear_of_withdrawals(store: Store) -> None:
    with closing(_server(store, store.settings.get(Membership).address)) as server:
        try:
            Exchange(store, server).run()
        except Refusal as refusal:
            raise Refusal(
                tr("Consent cannot be checked with the other tablets. {why}", why=refusal)
            ) from refusal


def _server(store: Store, address: Address) -> Server:
    return Server(address, joining.clinic_of(store), store.folder.parent)


def authority_in(path: Path) -> str:
    """The certificates in a file, as PEM, whether it has them so or as DER."""
    try:
        with path.open("rb") as file:
            data = file.read(_LARGEST_CERTIFICATES_BYTES)
        is_pem = b"-----BEGIN" in data
        found = (
            x509.load_pem_x509_certificates(data)
            if is_pem
            else [x509.load_der_x509_certificate(data)]
        )
    except (OSError, ValueError) as error:
        raise Refusal(tr("{path}: not a certificate", path=path)) from error
    return "".join(each.public_bytes(Encoding.PEM).decode() for each in found)


def _tablet_name(name: str) -> str:
    if not name.strip():
        raise Refusal(tr("Give this tablet a name."))
    return tidy_name(name)


def _tidied(address: Address) -> Address:
    tidied = {name: getattr(address, name).strip() for name in ("host", "database", "user")}
    if not all(tidied.values()):
        raise Refusal(tr("Give the server's name, the database and the user."))
    return address.model_copy(update=tidied)
