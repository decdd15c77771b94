"""The state of every shared item, kept in the records and in step with their tables.

Triggers note what has changed. `take` turns a change into a write on the item's state, and `absorb`
merges another state in and shows the result in the tables. Call both inside a transaction.
"""

import json
from collections.abc import Container, Iterator
from contextlib import contextmanager

from mcidesk.records import chain
from mcidesk.records.models import Patient, new_uid
from mcidesk.records.store import Store
from mcidesk.sharing import kinds, visits
from mcidesk.sharing.membership import Membership
from mcidesk.sharing.states import Author, Fields, Files, State, digest, merged, pack, unpack

_ENTRIES_IN_A_RUN = 100
_ITEMS_AT_A_TIME = 10
_TABLES = """
CREATE TABLE touched (key TEXT PRIMARY KEY) WITHOUT ROWID;
CREATE TABLE shared (key TEXT PRIMARY KEY, shown TEXT NOT NULL, state BLOB NOT NULL);
CREATE TABLE flagged (flag TEXT, key TEXT, PRIMARY KEY (flag, key)) WITHOUT ROWID;
CREATE TABLE place (batch INTEGER, token TEXT, key_id TEXT, shared_at TEXT);
INSERT INTO place VALUES (0, '', '', NULL);
CREATE INDEX audit_by_moment ON audit (at, patient_uid)
"""
_OF_VISIT = "'visit/' || (SELECT uid FROM visits WHERE id = {row}.visit_id)"
_WATCHED = {
    "patients": ("'patient/' || {row}.uid", ("UPDATE", "DELETE")),
    "visits": ("'visit/' || {row}.uid", ("UPDATE", "DELETE")),
    "versions": (_OF_VISIT, ("UPDATE",)),
    "seals": (_OF_VISIT, ("INSERT", "UPDATE")),
    "accounts": ("'account/' || {row}.uid", ("INSERT", "UPDATE")),
    "settings": ("'setting/' || {row}.name", ("INSERT", "UPDATE")),
    "audit": ("'audit/' || {row}.id", ("INSERT",)),
}
"""By table, the key of a row's item and what changes it. No trigger is in a stroke's way."""


