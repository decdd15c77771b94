"""Patients, accounts, settings and audit entries as fields, and back. No field is named here
unless it needs a rule of its own, so one that is added to a model is shared without more ado.
"""

import json
from uuid import UUID

from mcidesk.records import chain
from mcidesk.records.keys import Wrapped
from mcidesk.records.models import Account, Patient
from mcidesk.records.store import Store
from mcidesk.sharing.states import Fields, Files, State

_CAUTIOUS = {"research_consent": False, "disabled": True}
"""Until someone settles such a field, this value counts, whichever came first."""
_OWN_SETTINGS = ("sharing", "sharing_withdrawals", "screens", "backups", "exports_under_way")
_OWN_FIELDS = {"preferences": ("device",)}


def shown(state: State) -> Fields:
    cautious = {path: value for path, value in _CAUTIOUS.items() if value in state.values(path)}
    return state.firsts() | cautious


def released_number(uid: str, id_: int) -> Fields:
    """Exports know a record of the first release by its number, so it has that on every tablet."""
    return {"_number": id_} if UUID(uid).version == 5 else {}


class Kind:
    """A path that starts with `_` is bookkeeping, in which any of several values will do."""

    def __init__(self, store: Store) -> None:
        self._store, self._db = store, store.database

    def read(self, uid: str) -> Fields | None:
        """None if it is not in the records."""
        raise NotImplementedError

    def write(self, uid: str, state: State, files: Files) -> None:
        raise NotImplementedError

    def files(self, uid: str) -> Files:
        return {}

    def disputed(self, state: State) -> list[str]:
        """The paths that wait for someone to settle them."""
        return [path for path in state.heads if path[0] != "_" and len(state.values(path)) > 1]

    def _free(self, table: str, id_: int | None) -> int | None:
        return None if self._db.rows(f"SELECT 1 FROM {table} WHERE id = ?", (id_,)) else id_


class Patients(Kind):
    def read(self, uid: str) -> Fields | None:
        sql = "SELECT id, details, merged_into, apart, active_s FROM patients WHERE uid = ?"
        for id_, details, merged_into, apart, active_s in self._db.rows(sql, (uid,)):
            fields = Patient.model_validate_json(details).model_dump(
                mode="json", exclude={"id", "uid"}
            )
            fields |= {"merged_into": merged_into, "_active_s": active_s}
            fields |= {f"_apart/{other}": True for other in json.loads(apart)}
            return fields | released_number(uid, id_)
        return None

    def write(self, uid: str, state: State, files: Files) -> None:
        fields, before = shown(state), self.read(uid)
        if before is None:
            self._db.insert(
                """INSERT INTO patients (id, uid, details, number_key, name_key, search_key,
                                         active_s) VALUES (?, ?, '', '', '', '', 0)""",
                (self._free("patients", fields.get("_number")), uid),
            )
        into = fields.pop("merged_into")
        [(id_,)] = self._db.rows(
            """UPDATE patients SET merged_into = ?, apart = ?, active_s = ? WHERE uid = ?
               RETURNING id""",
            (into, json.dumps([*state.firsts("_apart/")]), max(state.values("_active_s")), uid),
        )
        details = {path: value for path, value in fields.items() if path[0] != "_"}
        patient = Patient.model_validate(details | {"id": id_, "uid": uid})
        self._store.patients.index(patient)
        merges = self._db.rows("SELECT 1 FROM patients WHERE merged_into = ?", (uid,))
        if into or merges or (before and before["merged_into"]):
            self._store.filing.refile()


class Accounts(Kind):
    def read(self, uid: str) -> Fields | None:
        sql = "SELECT details, wrapped FROM accounts WHERE uid = ?"
        for details, wrapped in self._db.rows(sql, (uid,)):
            return json.loads(details) | {"passphrase": json.loads(wrapped)}
        return None

    def write(self, uid: str, state: State, files: Files) -> None:
        fields = shown(state)
        wrapped = Wrapped.model_validate(fields.pop("passphrase"))
        self._store.accounts.take(Account.model_validate(fields), wrapped)


class Settings(Kind):
    """By their keys. The list of tablets and the installed models are settings too."""

    def read(self, uid: str) -> Fields | None:
        if uid in _OWN_SETTINGS or (stored := self._stored(uid)) is None:
            return None
        return {name: v for name, v in stored.items() if name not in _OWN_FIELDS.get(uid, ())}

    def write(self, uid: str, state: State, files: Files) -> None:
        stored = self._stored(uid) or {}
        own = {name: stored[name] for name in _OWN_FIELDS.get(uid, ()) if name in stored}
        value = json.dumps(shown(state) | own, separators=(",", ":"), ensure_ascii=False)
        self._db.insert("INSERT OR REPLACE INTO settings VALUES (?, ?)", (uid, value))

    def _stored(self, name: str) -> Fields | None:
        rows = self._db.rows("SELECT value FROM settings WHERE name = ?", (name,))
        return json.loads(rows[0][0]) if rows else None


class Entries(Kind):
    """A run of audit entries. Each tablet chains them in the order in which it gets them."""

    def read(self, uid: str) -> Fields | None:
        return {}

    def run(self, ids: list[str], tablet: str) -> Fields:
        rows = self._db.rows(
            f"""SELECT {", ".join(chain.Row._fields)} FROM audit
                WHERE id IN (SELECT value + 0 FROM json_each(?)) ORDER BY id""",
            (json.dumps(ids),),
        )
        return {"_rows": rows, "_tablet": tablet}

    def write(self, uid: str, state: State, files: Files) -> None:
        fields = state.firsts()
        for row in map(chain.Row._make, fields["_rows"]):
            details = json.dumps({"tablet": fields["_tablet"]} | json.loads(row.details))
            if not self._db.rows(
                """SELECT 1 FROM audit INDEXED BY audit_by_moment
                   WHERE at = ? AND patient_uid IS ? AND visit_uid IS ? AND user = ? AND code = ?
                   AND json_remove(details, '$.tablet') = json_remove(?, '$.tablet')""",
                (row.at, row.patient_uid, row.visit_uid, row.user, row.code, details),
            ):
                id_ = chain.append(self._db, row._replace(details=details))
                self._db.rows("DELETE FROM touched WHERE key = ?", (f"audit/{id_}",))
