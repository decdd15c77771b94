"""Every way that a visit leaves the records.

Each is audited. A file appears whole or not at all, and replaces another only with `overwrite`.
A `version` of None is the newest. To export a visit's own results is to see them, which ends blind
scoring; where it only appears beside others, results that nobody has seen are left out.
"""

import hmac
import io
from collections.abc import Callable, Iterable, Iterator, Sequence
from dataclasses import replace
from pathlib import Path
from typing import BinaryIO
from uuid import UUID
from zipfile import ZIP_DEFLATED, ZipFile, ZipInfo

from mcidesk.errors import Refusal
from mcidesk.files import atomic_file, make_folder, partial_path
from mcidesk.findings.values import Case
from mcidesk.ink.ink_json import to_json
from mcidesk.ink.inkml import to_inkml
from mcidesk.language import ENGLISH, speaking, tr
from mcidesk.records.models import Visit
from mcidesk.reports import ReportKind
from mcidesk.reports.fhir import fhir_bundle
from mcidesk.reports.ids import lasting_id
from mcidesk.reports.note import clinical_note
from mcidesk.reports.redcap import write_dictionary, write_records
from mcidesk.reports.visits_csv import write_visits
from mcidesk.workflow import cases, export_journal
from mcidesk.workflow.area import Area
from mcidesk.workflow.export_journal import About
from mcidesk.workflow.preferences import FhirSite
from mcidesk.workflow.research_set import ResearchExport, export_research_set


