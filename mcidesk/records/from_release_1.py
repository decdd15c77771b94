"""What SQL cannot do of the schema's second step: ids, codes and the audit's chain."""

import hashlib
import json
from functools import cache
from uuid import UUID, uuid5

from mcidesk.records import chain
from mcidesk.records.database import Database

_CODES = {
    "Deleted the patient and their visits": "patient_deleted",
    "Deleted an unsigned visit": "visit_deleted",
    "Saw the models' results": "results_seen",
    "Made a backup": "backed_up",
}
"""The entries that later rules look for. The others keep their sentence and need no code."""


def convert(database: Database) -> None:
    ids = _Ids(database)
    for patient_id, details in database.rows("SELECT id, details FROM patients"):
        patient = json.loads(details) | {"uid": ids.of("patient", patient_id)}
        database.rows(
            "UPDATE patients SET uid = ?, details = ? WHERE id = ?",
            (patient["uid"], json.dumps(patient), patient_id),
        )
    for row_id, details in database.rows("SELECT rowid, details FROM versions"):
        visit = _version(json.loads(details), ids)
        database.rows("UPDATE visits SET uid = ? WHERE id = ?", (visit["uid"], visit["id"]))
        database.rows(
            "UPDATE versions SET details = ? WHERE rowid = ?", (json.dumps(visit), row_id)
        )
    for at, user, action, what, patient_id, visit_id in database.rows(
        "SELECT at, user, action, what, patient_id, visit_id FROM first_audit ORDER BY id"
    ):
        patient = (patient_id, patient_id and ids.of("patient", patient_id))
        visit_ids = (visit_id, visit_id and ids.of("visit", visit_id))
        code, details = _CODES.get(what, ""), json.dumps({"sentence": what})
        chain.append(database, chain.Row(at, user, "", action, code, details, *patient, *visit_ids))


def _version(visit: dict, ids: "_Ids") -> dict:
    visit["uid"] = ids.of("visit", visit["id"])
    if "patient" in visit:
        visit["patient"]["uid"] = ids.of("patient", visit["patient"]["id"])
    for attempt in visit["attempts"]:
        attempt["uid"] = str(uuid5(UUID(visit["uid"]), f"{attempt['id']} {attempt['started_at']}"))
        if not (visit["signature"] or attempt["imported"]):
            attempt["time_limit_s"] = attempt["time_limit_s"] or 0  # none was in force
    return visit


class _Ids:
    """The same for the records and for each old backup of them, however often they are converted.

    A restore could give one number to two people, so the time of its first use is part of the id.
    """

    def __init__(self, database: Database) -> None:
        self._space = UUID(bytes=hashlib.sha256(b"mcidesk ids" + database.secret).digest()[:16])
        self._first_used = {
            (kind, number): at
            for kind in ("patient", "visit")
            for number, at, _ in database.rows(
                f"SELECT {kind}_id, at, min(id) FROM first_audit GROUP BY {kind}_id"
            )
        }
        self.of = cache(self._of)

    def _of(self, kind: str, number: int) -> str:
        return str(uuid5(self._space, f"{kind} {number} {self._first_used.get((kind, number))}"))
