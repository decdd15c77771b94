"""`mcidesk records`: checking, backing up, sharing and exporting without the window."""

import sys
from collections import Counter
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import TYPE_CHECKING, Annotated

import typer

from mcidesk.errors import Refusal

if TYPE_CHECKING:
    from mcidesk.workflow.door import Door

app = typer.Typer(
    help="Check, back up, share or export the records. The app must be closed.",
    rich_markup_mode=None,
)

User = Annotated[
    str | None, typer.Option(metavar="NAME", help="Your account; needless if there is only one.")
]
FromStdin = Annotated[
    bool, typer.Option("--passphrase-stdin", help="Read the passphrase from standard input.")
]
Overwrite = Annotated[bool, typer.Option("--overwrite", help="Replace the output.")]


@app.command()
def verify(user: User = None, from_stdin: FromStdin = False) -> None:
    """Check every page of the records, and the audit trail."""
    from mcidesk.workflow.audit import verdict

    with _unlocked(user, from_stdin) as door, _bar("Checking") as progress:
        check = door.backups.verify(progress)
    if check.fault:
        raise Refusal(verdict(check))
    print(f"Every page passed its check. {verdict(check)}")


@app.command()
def backup(
    out: Annotated[Path, typer.Argument(metavar="OUT", help="A file, or a folder to put one in.")],
    user: User = None,
    from_stdin: FromStdin = False,
    overwrite: Overwrite = False,
) -> None:
    """Write one encrypted file, from which the app can restore."""
    from mcidesk.records.models import BACKUP_SUFFIX

    with _unlocked(user, from_stdin) as door, _bar("Backing up") as progress:
        if out.is_dir():
            out /= f"mcidesk-{door.now():%Y-%m-%d-%H%M%S}{BACKUP_SUFFIX}"
        door.backups.back_up(out, overwrite=overwrite, progress=progress)
    print(f"Saved {out}")


@app.command()
def sync(user: User = None, from_stdin: FromStdin = False) -> None:
    """Exchange changes with the clinic's other tablets, through its server."""
    with _unlocked(user, from_stdin) as door, _bar("Sharing") as progress:
        outcome, to_settle = door.sharing.exchange(progress), door.sharing.state().to_settle
    for verb, keys in (("Sent", outcome.sent), ("Received", outcome.received)):
        kinds = Counter(key.partition("/")[0] for key in keys)
        print(f"{verb}: patients {kinds['patient']:,}, visits {kinds['visit']:,}")
    if outcome.went_back:
        print("The server had gone back to an earlier state. What it lacked was sent again.")
    if to_settle:
        print(f"Changed on two tablets at once, to settle in the app: {to_settle:,}")


@app.command()
def export(
    csv: Annotated[Path | None, typer.Option(metavar="FILE", help="A row for each visit.")] = None,
    redcap: Annotated[
        Path | None, typer.Option(metavar="FOLDER", help="The visits and a data dictionary.")
    ] = None,
    fhir: Annotated[
        Path | None, typer.Option(metavar="FOLDER", help="A bundle for each signed visit.")
    ] = None,
    user: User = None,
    from_stdin: FromStdin = False,
    overwrite: Overwrite = False,
) -> None:
    """Export the visits. The files are not encrypted."""
    if sum(place is not None for place in (csv, redcap, fhir)) != 1:
        raise Refusal("give one of --csv FILE, --redcap FOLDER and --fhir FOLDER")
    with _unlocked(user, from_stdin) as door, _bar("Exporting"):
        if csv:
            count = door.exports.visits_csv(csv, overwrite=overwrite)
        elif redcap:
            count = door.exports.redcap(redcap, overwrite=overwrite)
        elif fhir:
            count = door.exports.fhir_folder(fhir, overwrite=overwrite)
    print(f"Saved {count:,} visit{'' if count == 1 else 's'} in {csv or redcap or fhir}")


@contextmanager
def _unlocked(user: str | None, from_stdin: bool) -> Iterator["Door"]:
    from mcidesk.workflow.door import Door

    with Door.at() as door:
        if not door.exists:
            raise Refusal("there are no records on this computer yet; the app creates them")
        if user is None and len(door.people.names()) != 1:
            raise Refusal("say who you are with --user NAME")
        if not (from_stdin or sys.stdin.isatty()):
            raise Refusal("there is no terminal to ask for the passphrase; add --passphrase-stdin")
        passphrase = _first_line() if from_stdin else _ask()
        with _bar("Unlocking") as progress:
            door.people.unlock(user, passphrase, progress)
        yield door


def _first_line() -> str:
    """As UTF-8 whatever the console's code page, with or without the mark that PowerShell adds."""
    return sys.stdin.buffer.readline().decode("utf-8-sig", "replace").rstrip("\r\n")


def _ask() -> str:
    return typer.prompt("Passphrase", hide_input=True, err=True)


@contextmanager
def _bar(title: str) -> Iterator[Callable[[float], None]]:
    from mcidesk.cli.progress import progress_bar

    with progress_bar() as bar:
        task = bar.add_task(title, total=None)
        yield lambda done: bar.update(task, completed=done, total=1)
