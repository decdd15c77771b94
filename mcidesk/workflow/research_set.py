"""Choosing who and what goes into the research set, under ids that name nobody."""

import hmac
import secrets
import shutil
from collections import Counter
from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import dataclass
from pathlib import Path

from mcidesk.errors import Refusal
from mcidesk.files import atomic_file
from mcidesk.records.models import Patient, Setting, Visit
from mcidesk.records.store import Store
from mcidesk.reports.research import LABEL_FILE, LABEL_HEADINGS, research_pictures
from mcidesk.reports.spreadsheet import write_csv


@dataclass(frozen=True)
class ResearchExport:
    people: int
    left_out: dict[str, int]
    """How many people, by the reason."""


class ResearchIds(Setting):
    """The secret that turns a patient's number into their research id, the same at each export."""

    key = "research_ids"
    secret: str = ""


def export_research_set(store: Store, folder: Path) -> ResearchExport:
    """One visit for each person, their latest usable one, so that none can be in two folds."""
    secret = _secret(store)
    labels: dict[str, int | None] = {}
    exported: list[tuple[int | None, int]] = []
    left_out: Counter[str] = Counter()
    with _atomic_folder(folder) as partial:
        for records in _people(store):
            chosen = _choose(store, records)
            if isinstance(chosen, str):
                left_out[chosen] += 1
                continue
            visit, pictures = chosen
            # The letter keeps a spreadsheet from reading the id as a number.
            person = "p" + hmac.digest(secret, str(records[0].id).encode(), "sha256").hex()[:14]
            (partial / "images" / person).mkdir(parents=True)
            for name, png in pictures.items():
                (partial / "images" / person / name).write_bytes(png)
            labels[person] = visit.moca_total
            exported.append((visit.patient.id, visit.id))
        if not labels:
            reasons = "".join(f"; {reason}: {count}" for reason, count in left_out.items())
            raise Refusal(
                "Nobody can be exported: it takes research consent, a MoCA total, and a clock, "
                f"cube and short trail from one visit{reasons}."
            )
        with atomic_file(partial / LABEL_FILE) as file:
            write_csv(file, [LABEL_HEADINGS, *sorted(labels.items())], for_excel=False)
        with store.together():
            for patient_id, visit_id in exported:
                store.audit.record("research_exported", patient_id, visit_id)
    return ResearchExport(len(labels), dict(left_out))


def _secret(store: Store) -> bytes:
    with store.together():
        if not store.settings.get(ResearchIds).secret:
            store.settings.put(ResearchIds(secret=secrets.token_hex(32)))
        return bytes.fromhex(store.settings.get(ResearchIds).secret)


def _people(store: Store) -> Iterator[list[Patient]]:
    """Records that may be one person's, grouped, with the oldest first."""
    seen: set[int | None] = set()
    for first in store.patients.all():
        if first.id in seen:
            continue
        seen.add(first.id)
        records = [first]
        for record in records:
            alike = [other for other in store.patients.duplicates(record) if other.id not in seen]
            seen.update(other.id for other in alike)
            records += alike
        yield records


def _choose(store: Store, records: list[Patient]) -> tuple[Visit, dict[str, bytes]] | str:
    """The visit and its pictures, or why there is none."""
    consents = [record.research_consent for record in records]
    if not all(consents):
        return (
            "a possible duplicate record lacks consent" if any(consents) else "no research consent"
        )
    visits = [
        store.visits.get(visit_id, strokes=False)
        for record in records
        for visit_id in store.visits.ids(record.id)
    ]
    reason = "no MoCA total"
    for outline in sorted(visits, key=lambda visit: (visit.started_at, visit.id), reverse=True):
        if outline.moca_total is not None:
            visit = store.visits.get(outline.id)
            try:
                return visit, research_pictures(visit)
            except Refusal as refusal:
                reason = str(refusal)
    return reason


@contextmanager
def _atomic_folder(folder: Path) -> Iterator[Path]:
    partial = folder.parent / f".{secrets.token_hex(6)}.part"
    try:
        if folder.exists() and (folder.is_file() or any(folder.iterdir())):
            raise Refusal(f"{folder}: already has something in it. Choose a new or empty folder.")
        partial.mkdir()
        yield partial
        if folder.exists():
            folder.rmdir()
        partial.rename(folder)
    except OSError as error:
        raise Refusal(f"{folder}: cannot be written ({error.strerror})") from error
    finally:
        shutil.rmtree(partial, ignore_errors=True)
