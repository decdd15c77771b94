"""Changes that were made at the same time on two tablets, and choosing between them."""

import json
from dataclasses import dataclass, replace
from datetime import datetime

from mcidesk.errors import Refusal
from mcidesk.language import later, tr
from mcidesk.records import samples
from mcidesk.records.models import Attempt
from mcidesk.records.store import Store
from mcidesk.sharing import kinds, visits
from mcidesk.sharing.ledger import Ledger
from mcidesk.sharing.states import Fields, State, digest
from mcidesk.tasks.spec import Drawing


@dataclass(frozen=True)
class Side:
    tablet: str
    at: datetime
    fields: Fields


@dataclass(frozen=True)
class Conflict:
    key: str
    path: str
    sides: tuple[Side, ...]
    """The first is the one that counts for now."""
    patient_id: int | None
    visit_id: int | None
    late: bool
    """The second side came after a signature, so it can only go into an amendment."""
    signer: str
    """Of the second side, if that was signed too."""

    @property
    def kind(self) -> str:
        return self.key.partition("/")[0]

    @property
    def uid(self) -> str:
        return self.key.partition("/")[2]


def conflicts(store: Store, limit: int) -> list[Conflict]:
    ledger = Ledger(store)
    with ledger.changing():
        keys = ledger.flagged("disputed", limit=limit)
        return [conflict for key in keys for conflict in _of(store, ledger, key)]


def settle(store: Store, conflict: Conflict, chosen: Side) -> None:
    ledger, key = Ledger(store), conflict.key
    with ledger.changing():
        if conflict not in _of(store, ledger, key):
            raise Refusal(tr("This has changed meanwhile. Look at it again."))
        if conflict.late and chosen != conflict.sides[0]:
            if store.visits.get(conflict.visit_id or 0, strokes=False).signature:
                store.visits.amend(conflict.visit_id or 0, tr("Changes from another tablet"))
            ledger.take(key)
        state = ledger.state(key)
        assert state
        written = (_settle_late if conflict.late else _settle_field)(state, conflict, chosen)
        state.write(written, ledger.author())
        if conflict.kind == "visit" and ledger.is_orphan(state):
            raise Refusal(tr("That patient is not in the records."))
        ledger.show(key, state, {}, unsent=True)
        store.audit.record("conflict_settled", conflict.patient_id, conflict.visit_id)


def drawing(store: Store, conflict: Conflict, test: Fields) -> Drawing | None:
    """The one that counts on a side of a conflict about a test, if it has ink."""
    for fields in (each for each in test["attempts"] if each["status"] == "finished"):
        attempt = Attempt.model_validate_json(json.dumps(fields | {"id": 0}))
        if packed := store.database.rows(
            """SELECT samples FROM attempts JOIN strokes ON attempt_id = attempts.id
               WHERE visit_id = ? AND uid = ? ORDER BY strokes.id""",
            (conflict.visit_id, attempt.uid),
        ):
            strokes = samples.unpack(data for (data,) in packed)
            return Drawing(replace(attempt.ink, strokes=strokes), attempt.stimulus)
    return None


def _settle_field(state: State, conflict: Conflict, chosen: Side) -> Fields:
    [(name, value)] = chosen.fields.items()
    for side in conflict.sides:
        value = _with_drawings(name, value, side.fields[name])
    state.drop(conflict.path)
    return {conflict.path: value}


def _settle_late(state: State, conflict: Conflict, chosen: Side) -> Fields:
    """What came late stays in the item under `_kept`, whichever side is chosen."""
    path, late = conflict.path, conflict.sides[1].fields
    kept = late
    if path.startswith("signed/"):
        kept = visits.lost_signatures(state, path)[0]
        state.drop(path, digest(kept))
    else:
        for name in state.firsts(path):
            state.drop(path + name, digest(late[name]) if name in late else None)
    written = {f"_kept/{digest(kept)}": kept}
    if chosen != conflict.sides[0]:
        start, now = f"draft/{visits.line(state)[1]}/", visits.newest(state)
        for name, value in late.items():
            state.drop(start + name, digest(now.get(name)))
            written[start + name] = _with_drawings(name, value, now.get(name))
    return written


def _with_drawings(name: str, chosen: Fields, other: Fields | None) -> Fields:
    """Of a test that was given twice, the attempts that were not chosen stay, set aside."""
    if not (name.startswith("test/") and other):
        return chosen
    have = {attempt["uid"] for attempt in chosen["attempts"]}
    aside = {"status": "repeated", "reason": later("Given on two tablets")}
    others = [
        attempt if attempt["status"] == "repeated" else attempt | aside
        for attempt in other["attempts"]
        if attempt["uid"] not in have
    ]
    return chosen | {"attempts": others + chosen["attempts"]}


def _of(store: Store, ledger: Ledger, key: str) -> list[Conflict]:
    ledger.take(key)
    (kind, _, uid), state = key.partition("/"), ledger.state(key)
    if state is None or state.gone is not None:
        return []
    sql = {
        "patient": "SELECT id, NULL FROM patients WHERE uid = ?",
        "visit": "SELECT patient_id, id FROM visits WHERE uid = ?",
    }
    [(patient_id, visit_id)] = (
        store.database.rows(sql[kind], (uid,)) if kind in sql else [(None,) * 2]
    )
    strays = visits.strays(state) if kind == "visit" else {}
    found = []
    for path in ledger.kinds[kind].disputed(state):
        sides = _late_sides(state, path, strays[path]) if path in strays else _sides(state, path)
        lost = visits.lost_signatures(state, path) if path.startswith("signed/") else []
        signer = lost[0]["details"]["signature"]["by"] if lost else ""
        found.append(Conflict(key, path, sides, patient_id, visit_id, path in strays, signer))
    return found


def _sides(state: State, path: str) -> tuple[Side, ...]:
    name, counting = path.split("/", 2)[-1], kinds.shown(state)[path]
    values = sorted(state.values(path), key=lambda value: value != counting)
    return tuple(_side(state, path, value, {name: value}) for value in values)


def _late_sides(state: State, path: str, late: Fields) -> tuple[Side, ...]:
    parent, signed = [*visits.line(state)[0].items()][-1]
    now = visits.newest(state)
    if path.startswith("signed/"):
        where, value = path, visits.lost_signatures(state, path)[0]
    else:
        name, value = next(iter(late.items()))
        where = path + name
    late = {n: v for n, v in late.items() if v != now.get(n) and n != "amendment_reason"}
    counting = _side(state, f"signed/{parent}", signed, {name: now.get(name) for name in late})
    return counting, _side(state, where, value, late)


def _side(state: State, path: str, value: object, fields: Fields) -> Side:
    tablet, at = state.author(path, value)
    return Side(tablet, datetime.fromisoformat(at), fields)
