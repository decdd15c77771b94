"""The `mcidesk` command. Each sub-command imports its own libraries, to keep the launch quick."""

import sys
from enum import StrEnum
from pathlib import Path
from typing import Annotated

import typer

from mcidesk import __version__
from mcidesk.cli import records
from mcidesk.errors import Refusal
from mcidesk.language import set_language

app = typer.Typer(add_completion=False, pretty_exceptions_enable=False, rich_markup_mode=None)
app.add_typer(records.app, name="records")


class DeviceChoice(StrEnum):
    auto = "auto"
    cpu = "cpu"
    gpu = "gpu"


class LanguageChoice(StrEnum):
    en = "en"
    es = "es"
    th = "th"


class PaperChoice(StrEnum):
    A4 = "A4"
    Letter = "Letter"


def _file(text: str) -> typer.models.OptionInfo:
    return typer.Option(metavar="FILE", help=text)


DeviceOption = Annotated[DeviceChoice, typer.Option(help="The processor that runs the models.")]
ModelOption = Annotated[
    list[Path] | None,
    typer.Option(
        metavar="DIR", help="Use this bundle, or `prompt-tuning`, in place of the usual one."
    ),
]


@app.callback(invoke_without_command=True)
def window(
    context: typer.Context,
    demo: Annotated[
        bool, typer.Option("--demo", help="Use made-up patients; keep nothing.")
    ] = False,
    version: Annotated[bool, typer.Option("--version", help="Print the version.")] = False,
) -> None:
    """MCI Desk, a research screening aid. With no command, it opens the app."""
    if version:
        print(f"MCI Desk {__version__}")
        raise typer.Exit
    if context.invoked_subcommand is None:
        from mcidesk.cli.display import require_display

        require_display()
        from mcidesk.ui.app import run

        raise typer.Exit(run(demo))


@app.command()
def screen(
    folder: Annotated[
        Path | None, typer.Argument(help="A sub-folder for each person, or P001_clock.png …")
    ] = None,
    clock: Annotated[Path | None, _file("The clock drawing.")] = None,
    cube: Annotated[Path | None, _file("The cube copy.")] = None,
    trail: Annotated[Path | None, _file("The short trail.")] = None,
    rocf: Annotated[Path | None, _file("The Rey-Osterrieth figure.")] = None,
    page: Annotated[
        list[Path] | None, _file("A whole sheet, or a PDF of several; the drawings are found.")
    ] = None,
    json: Annotated[bool, typer.Option("--json", help="Print JSON in place of text.")] = False,
    pdf: Annotated[Path | None, _file("Write the report here.")] = None,
    appendix: Annotated[
        bool, typer.Option("--appendix", help="Add the technical appendix to the report.")
    ] = False,
    csv: Annotated[Path | None, _file("For a folder: write the table here.")] = None,
    overwrite: Annotated[bool, typer.Option("--overwrite", help="Replace the output.")] = False,
    model: ModelOption = None,
    device: DeviceOption = DeviceChoice.auto,
    language: Annotated[
        LanguageChoice, typer.Option(help="Of one person's text and PDF.")
    ] = LanguageChoice.en,
) -> None:
    """Score one person's drawings, or a folder of people."""
    set_language(LanguageChoice.en if folder else language.value)  # a table is data
    given = {"clock": clock, "cube": cube, "trail": trail, "rocf_copy": rocf}
    files = {task: path for task, path in given.items() if path}
    if folder and (files or page or json or pdf or not csv):
        raise Refusal(f"{folder}: a folder takes --csv FILE; the other options are for one person")
    if not folder and (csv or not (files or page)):
        raise Refusal(
            "give --page, --clock, --cube, --trail or --rocf for one person, or FOLDER --csv FILE"
        )
    if appendix and not pdf:
        raise Refusal("--appendix needs --pdf FILE")
    if output := csv or pdf:
        _check_output(output, overwrite)

    from mcidesk.cli import screen as screening
    from mcidesk.scoring import library
    from mcidesk.scoring.scorer import Scorer

    scorer = Scorer(device.value, library.in_use(model or ()))
    if folder and csv:
        screening.screen_folder(scorer, folder, csv)
    else:
        screening.screen_person(scorer, files, page or (), as_json=json, pdf=pdf, appendix=appendix)


@app.command()
def sheets(
    pdf: Annotated[Path, _file("Write the sheets here.")],
    language: Annotated[str, typer.Option(metavar="L", help="Such as en, es or th.")] = "en",
    paper: Annotated[PaperChoice, typer.Option(case_sensitive=False)] = PaperChoice.A4,
    test: Annotated[
        list[str] | None,
        typer.Option(metavar="ID", help="Only this test, such as clock. May be repeated."),
    ] = None,
    overwrite: Annotated[bool, typer.Option("--overwrite", help="Replace the output.")] = False,
) -> None:
    """Make blank test sheets to print."""
    _check_output(pdf, overwrite)
    from mcidesk.cli.sheets import write_sheets

    write_sheets(pdf, test or [], language, paper.value)


@app.command()
def doctor(model: ModelOption = None, device: DeviceOption = DeviceChoice.auto) -> None:
    """Check the models, the compute device and the store."""
    from mcidesk.cli.doctor import examine

    examine(device.value, model or [])


@app.command()
def encoder(
    source: Annotated[
        Path | None, typer.Option("--from", metavar="FOLDER", help="Install from here, offline.")
    ] = None,
) -> None:
    """Download the image encoder that some models need, or install it from a folder."""
    from mcidesk.cli.progress import download_encoder
    from mcidesk.scoring.encoder import install_from, weights_file

    if source:
        install_from(source)
    else:
        download_encoder()
    print(f"The encoder is installed at {weights_file()}")


@app.command(hidden=True)
def try_gpus(bundle: Path) -> None:
    from mcidesk.scoring.gpu_trial import answer

    print(answer(bundle), flush=True)


def _check_output(path: Path, overwrite: bool) -> None:
    """Ask or refuse before the work is done, not after."""
    if path.is_dir() or not path.parent.is_dir():
        raise Refusal(f"{path}: cannot be written (give a file in a folder that exists)")
    if path.exists() and not overwrite:
        asked = sys.stdin.isatty() and typer.confirm(f"Replace {path}?", err=True)
        if not asked:
            raise Refusal(f"{path}: already exists; add --overwrite to replace it")


def main() -> None:
    try:
        app(prog_name="mcidesk")
    except Refusal as refusal:
        sys.exit(f"mcidesk: {' '.join(str(refusal).splitlines())}")
