"""A visit as fields, and back.

    signed/PARENT          a signed version, whole, with its findings
    draft/PARENT/FIELD     the unsigned version, field by field
    draft/PARENT/test/ID   one test's attempts with its score, which make sense only together

PARENT stands for the signature that the version follows. The visit is the line of first values from
the start, so two signatures cannot both become a version. Whatever is off that line is a conflict.
An attempt is shared once it has ended, and so its ink never changes.
"""

import json
from collections import defaultdict
from datetime import datetime
from typing import Any

from mcidesk.language import later
from mcidesk.records.models import Visit
from mcidesk.sharing.kinds import Kind, released_number
from mcidesk.sharing.states import Fields, Files, State, digest
from mcidesk.tasks.catalog import TASKS

_START = "start"
_OUTSIDE: Fields = {"moca_total": None, "outside_scores": []}
"""One field, since the first repeats a total from the second."""
_NOT_FIELDS = ("id", "version", "patient", "signature", "attempts", "scores", *_OUTSIDE)


def line(state: State) -> tuple[dict[str, Fields], str]:
    """The signed versions in order, by their parents; and the parent of any draft."""
    signed, parent = {}, _START
    while values := state.values(f"signed/{parent}"):
        signed[parent], parent = values[0], _mark(values[0]["details"])
    return signed, parent


def newest(state: State) -> Fields:
    """The newest version, as a draft's fields."""
    signed, parent = line(state)
    return state.firsts(f"draft/{parent}/") or split([*signed.values()][-1]["details"])


def filed_under(state: State) -> str:
    moved = newest(state).get("moved")
    return moved["to_uid"] if moved else state.values("_patient")[0]


def patients(state: State) -> set[str]:
    """All under whom it may come to be filed, however it is merged or settled."""
    moves = [v for path in state.heads if path.endswith("/moved") for v in state.values(path)]
    for path in state.heads:
        if path.startswith("signed/"):
            moves += [each["details"].get("moved") for each in state.values(path)]
    return {*state.values("_patient"), *(move["to_uid"] for move in moves if move)}


def split(details: Fields) -> Fields:
    tests: Fields = defaultdict(lambda: {"attempts": [], "score": None})
    for attempt in details["attempts"]:
        if attempt["status"] != "drawing":
            tests[f"test/{attempt['task']}"]["attempts"].append(attempt)
    for task, score in details["scores"].items():
        tests[f"test/{task}"]["score"] = score
    outside = {name: details.get(name, default) for name, default in _OUTSIDE.items()}
    plain = {name: value for name, value in details.items() if name not in _NOT_FIELDS}
    return plain | tests | {"outside": outside}


def lost_signatures(state: State, path: str) -> list[Fields]:
    return state.values(path)[path.removeprefix("signed/") in line(state)[0] :]


def strays(state: State) -> dict[str, Fields]:
    """What was done off the line and differs from what was signed, as fields of a draft.

    The keys are the path of a signed version, or the start of a draft's paths.
    """
    signed, last = line(state)
    found = {}
    for path in state.heads:
        kind, _, rest = path.partition("/")
        parent, _, name = rest.partition("/")
        if kind == "signed" and (lost := lost_signatures(state, path)):
            found[path] = split(lost[0]["details"])
        elif kind == "draft" and parent != last:
            counting = split(signed[parent]["details"]) if parent in signed else newest(state)
            for value in state.values(path):
                if value != counting.get(name):
                    found.setdefault(f"draft/{parent}/", {}).setdefault(name, value)
    return found


