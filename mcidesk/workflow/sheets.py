"""A visit's test sheets. The examiner's page names the patient, so each copy is audited."""

from collections.abc import Callable
from pathlib import Path

from mcidesk.files import atomic_file, partial_path
from mcidesk.language import local_date
from mcidesk.records.models import Clinic, Visit
from mcidesk.reports.pdf.sheets import render_sheets
from mcidesk.tasks.sheets import on_paper
from mcidesk.workflow import export_journal
from mcidesk.workflow.area import Area
from mcidesk.workflow.protocol import Protocol
from mcidesk.workflow.word_recall import earlier_attempts, freshest


class Sheets(Area):
    def print(self, visit_id: int, send: Callable[[bytes], object]) -> None:
        visit = self._store.visits.get(visit_id, strokes=False)
        pdf = self._pdf(visit)
        with export_journal.audited(self._store, "sheets_made", [(visit.patient.id, visit.id)]):
            send(pdf)

    def save(self, visit_id: int, path: Path) -> None:
        visit = self._store.visits.get(visit_id, strokes=False)
        pdf, partial, about = self._pdf(visit), partial_path(path), [(visit.patient.id, visit.id)]
        with (
            export_journal.audited(self._store, "sheets_made", about, partial),
            atomic_file(path, overwrite=True, partial=partial) as file,
        ):
            file.write(pdf)

    def _pdf(self, visit: Visit) -> bytes:
        """For the tests that are still to give."""
        patient, settings = visit.patient, self._store.settings
        rules, heard = settings.get(Protocol), list(earlier_attempts(self._store, visit))
        whose = [patient.name, patient.record_number, local_date(visit.started_at.date())]
        return render_sheets(
            on_paper(visit.remaining(), practices=rules.trail_practice),
            patient.language,
            settings.get(Clinic).paper,
            visit_uid=visit.uid,
            whose=" · ".join(filter(None, whose)),
            word_list=freshest(patient.language, heard).form,
            in_full=rules.write_in_full or "poor_hearing" in patient.confounds,
        )
