"""`mcidesk screen`. One person's path imports nothing that only a folder or a PDF needs."""

import json
import sys
from collections.abc import Iterator, Mapping, Sequence
from pathlib import Path

from mcidesk.cli.results import COLUMNS, as_fields, as_row, as_text
from mcidesk.errors import Refusal
from mcidesk.files import atomic_file, write_atomically
from mcidesk.language import ENGLISH, speaking
from mcidesk.reports.spreadsheet import Cell, write_csv
from mcidesk.scoring import encoder
from mcidesk.scoring.scorer import Scorer
from mcidesk.tasks.spec import Measured
from mcidesk.workflow.file_screening import as_visit, assess_files, files_of, subjects_in


def screen_person(
    scorer: Scorer,
    files: Mapping[str, Path],
    pages: Sequence[Path],
    *,
    as_json: bool,
    pdf: Path | None,
    appendix: bool = False,
) -> None:
    _fetch_encoder(scorer)
    drawings, assessment = assess_files(scorer, files, pages)
    if pdf:
        from mcidesk.reports.pdf.document import render_report

        report = render_report(
            as_visit(drawings, assessment), kind="technical" if appendix else "referrer"
        )
        write_atomically(pdf, report, overwrite=True)
    if as_json:
        with speaking(ENGLISH):
            print(json.dumps(as_fields(assessment), indent=2))
    else:
        from mcidesk.findings.derive import derive

        print(as_text(derive(as_visit(drawings, assessment), measure=lambda *_: Measured())))


def screen_folder(scorer: Scorer, folder: Path, csv: Path) -> None:
    from mcidesk.cli.progress import progress_bar

    people = subjects_in(folder)
    _fetch_encoder(scorer)
    scorer.load()  # a damaged bundle is nobody's own problem: it stops the run
    problems = 0

    def rows() -> Iterator[Sequence[Cell]]:
        nonlocal problems
        yield COLUMNS
        with progress_bar(counted=True) as bar:
            for name, places in bar.track(people.items(), description="Screening"):
                try:
                    row = as_row(assess_files(scorer, files_of(*places))[1])
                except Refusal as refusal:
                    problems += 1
                    row = {"problem": str(refusal)}
                row["subject"] = name
                yield [row.get(column) for column in COLUMNS]

    with atomic_file(csv, overwrite=True) as file:
        write_csv(file, rows(), for_excel=False)
    summary = f"{csv}: {len(people) - problems} of {len(people)} people scored"
    if problems:
        summary += "; the column `problem` says why the rest were not"
    if problems == len(people):
        raise Refusal(summary)
    print(summary, file=sys.stderr)


def _fetch_encoder(scorer: Scorer) -> None:
    if scorer.needs_encoder and not encoder.is_installed():
        from mcidesk.cli.progress import download_encoder

        download_encoder()