class Visits(Kind):
    def read(self, uid: str) -> Fields | None:
        rows = self._db.rows(
            """SELECT id, filed_uid, details, assessment, band, findings, length(pdf)
               FROM visits JOIN versions ON versions.visit_id = id
                   LEFT JOIN seals USING (visit_id, version)
               WHERE uid = ? ORDER BY version""",
            (uid,),
        )
        if not rows:
            return None
        visit_id, first_uid = rows[0][:2]
        fields, parent = released_number(uid, visit_id), _START
        for _, _, text, assessment, band, findings, has_pdf in rows:
            details = _portable(text)
            if moved := details.get("moved"):
                first_uid, fields[f"move/{digest(moved)}"] = moved["first_uid"], moved["to_uid"]
            said = {"assessment": assessment, "band": band}
            if details["signature"]:
                fields[f"signed/{parent}"] = {"details": details, "findings": findings} | said
                parent = _mark(details)
                fields |= {f"_pdf/{parent}": True} if has_pdf else {}
            else:
                fields |= {f"draft/{parent}/{name}": v for name, v in split(details).items()}
                if assessment:
                    fields[f"_said/{parent}"] = said | {"of": _evidence(details)}
        inked = {f"ink/{attempt}": attempt for _, attempt in self._inked(visit_id)}
        sql = "SELECT task, details FROM scores WHERE visit_id = ?"
        given = {f"_given/{digest(row)}": [*row] for row in self._db.rows(sql, (visit_id,))}
        return fields | inked | given | {"_patient": first_uid}

    def files(self, uid: str) -> Files:
        visit_id, files = self._id(uid), {}
        for attempt_id, attempt in self._inked(visit_id):
            sql = "SELECT samples FROM strokes WHERE attempt_id = ? ORDER BY id"
            for number, (samples,) in enumerate(self._db.rows(sql, (attempt_id,))):
                files[f"{attempt}/{number}"] = samples
            if png := self._store.attempts.picture_png(attempt_id):
                files[f"{attempt}/picture"] = png
        for details, pdf in self._db.rows(
            """SELECT details, pdf FROM seals JOIN versions USING (visit_id, version)
               WHERE visit_id = ? AND pdf IS NOT NULL""",
            (visit_id,),
        ):
            files[_mark(json.loads(details))] = pdf
        return files

    def disputed(self, state: State) -> list[str]:
        start = f"draft/{line(state)[1]}/"
        return [*strays(state), *(p for p in super().disputed(state) if p.startswith(start))]

    def give_way(self, uid: str, theirs: State, mine: State) -> None:
        """End an attempt that was left open here, if what has come leaves it no place.

        Its ink is then shared like any other, and is not lost.
        """
        news = [path for path, heads in theirs.heads.items() if heads.keys() - mine.seen.keys()]
        for attempt in self._open(visit_id := self._id(uid)):
            test = f"/test/{attempt['task']}"
            if theirs.gone is not None or any(
                path.startswith("signed/") or path.endswith(test) for path in news
            ):
                self._store.attempts.repeat(visit_id or 0, attempt["task"], later("Left open"))

    def write(self, uid: str, state: State, files: Files) -> None:
        visit_id = self._row(uid, state)
        for attempt in state.firsts("ink/"):
            self._attempt_id(visit_id, attempt, files)
        self._db.rows("DELETE FROM scores WHERE visit_id = ?", (visit_id,))
        for given in sorted(state.firsts("_given/").values(), key=_given_at):
            sql = "INSERT INTO scores (visit_id, task, details) VALUES (?, ?, ?)"
            self._db.insert(sql, (visit_id, *given))
        signed, parent = line(state)
        sql = "SELECT version, details FROM versions WHERE visit_id = ? AND signed"
        kept = {v: _mark(json.loads(details)) for v, details in self._db.rows(sql, (visit_id,))}
        left_open = self._open(visit_id)
        marks = dict(enumerate((_mark(each["details"]) for each in signed.values()), start=1))
        agreed = sum(kept.get(version) == mark for version, mark in marks.items())
        for table in ("versions", "seals"):
            sql = f"DELETE FROM {table} WHERE visit_id = ? AND version > ?"
            self._db.rows(sql, (visit_id, agreed))
        for version, each in enumerate(signed.values(), start=1):
            if version > agreed:
                self._insert(visit_id, version, each["details"], each, files)
                sealed = (visit_id, version, each["findings"])
                self._db.rows("INSERT INTO seals SELECT ?, ?, ?3, NULL WHERE ?3 NOT NULL", sealed)
            if pdf := files.get(marks[version]):
                self._store.visits.keep_pdf(visit_id, version, pdf)
        if draft := state.firsts(f"draft/{parent}/"):
            details = _joined(draft, left_open)
            fitting = (s for s in state.values(f"_said/{parent}") if s["of"] == _evidence(details))
            self._insert(visit_id, len(signed) + 1, details, next(fitting, {}), files)
        self._index(self._store.visits.get(visit_id, strokes=False))

    def _row(self, uid: str, state: State) -> int:
        filed = filed_under(state)
        sql = "SELECT coalesce(home_id, id) FROM patients WHERE uid = ?"
        [(patient_id,)] = self._db.rows(sql, (filed,))
        if visit_id := self._id(uid):
            sql = "UPDATE visits SET patient_id = ?, filed_uid = ? WHERE id = ?"
            self._db.rows(sql, (patient_id, filed, visit_id))
            return visit_id
        return self._db.insert(
            "INSERT INTO visits (id, uid, patient_id, filed_uid, started_s) VALUES (?, ?, ?, ?, 0)",
            (self._free("visits", state.firsts().get("_number")), uid, patient_id, filed),
        )

    def _insert(
        self, visit_id: int, version: int, details: Fields, said: Fields, files: Files
    ) -> None:
        attempts = [
            attempt | {"id": self._attempt_id(visit_id, attempt["uid"], files)}
            for attempt in details["attempts"]
        ]
        text = json.dumps(details | {"id": visit_id, "version": version, "attempts": attempts})
        self._db.insert(
            "INSERT INTO versions VALUES (?, ?, ?, ?, ?, ?)",
            (
                *(visit_id, version, details["signature"] is not None),
                *(said.get("band"), text, said.get("assessment")),
            ),
        )

    def _index(self, visit: Visit) -> None:
        if not TASKS.keys() >= set(visit.battery):
            raise ValueError("a test that this version lacks")
        under_way = bool(visit.remaining() and not visit.signature)
        sql = "UPDATE visits SET started_s = ?, under_way = ? WHERE id = ?"
        self._db.rows(sql, (visit.started_at.timestamp(), under_way, visit.id))

    def _attempt_id(self, visit_id: int, uid: str, files: Files) -> int:
        sql = "SELECT id FROM attempts WHERE visit_id = ? AND uid = ?"
        for (attempt_id,) in self._db.rows(sql, (visit_id, uid)):
            return attempt_id
        attempt_id = self._db.insert(
            "INSERT INTO attempts (visit_id, uid, takes_strokes, picture_png) VALUES (?, ?, 0, ?)",
            (visit_id, uid, files.get(f"{uid}/picture")),
        )
        number = 0
        while samples := files.get(f"{uid}/{number}"):
            sql = "INSERT INTO strokes (attempt_id, samples) VALUES (?, ?)"
            self._db.insert(sql, (attempt_id, samples))
            number += 1
        return attempt_id

    def _id(self, uid: str) -> int | None:
        rows = self._db.rows("SELECT id FROM visits WHERE uid = ?", (uid,))
        return rows[0][0] if rows else None

    def _inked(self, visit_id: int | None) -> list[tuple[Any, ...]]:
        return self._db.rows(
            """SELECT id, uid FROM attempts WHERE visit_id = ? AND NOT takes_strokes
               AND (EXISTS (SELECT 1 FROM strokes WHERE attempt_id = attempts.id)
                    OR length(picture_png)) ORDER BY id""",
            (visit_id,),
        )

    def _open(self, visit_id: int | None) -> list[Fields]:
        sql = "SELECT details FROM versions WHERE visit_id = ? AND NOT signed"
        drafts = (json.loads(text) for (text,) in self._db.rows(sql, (visit_id,)))
        return [a for draft in drafts for a in draft["attempts"] if a["status"] == "drawing"]


