"""The public data sets, and downloading them."""

import hashlib
import http.client
import shutil
import sys
import urllib.request
from collections.abc import Callable
from dataclasses import dataclass
from pathlib import Path

import typer

from mcidesk import paths
from mcidesk.errors import Refusal
from trainer.data.archives import unpack
from trainer.data.handwriting import gather_handwriting
from trainer.progress import progress_bar

_TIMEOUT_S = 60
_CHUNK_BYTES = 1 << 16
_TRIPLETS = "https://github.com/cccnlab/MCI-multiple-drawings/raw/main"
_UCI = "https://archive.ics.uci.edu/static/public"
_PUBLIC_LABELS_SHA256 = "2dd8d883706a4ad89659d92a361f8dc17161b3e5e8743fbaa5b2f3240a210b8c"


@dataclass(frozen=True)
class PublicSet:
    name: str
    contents: str
    credit: str
    terms: str
    addresses: tuple[str, ...]
    """Of its files. A mirror holds them all in one folder, under the same names."""
    gather: Callable[[Path], None] = lambda folder: None

    @property
    def folder(self) -> Path:
        return paths.cache() / "data" / self.name


PUBLIC_SETS: dict[str, PublicSet] = {
    "triplets": PublicSet(
        "triplets",
        "a clock, a cube and a trail by each of 918 people, with their MoCA totals",
        "the public set of Ruengchaijatuporn et al. 2022, drawn on a tablet at one hospital in "
        "Bangkok (github.com/cccnlab/MCI-multiple-drawings)",
        "Published for research, with no licence file. Ask its authors before any other use.",
        (f"{_TRIPLETS}/images.zip", f"{_TRIPLETS}/label.csv"),
    ),
    "clocks": PublicSet(
        "clocks",
        "3,108 clocks with Shulman grades",
        "the public set of Raksasat et al. 2023 (github.com/cccnlab/CDT-API-Network)",
        "Read the terms at that address, and ask its authors before any use but research.",
        ("https://github.com/cccnlab/CDT-API-Network/raw/HEAD/clock_shulman.zip",),
    ),
    "handwriting": PublicSet(
        "handwriting",
        "handwritten Arabic and Thai digits, from which the readers' clocks are composed",
        "Alpaydin and Alimoglu (UCI data set 81), and github.com/kittinan/thai-handwriting-number",
        "CC BY 4.0, and the MIT licence.",
        (
            f"{_UCI}/81/pen+based+recognition+of+handwritten+digits.zip",
            "https://github.com/kittinan/thai-handwriting-number/archive/HEAD.zip",
        ),
        gather_handwriting,
    ),
}


def fetch(public: PublicSet, mirror: str | None = None) -> Path:
    """Download and unpack a set, from its publishers or a mirror, whole or not at all."""
    partial = public.folder.with_suffix(".part")
    shutil.rmtree(partial, ignore_errors=True)
    partial.mkdir(parents=True)
    try:
        for address in public.addresses:
            name = address.rpartition("/")[2]
            _download(f"{mirror.rstrip('/')}/{name}" if mirror else address, partial / name)
            if name.endswith(".zip"):
                unpack(partial / name, partial)
                (partial / name).unlink()
        public.gather(partial)
        shutil.rmtree(public.folder, ignore_errors=True)
        return partial.rename(public.folder)
    finally:
        shutil.rmtree(partial, ignore_errors=True)


def fetched(name: str) -> Path:
    """A set's folder. At a terminal, one that is absent is offered for download."""
    public = PUBLIC_SETS[name]
    if not public.folder.exists():
        if not sys.stdin.isatty():
            raise Refusal(
                f"no data: name yours with --data, or run: python -m trainer fetch {name}"
            )
        show_terms(public)
        typer.confirm("Download it now?", abort=True)
        fetch(public)
    return public.folder


def show_terms(public: PublicSet) -> None:
    print(f"{public.name}: {public.contents}\n  Credit: {public.credit}\n  Terms: {public.terms}")


def public_credit(folder: Path, labels: Path | None) -> str | None:
    """The credit that is due, if these are recognisably one of the public sets."""
    if labels and hashlib.sha256(labels.read_bytes()).hexdigest() == _PUBLIC_LABELS_SHA256:
        return PUBLIC_SETS["triplets"].credit
    return next((s.credit for s in PUBLIC_SETS.values() if folder.is_relative_to(s.folder)), None)


def _download(url: str, path: Path) -> None:
    try:
        with urllib.request.urlopen(url, timeout=_TIMEOUT_S) as reply, path.open("wb") as file:
            size = reply.length
            with progress_bar(f"Downloading {path.name}", size) as reach:
                while chunk := reply.read(_CHUNK_BYTES):
                    file.write(chunk)
                    reach(file.tell())
            if size is not None and file.tell() != size:
                raise Refusal(f"{url}: the download broke off; try again")
    except (OSError, ValueError, http.client.HTTPException) as error:
        raise Refusal(f"{url}: cannot be downloaded ({getattr(error, 'reason', error)})") from error
