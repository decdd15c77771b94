"""Every way that a visit leaves the records.

Each is audited. A file appears whole or not at all, and replaces another only with `overwrite`.
"""

from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from pathlib import Path
from typing import BinaryIO
from zipfile import ZIP_DEFLATED, ZipFile, ZipInfo

from mcidesk.errors import Refusal
from mcidesk.files import atomic_file
from mcidesk.ink.ink_json import to_json
from mcidesk.ink.inkml import to_inkml
from mcidesk.records.models import Clinic, Visit
from mcidesk.reports.fhir import fhir_bundle
from mcidesk.reports.note import clinical_note
from mcidesk.reports.pdf.document import render_report
from mcidesk.reports.redcap import write_dictionary
from mcidesk.reports.visits_csv import write_visits
from mcidesk.workflow.area import Area
from mcidesk.workflow.research_set import ResearchExport, export_research_set

_AS_THEY_ARE_NOW = {"record_number", "name", "birth_date", "research_consent"}


class Exports(Area):
    def note(self, visit: Visit) -> str:
        self._audit("note_copied", visit)
        return clinical_note(visit)

    def report(self, visit: Visit, *, deidentified: bool = False) -> bytes:
        """The PDF, with the clinic's letterhead and the patient's earlier visits, for a preview."""
        pdf = self._pdf(visit, deidentified)
        self._store.audit.record_view("report_previewed", visit.patient.id, visit.id)
        return pdf

    def save_report(
        self,
        visit: Visit,
        pdf: bytes,
        path: Path,
        *,
        overwrite: bool = False,
        deidentified: bool = False,
    ) -> None:
        """Save the very PDF that `report` gave."""
        what = "deidentified_report_saved" if deidentified else "report_saved"
        with self._audited_file(path, overwrite, what, [(visit.patient.id, visit.id)]) as file:
            file.write(pdf)

    def printed(self, visit: Visit) -> None:
        self._audit("report_printed", visit)

    def fhir(self, visit: Visit, path: Path, *, overwrite: bool = False) -> None:
        about = [(visit.patient.id, visit.id)]
        with self._audited_file(path, overwrite, "fhir_exported", about) as file:
            file.write(fhir_bundle(visit, self._pdf(visit, False), self._store.now()))

    def strokes(self, visit: Visit, path: Path, *, overwrite: bool = False) -> None:
        """A ZIP of every finished drawing, as InkML and as JSON, with no name or date in it."""
        drawings = visit.drawings()
        if not drawings:
            raise Refusal("This visit has no finished drawing.")
        about = [(visit.patient.id, visit.id)]
        with (
            self._audited_file(path, overwrite, "strokes_exported", about) as file,
            ZipFile(file, "w") as archive,
        ):
            for task, drawing in drawings.items():
                for kind, write in (("inkml", to_inkml), ("json", to_json)):
                    entry = ZipInfo(f"{kind}/{task}.{kind}")
                    archive.writestr(entry, write(drawing.ink), ZIP_DEFLATED)

    def visits_csv(self, path: Path, *, overwrite: bool = False) -> int:
        """Write the newest version of every visit, and return how many there are."""
        ids = self._store.visits.ids()
        patients = {patient.id: patient for patient in self._store.patients.all()}
        about: list[tuple[int | None, int | None]] = []

        def visits() -> Iterator[Visit]:
            for visit_id in ids:
                visit = self._store.visits.get(visit_id, strokes=False)
                about.append((visit.patient.id, visit.id))
                # Consent may have been withdrawn, or a name corrected, since the signing.
                now = patients[visit.patient.id].model_dump(include=_AS_THEY_ARE_NOW)
                yield visit.model_copy(update={"patient": visit.patient.model_copy(update=now)})

        with self._audited_file(path, overwrite, "table_exported", about) as file:
            write_visits(file, visits())
        return len(ids)

    def redcap_dictionary(self, path: Path, *, overwrite: bool = False) -> None:
        what = "dictionary_exported"
        with self._audited_file(path, overwrite, what, [(None, None)]) as file:
            write_dictionary(file)

    def research(self, folder: Path) -> ResearchExport:
        """Into a new or empty folder."""
        return export_research_set(self._store, folder)

    def _pdf(self, visit: Visit, deidentified: bool) -> bytes:
        clinic, earlier = self._store.settings.get(Clinic), self._store.visits.earlier(visit)
        return render_report(visit, clinic=clinic, earlier=earlier, deidentified=deidentified)

    def _audit(self, what: str, visit: Visit) -> None:
        self._store.audit.record(what, visit.patient.id, visit.id)

    @contextmanager
    def _audited_file(
        self, path: Path, overwrite: bool, what: str, about: Sequence[tuple[int | None, int | None]]
    ) -> Iterator[BinaryIO]:
        """The entries are made before the file appears, so that there is no file without them."""
        with atomic_file(path, overwrite=overwrite) as file:
            yield file
            file.flush()
            with self._store.together():
                for patient_id, visit_id in about:
                    self._store.audit.record(what, patient_id, visit_id)