class Exports(Area):
    def note(self, visit_id: int, *, version: int | None = None) -> str:
        case = self._case(visit_id, version)
        self._store.audit.record("note_copied", *_about(case.visit))
        return clinical_note(case)

    def report(
        self,
        visit_id: int,
        *,
        version: int | None = None,
        deidentified: bool = False,
        kind: ReportKind = "referrer",
    ) -> bytes:
        """The PDF, for a preview."""
        case = self._case(visit_id, version)
        pdf = self._pdf(case, deidentified, kind)
        self._store.audit.record_view("report_previewed", *_about(case.visit))
        return pdf

    def save_report(
        self,
        visit_id: int,
        path: Path,
        *,
        version: int | None = None,
        deidentified: bool = False,
        kind: ReportKind = "referrer",
        overwrite: bool = False,
    ) -> None:
        case = self._case(visit_id, version)
        code = "deidentified_report_saved" if deidentified else "report_saved"
        self._write(
            path, self._pdf(case, deidentified, kind), overwrite, code, [_about(case.visit)]
        )

    def print_report(
        self,
        visit_id: int,
        send: Callable[[bytes], object],
        *,
        version: int | None = None,
        deidentified: bool = False,
        kind: ReportKind = "referrer",
    ) -> None:
        """`send` gives the PDF to a printer, or refuses."""
        case = self._case(visit_id, version)
        pdf = self._pdf(case, deidentified, kind)
        with export_journal.audited(self._store, "report_printed", [_about(case.visit)]):
            send(pdf)

    def fhir(
        self, visit_id: int, path: Path, *, version: int | None = None, overwrite: bool = False
    ) -> None:
        case = self._case(visit_id, version)
        pdf, site = self._pdf(case, False), self._store.settings.get(FhirSite).system
        own = UUID(
            bytes=hmac.digest(self._store.database.secret, b"fhir", "sha256")[:16], version=4
        )
        with speaking(ENGLISH):
            named = case if case.superseded_by else self._as_now(case)
            bundle = fhir_bundle(named, pdf, self._store.now(), site or own.urn, match=bool(site))
        self._write(path, bundle, overwrite, "fhir_exported", [_about(case.visit)])

    def strokes(
        self, visit_id: int, path: Path, *, version: int | None = None, overwrite: bool = False
    ) -> None:
        """A ZIP of every finished page, as InkML and as JSON, with no date or typed name in it."""
        visit = self._store.visits.get(visit_id, version)
        if not visit.drawings():
            raise Refusal(tr("This visit has no finished drawing."))
        data = io.BytesIO()
        with ZipFile(data, "w") as archive:
            for task, drawing in visit.drawings().items():
                for kind, write in (("inkml", to_inkml), ("json", to_json)):
                    entry = ZipInfo(f"{kind}/{task}.{kind}")
                    archive.writestr(entry, write(drawing.ink), ZIP_DEFLATED)
        self._write(path, data.getvalue(), overwrite, "strokes_exported", [_about(visit)])

    def visits_csv(self, path: Path, *, overwrite: bool = False) -> int:
        """Write the newest version of every visit, and return how many there are."""
        return self._table(path, write_visits, overwrite)

    def redcap(self, folder: Path, *, overwrite: bool = False) -> int:
        """The visits and their dictionary. Returns how many visits there are."""
        self._require("export_all")
        make_folder(folder)
        with speaking(ENGLISH):
            write_dictionary(table := io.BytesIO())
        path = folder / "dictionary.csv"
        self._write(path, table.getvalue(), overwrite, "dictionary_exported", [(None, None)])
        return self._table(folder / "visits.csv", write_records, overwrite)

    def fhir_folder(self, folder: Path, *, overwrite: bool = False) -> int:
        """A bundle for each visit whose newest version is signed. Returns how many there are."""
        self._require("export_all")
        make_folder(folder)
        count = 0
        for visit_id in self._store.visits.ids():
            visit = self._store.visits.get(visit_id, strokes=False)
            if visit.signature:
                path = folder / f"visit-{lasting_id(visit)}.json"
                self.fhir(visit_id, path, version=visit.version, overwrite=overwrite)
                count += 1
        return count

    def research(self, folder: Path) -> ResearchExport:
        """Into a new or empty folder."""
        self._require("export_all")
        return export_research_set(self._store, folder)

    def _table(
        self, path: Path, write: Callable[[BinaryIO, Iterable[Case]], None], overwrite: bool
    ) -> int:
        self._require("export_all")
        about: list[About] = []

        def rows() -> Iterator[Case]:
            for visit_id in self._store.visits.ids():
                case = cases.overview(self._store, self._store.visits.get(visit_id, strokes=False))
                about.append(_about(case.visit))
                yield self._as_now(case, "name", "birth_date", "research_consent")

        with speaking(ENGLISH):
            write(table := io.BytesIO(), rows())
        self._write(path, table.getvalue(), overwrite, "table_exported", about)
        return len(about)

    def _as_now(self, case: Case, *details: str) -> Case:
        """Since the signing a number may have been corrected, or two records merged."""
        visit = case.visit
        now = self._store.patients.get(visit.patient.id or 0)
        patient = visit.patient.model_copy(
            update=now.model_dump(include={"uid", "record_number", *details})
        )
        return replace(case, visit=visit.model_copy(update={"patient": patient}))

    def _case(self, visit_id: int, version: int | None) -> Case:
        return cases.read_case(self._store, visit_id, version, results=True)

    def _pdf(self, case: Case, deidentified: bool, kind: ReportKind = "referrer") -> bytes:
        """The referrer's report of a signed version is made once and kept. Superseded, it goes out
        inside a marked one. The others are made from the signed findings each time.
        """
        from mcidesk.reports.pdf.document import render_case, with_original  # slow to load

        visits, visit = self._store.visits, case.visit
        # The version may have been signed since this draft of it was read.
        kept = visit.signature and not deidentified and kind == "referrer"
        sealed = visits.sealed(visit.id, visit.version) if kept else None
        if sealed is None:
            return render_case(case, deidentified=deidentified, kind=kind)
        signed = sealed.pdf
        if signed is None:
            visits.keep_pdf(visit.id, visit.version, render_case(replace(case, superseded_by=None)))
            return self._pdf(case, False)  # which gives another thread's, if that was kept first
        if case.superseded_by:
            return with_original(
                render_case(case), signed, f"as-signed-version-{visit.version}.pdf"
            )
        return signed

    def _write(
        self, path: Path, data: bytes, overwrite: bool, code: str, about: Sequence[About]
    ) -> None:
        """The data is made first, so that a part-written file exists for only a moment."""
        partial = partial_path(path)
        with (
            export_journal.audited(self._store, code, about, partial),
            atomic_file(path, overwrite=overwrite, partial=partial) as file,
        ):
            file.write(data)


def _about(visit: Visit) -> About:
    return visit.patient.id, visit.id