class Ledger:
    """An item's key is its kind and its uid. It may be flagged `unsent`, `disputed` or `doomed`."""

    def __init__(self, store: Store, tablet: str = "") -> None:
        self._store, self._db, self._tablet = store, store.database, tablet
        self._visits, self._entries = visits.Visits(store), kinds.Entries(store)
        self.kinds = {
            "account": kinds.Accounts(store),
            "setting": kinds.Settings(store),
            "patient": kinds.Patients(store),
            "visit": self._visits,
            "audit": self._entries,
        }
        self._erased = self._accounts_changed = False

    def begin(self) -> None:
        """Everything in the records counts as changed. It does nothing a second time."""
        with self._store.together():
            if self._db.has_ledger:
                return
            for statement in _TABLES.split(";"):
                self._db.rows(statement)
            for table, (key, events) in _WATCHED.items():
                every = f"SELECT {key.format(row=table)} FROM {table}"
                self._db.rows(f"INSERT OR IGNORE INTO touched {every}")
                for event in events:
                    one = key.format(row="old" if event == "DELETE" else "new")
                    self._db.rows(
                        f"""CREATE TRIGGER share_{table}_{event} AFTER {event} ON {table}
                            WHEN {one} NOT NULL AND {one} NOT IN touched
                            BEGIN INSERT INTO touched VALUES ({one}); END"""
                    )

    @contextmanager
    def changing(self) -> Iterator[None]:
        """A transaction, and then what must follow it outside the database."""
        try:
            with self._store.together():
                yield
        finally:
            if self._accounts_changed:
                self._store.accounts.mend_key_file()
            if self._erased:
                self._db.empty_log()
            self._erased = self._accounts_changed = False

    def state(self, key: str) -> State | None:
        rows = self._db.rows("SELECT state FROM shared WHERE key = ?", (key,))
        return unpack(rows[0][0])[1] if rows else None

    def flagged(self, flag: str, kind: str = "", limit: int = -1) -> list[str]:
        sql = "SELECT key FROM flagged WHERE flag = ? AND key BETWEEN ?2 AND ?2 || '~' LIMIT ?"
        return [key for (key,) in self._db.rows(sql, (flag, kind, limit))]

    def flag(self, flag: str, key: str, on: bool = True) -> None:
        add, remove = "INSERT OR IGNORE INTO flagged VALUES", "DELETE FROM flagged WHERE"
        self._db.rows(f"{add} (?, ?)" if on else f"{remove} flag = ? AND key = ?", (flag, key))

    def waiting(self) -> tuple[int, int, bool]:
        """How many patients and visits have changes that the server lacks; and if anything has."""
        rows = self._db.rows(
            """SELECT total(key GLOB 'patient/*'), total(key GLOB 'visit/*'), count(*) FROM
               (SELECT key FROM touched UNION SELECT key FROM flagged WHERE flag = 'unsent')"""
        )
        return int(rows[0][0]), int(rows[0][1]), rows[0][2] > 0

    def take_some(self) -> bool:
        """False if nothing had changed."""
        sql = "SELECT key FROM touched WHERE key > 'audit0' OR key < 'audit/' LIMIT ?"
        if keys := self._db.rows(sql, (_ITEMS_AT_A_TIME,)):
            for (key,) in keys:
                self.take(key)
        elif keys := self._db.rows(
            """DELETE FROM touched WHERE key IN (SELECT key FROM touched LIMIT ?)
               RETURNING substr(key, 7)""",
            (_ENTRIES_IN_A_RUN,),
        ):
            self._take_entries([id_ for (id_,) in keys])
        return bool(keys)

    def _take_entries(self, ids: list[str]) -> None:
        """A deletion is taken from the trail too, since that alone outlasts a restore."""
        run, author = State(), self.author()
        fields = self._entries.run(ids, author[0])
        run.write(fields, author)
        self._keep(f"audit/{new_uid()}", run, {}, unsent=True)
        for row in map(chain.Row._make, fields["_rows"]):
            if row.code == "patient_deleted":
                self._db.rows(
                    "INSERT OR IGNORE INTO touched VALUES (?)", (f"patient/{row.patient_uid}",)
                )

    def take_all(self) -> None:
        with self.changing():
            while self.take_some():
                pass

    def take(self, key: str) -> None:
        if not self._db.rows("DELETE FROM touched WHERE key = ? RETURNING key", (key,)):
            return
        kind, _, uid = key.partition("/")
        state, fields = self.state(key), self.kinds[kind].read(uid)
        if state and state.gone is not None:
            return
        if fields is None:
            if kind in ("patient", "visit"):
                sql = "SELECT 1 FROM audit WHERE visit_uid = ? AND +code = 'visit_deleted'"
                gone = (state or State()).deleted(with_patient=not self._db.rows(sql, (uid,)))
                self._keep(key, gone, {}, unsent=True)
                self._erased = True
            return
        rows = self._db.rows("SELECT shown FROM shared WHERE key = ?", (key,))
        was, now = json.loads(rows[0][0]) if rows else {}, _digests(fields)
        if was != now:
            state = state or State()
            changed = [path for path in was | now if was.get(path) != now.get(path)]
            for path in changed:
                if path in was or path[0] == "_":
                    state.drop(path, None if path[0] == "_" else was[path])
            state.write({path: fields[path] for path in changed if path in fields}, self.author())
            self._keep(key, state, now, unsent=True)

    def outgoing(self, key: str) -> tuple[State, Files]:
        self.take(key)
        kind, _, uid = key.partition("/")
        state = self.state(key)
        assert state
        return state, self.kinds[kind].files(uid) if state.gone is None else {}

    def needs(self, key: str, theirs: State) -> list[str]:
        """The patients that are unknown here and must be absorbed before this visit."""
        keys = _patients_of(key, theirs)
        return [k for k in keys if not self._db.rows("SELECT 1 FROM shared WHERE key = ?", (k,))]

    def unsent_patients(self, key: str, state: State, but: Container[str]) -> list[str]:
        """Those that the server must have before this visit."""
        keys = [each for each in _patients_of(key, state) if each not in but]
        for each in keys:
            self.take(each)
        return [each for each in keys if self.flagged("unsent", each)]

    def absorb(self, key: str, theirs: State, files: Files, *, sent: bool = True) -> bool:
        """Returns whether anything changed. `sent` says that `theirs` is what the server has."""
        kind, _, uid = key.partition("/")
        if kind == "visit":
            self._visits.give_way(uid, theirs, self.state(key) or State())
        self.take(key)
        mine = self.state(key)
        state = theirs if mine is None else merged(theirs, mine) if sent else merged(mine, theirs)
        if kind == "visit" and state.gone is None and self.is_orphan(state):
            state = state.deleted(with_patient=True)
        unsent = not sent or state != theirs
        if mine and pack(key, state) == pack(key, mine):
            self.flag("unsent", key, unsent)
            return False
        self.show(key, state, files, unsent=unsent)
        return True

    def show(self, key: str, state: State, files: Files, *, unsent: bool) -> None:
        kind, _, uid = key.partition("/")
        consenting = self._consenting(uid) if kind == "patient" else None
        if state.gone is None:
            self.kinds[kind].write(uid, state, files)
        elif kind == "patient":
            self.flag("doomed", key)
        else:
            self._db.rows("DELETE FROM visits WHERE uid = ?", (uid,))
        self._erased |= state.gone is not None
        self._accounts_changed |= kind == "account"
        self._db.rows("DELETE FROM touched WHERE key = ?", (key,))
        self._keep(key, state, _digests(self.kinds[kind].read(uid) or {}), unsent=unsent)
        if consenting and not self._consenting(uid):  # on a tablet that knew of no merge
            self._store.filing.withdraw_consent(self._store.patients.home(consenting.id or 0))

    def erase_doomed(self) -> None:
        """Only once all has been received, as a visit may have been moved away from the patient."""
        for key in self.flagged("doomed"):
            self._store.patients.remove(key.partition("/")[2])
            self._store.filing.refile()
            self._db.rows("UPDATE shared SET shown = '{}' WHERE key = ?", (key,))
            self.flag("doomed", key, False)
            self._erased = True

    def author(self) -> Author:
        self._tablet = self._tablet or self._store.settings.get(Membership).name
        return [self._tablet, self._store.now().isoformat()]

    def _keep(self, key: str, state: State, shown: dict[str, str], *, unsent: bool) -> None:
        row = (key, json.dumps(shown), pack(key, state))
        self._db.insert("INSERT OR REPLACE INTO shared VALUES (?, ?, ?)", row)
        self.flag("unsent", key, unsent)
        kind = self.kinds[key.partition("/")[0]]
        self.flag("disputed", key, state.gone is None and bool(kind.disputed(state)))

    def is_orphan(self, visit: State) -> bool:
        key = f"patient/{visits.filed_under(visit)}"
        self.take(key)
        patient = self.state(key)
        assert patient, "see `needs`"
        return patient.gone is not None

    def _consenting(self, uid: str) -> Patient | None:
        patient = self._store.patients.known_as(uid)
        return patient if patient and patient.research_consent else None


def _patients_of(key: str, state: State) -> list[str]:
    return [f"patient/{uid}" for uid in visits.patients(state)] if key.startswith("visit/") else []


def _digests(fields: Fields) -> dict[str, str]:
    return {path: digest(value) for path, value in fields.items()}
