"""Any drawing file to ink. What a file is, is told by its content and never by its name."""

from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path

from mcidesk.errors import Refusal
from mcidesk.ink.strokes import Ink
from mcidesk.language import tr
from mcidesk.paper.cleaning import trace_picture
from mcidesk.paper.pictures import Pixels, count_pages, read_page
from mcidesk.paper.sheet import find_sheet, inside, square_on
from mcidesk.paper.survey import Blank

DRAWING_SUFFIXES = (
    *(".png", ".jpg", ".jpeg", ".jfif", ".tif", ".tiff", ".bmp", ".webp", ".gif", ".pdf"),
    *(".heic", ".heif", ".hif", ".avif", ".inkml", ".json"),
)
"""For listing folders and for file dialogs; compare in lower case."""
MAX_FILE_MB = 500
MAX_INK_FILE_MB = 20
_BEFORE_TEXT = b"\xef\xbb\xbf\xff\xfe\0 \t\r\n"


def read_drawing(path: Path) -> Ink:
    """The one drawing in a picture, a PDF, InkML or ink JSON."""
    with naming(path):
        ink = read_strokes(path)
        return _trace_only_page(path) if ink is None else ink


@contextmanager
def naming(path: Path | str) -> Iterator[None]:
    """Whatever goes wrong with a file inside this block is refused in that file's name."""
    try:
        yield
    except Refusal as refusal:
        raise (Blank if isinstance(refusal, Blank) else Refusal)(f"{path}: {refusal}") from refusal
    except OSError as error:
        raise Refusal(
            tr("{path}: cannot be read ({cause})", path=path, cause=error.strerror)
        ) from error


def not_scored(path: Path | str, reason: str) -> Refusal:
    return Refusal(tr("{path}: not scored, because {reason}", path=path, reason=reason))


def read_strokes(path: Path) -> Ink | None:
    """The ink in an InkML or JSON file; None if the file is neither, and so may be a picture."""
    size_mb = path.stat().st_size / 1e6
    if not path.is_file():
        raise Refusal(tr("not a file"))
    if not size_mb:
        raise Refusal(tr("the file is empty"))
    with path.open("rb") as file:
        first = file.read(256).lstrip(_BEFORE_TEXT)[:1]
    is_text = first in (b"{", b"<")
    if size_mb > (limit_mb := MAX_INK_FILE_MB if is_text else MAX_FILE_MB):
        raise Refusal(
            tr(
                "the file is {size_mb:.0f} MB, and the limit is {limit_mb} MB",
                size_mb=size_mb,
                limit_mb=limit_mb,
            )
        )
    if not is_text:
        return None
    from mcidesk.ink import ink_json, inkml  # pictures, which are commoner, start sooner without

    ink = (ink_json.from_json if first == b"{" else inkml.from_inkml)(path.read_bytes())
    if not ink.strokes:
        raise Blank
    return ink


def trace_page(pixels: Pixels) -> Ink:
    """The strokes in a scan, or on the sheet of paper in a photo."""
    corners = find_sheet(pixels)
    return trace_picture(pixels if corners is None else square_on(pixels, inside(corners)))


def _trace_only_page(path: Path) -> Ink:
    pages = count_pages(path)
    if pages > 1:
        raise Refusal(
            tr(
                "it has {pages} pages: save the one with this drawing on its own, or give it "
                "as --page",
                pages=pages,
            )
        )
    return trace_page(read_page(path))
