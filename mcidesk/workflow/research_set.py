"""Choosing who and what goes into the research set, under ids that name nobody."""

import hmac
import io
import secrets
import shutil
from collections import Counter
from collections.abc import Iterator
from dataclasses import dataclass
from pathlib import Path

from mcidesk.errors import Refusal
from mcidesk.files import partial_path
from mcidesk.language import tr
from mcidesk.records.models import Patient, Setting, Visit
from mcidesk.records.store import Store
from mcidesk.reports.ids import lasting_id
from mcidesk.reports.research import LABEL_FILE, LABEL_HEADINGS, research_pictures
from mcidesk.reports.spreadsheet import write_csv
from mcidesk.workflow.export_journal import About, audited

_MOST_DAYS_FROM_THE_MOCA = 90
"""One from further off is no label for these drawings."""


@dataclass(frozen=True)
class ResearchExport:
    people: int
    left_out: dict[str, int]
    """How many people, by the reason."""


class ResearchIds(Setting):
    """The secret that turns a patient's id into their research id, the same at each export."""

    key = "research_ids"
    secret: str = ""


def export_research_set(store: Store, folder: Path) -> ResearchExport:
    """One visit for each person, their latest usable one, so that none can be in two folds."""
    if store.is_shared:  # consent may have been withdrawn on another tablet
        from mcidesk.workflow.sharing import hear_of_withdrawals

        hear_of_withdrawals(store)
    secret = research_secret(store)
    _require_empty(folder)
    labels: dict[str, int | None] = {}
    files: dict[Path, bytes] = {}
    exported: list[About] = []
    left_out: Counter[str] = Counter()
    for records in _people(store):
        chosen = _choose(store, records)
        if isinstance(chosen, str):
            left_out[chosen] += 1
            continue
        visit, pictures = chosen
        # The letter keeps a spreadsheet from reading the id as a number.
        person = "p" + hmac.digest(secret, lasting_id(records[0]).encode(), "sha256").hex()[:14]
        files |= {Path("images", person, name): png for name, png in pictures.items()}
        labels[person] = visit.moca_total
        exported.append((visit.patient.id, visit.id))
    if not labels:
        reasons = "".join(f"; {reason}: {count}" for reason, count in left_out.items())
        needs = tr(
            "Nobody can be exported: it takes research consent, a MoCA total, and a clock, "
            "cube and short trail from one visit"
        )
        raise Refusal(f"{needs}{reasons}.")
    table = io.BytesIO()
    write_csv(table, [LABEL_HEADINGS, *sorted(labels.items())], for_excel=False)
    partial = partial_path(folder)
    with audited(store, "research_exported", exported, partial):
        _write_folder(folder, partial, files | {Path(LABEL_FILE): table.getvalue()})
    return ResearchExport(len(labels), dict(left_out))


def research_secret(store: Store) -> bytes:
    with store.together():
        if not store.settings.get(ResearchIds).secret:
            store.settings.put(ResearchIds(secret=secrets.token_hex(32)))
        return bytes.fromhex(store.settings.get(ResearchIds).secret)


def _people(store: Store) -> Iterator[list[Patient]]:
    """Records that may be one person's, grouped, with the oldest first."""
    seen: set[int | None] = set()
    for first in store.patients.all(merged=False):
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
            tr("a possible duplicate record lacks consent")
            if any(consents)
            else tr("no research consent")
        )
    visits = [
        store.visits.get(visit_id, strokes=False)
        for record in records
        for visit_id in store.visits.ids(record.id)
    ]
    reason = tr("no MoCA total")
    for outline in sorted(visits, key=lambda visit: (visit.started_at, visit.id), reverse=True):
        days = [s.day for s in outline.outside() if s.test == "moca" and s.day]
        apart = max((abs(day - outline.started_at.date()).days for day in days), default=0)
        if outline.moca_total is not None and apart <= _MOST_DAYS_FROM_THE_MOCA:
            visit = store.visits.get(outline.id)
            try:
                return visit, research_pictures(visit)
            except Refusal as refusal:
                reason = str(refusal)
    return reason


def _require_empty(folder: Path) -> None:
    if folder.is_file() or any(folder.glob("*")):
        raise Refusal(
            tr(
                "{folder}: already has something in it. Choose a new or empty folder.",
                folder=folder,
            )
        )


def _write_folder(folder: Path, partial: Path, files: dict[Path, bytes]) -> None:
    try:
        partial.mkdir()
        for name, data in files.items():
            (partial / name).parent.mkdir(parents=True, exist_ok=True)
            (partial / name).write_bytes(data)
        if folder.exists():
            folder.rmdir()
        partial.rename(folder)
    except OSError as error:
        raise Refusal(
            tr("{path}: cannot be written ({cause})", path=folder, cause=error.strerror)
        ) from error
    finally:
        shutil.rmtree(partial, ignore_errors=True)