def _portable(text: str) -> Fields:
    """Without the numbers that hold on one tablet only."""
    details = json.loads(text)
    for each in (details, details.get("patient", {}), *details["attempts"]):
        each.pop("id", None)
    return details


def _joined(draft: Fields, left_open: list[Fields]) -> Fields:
    tests = {path[5:]: draft[path] for path in sorted(draft) if path.startswith("test/")}
    attempts = sorted(
        (test["attempts"] for test in tests.values() if test["attempts"]),
        key=lambda tries: datetime.fromisoformat(tries[0]["started_at"]),
    )
    plain = {path: v for path, v in draft.items() if not path.startswith(("test/", "outside"))}
    return plain | {
        **draft["outside"],
        "attempts": [attempt for tries in (*attempts, left_open) for attempt in tries],
        "scores": {task: test["score"] for task, test in tests.items() if test["score"]},
        "signature": None,
    }


def _given_at(given: list[str]) -> datetime:
    return datetime.fromisoformat(json.loads(given[1])["at"])


def _mark(details: Fields) -> str:
    return digest([details["version"], details["signature"]])


def _evidence(details: Fields) -> list[str]:
    """What the models' results are about. They count only while it stays the same."""
    return sorted(
        f"{attempt['uid']} {attempt['status']}"
        for attempt in details["attempts"]
        if attempt["status"] == "finished"
        or (attempt["status"], attempt.get("cause")) == ("not_testable", "not_grasped")
    )
