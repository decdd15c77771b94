"""Picture and PDF files, however they were saved, to upright 8-bit pixels without metadata."""

import math
import struct
import threading
import warnings
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import TYPE_CHECKING

import cv2
import numpy as np
from numpy.typing import NDArray
from PIL import Image, ImageOps, UnidentifiedImageError

from mcidesk.errors import Refusal

if TYPE_CHECKING:
    import pypdfium2

Pixels = NDArray[np.uint8]
"""(height, width) grey, or (height, width, 3) red, green and blue."""

MAX_MEGAPIXELS = 80
MAX_WEBP_MEGAPIXELS = 55
"""Its decoder takes 16 bytes a pixel."""
MAX_SIDE_PX = 30_000
MAX_PAGES = 200
_KEPT_SIDE_PX = 3600
"""Larger pictures are reduced: this is A4 at 300 dpi, where the finest pen is 3 pixels wide."""
_FORMATS = ("PNG", "JPEG", "BMP", "GIF", "TIFF", "WEBP")
_SIGNATURES = (b"\x89PNG", b"\xff\xd8\xff", b"II*\0", b"MM\0*")
_DAMAGED = "the picture is damaged or cut short"
_TOO_LARGE = (
    f"the limit is {MAX_MEGAPIXELS} megapixels ({MAX_WEBP_MEGAPIXELS} for WebP) "
    f"and {MAX_SIDE_PX:,} pixels a side"
)

PDFIUM_LOCK = threading.Lock()
"""PDFium may be called by one thread at a time, even for different documents."""


def count_pages(path: Path) -> int:
    if _is_pdf(path):
        with _open_pdf(path) as document:
            pages = len(document)
    else:
        with _open_picture(path) as image:
            # A phone's JPEG may hold further frames, but they are previews and depth maps.
            pages = 1 if image.format == "MPO" else getattr(image, "n_frames", 1)
    if pages > MAX_PAGES:
        raise Refusal(f"it has {pages} pages, and the limit is {MAX_PAGES}")
    return pages


def read_page(path: Path, index: int = 0) -> Pixels:
    if _is_pdf(path):
        with _open_pdf(path) as document:
            page = document[index]
            bitmap = page.render(scale=_KEPT_SIDE_PX / max(page.get_size()), rev_byteorder=True)
            return np.array(bitmap.to_numpy()[..., :3])
    with _open_picture(path) as image:
        image.seek(index)
        width, height = image.size
        megapixels = MAX_WEBP_MEGAPIXELS if image.format == "WEBP" else MAX_MEGAPIXELS
        if width * height > megapixels * 1e6 or max(width, height) > MAX_SIDE_PX:
            raise Refusal(f"the picture is {width:,} × {height:,} pixels; {_TOO_LARGE}")
        factor = math.ceil(max(image.size) / _KEPT_SIDE_PX)
        image.draft(None, (max(1, width // factor), max(1, height // factor)))
        image.load()
        small = _reduced(image)
        # Only now, so that the turned copy is a small one. Pillow turns a TIFF as it loads it.
        small.getexif().update(image.getexif())
        ImageOps.exif_transpose(small, in_place=True)
        return _opaque(small)


def _head(path: Path) -> bytes:
    with path.open("rb") as file:
        return file.read(1024)


def _is_pdf(path: Path) -> bool:
    head = _head(path)
    return b"%PDF-" in head and not head.startswith(_SIGNATURES)


@contextmanager
def _open_pdf(path: Path) -> Iterator["pypdfium2.PdfDocument"]:
    import pypdfium2

    try:
        with PDFIUM_LOCK, pypdfium2.PdfDocument(path) as document:
            yield document
    except pypdfium2.PdfiumError as error:
        if error.err_code == pypdfium2.raw.FPDF_ERR_PASSWORD:
            raise Refusal("the PDF is protected by a password") from error
        raise Refusal("the PDF is damaged or cut short") from error


@contextmanager
def _open_picture(path: Path) -> Iterator[Image.Image]:
    try:
        # Given a name, Pillow maps an uncompressed TIFF into memory, and scrambles a turned one.
        with (
            path.open("rb") as file,
            warnings.catch_warnings(action="ignore"),
            Image.open(file, formats=_FORMATS) as image,
        ):
            yield image
    except Image.DecompressionBombError as error:
        raise Refusal(f"the picture is too large; {_TOO_LARGE}") from error
    except UnidentifiedImageError as error:
        raise Refusal(_why_unidentified(_head(path))) from error
    except (OSError, SyntaxError, ValueError, TypeError, EOFError, struct.error) as error:
        raise Refusal(_DAMAGED) from error


def _why_unidentified(head: bytes) -> str:
    if head.startswith(_SIGNATURES) or head[8:12] == b"WEBP":
        return _DAMAGED
    if head[4:12] in (b"ftypheic", b"ftypheix", b"ftypmif1", b"ftypavif"):
        return "HEIC and AVIF photos cannot be read: save it as JPEG"
    return "not a picture (PNG, JPEG, TIFF, BMP, WebP, GIF), a PDF or an ink file"


def _reduced(image: Image.Image) -> Image.Image:
    """In 8-bit grey or colour, with any transparency as alpha, and no larger than is useful."""
    if image.mode.startswith(("I", "F")):
        # Scanners fill 10, 12 or 16 of the bits, and Pillow's own conversion clips at 255.
        values = np.asarray(image)
        image = Image.fromarray(
            cv2.convertScaleAbs(values.astype(np.float32), alpha=255 / (float(values.max()) or 1))
        )
    grey = image.mode in ("1", "L", "LA")
    mode = ("L" if grey else "RGB") + ("A" if image.has_transparency_data else "")
    if image.mode not in (mode, "CMYK"):
        image = image.convert(mode)
    return image.reduce(math.ceil(max(image.size) / _KEPT_SIDE_PX))


def _opaque(image: Image.Image) -> Pixels:
    """Laid on white; or on black, if all that is on the transparent sheet is light ink."""
    if not image.has_transparency_data:
        return np.asarray(image.convert("RGB") if image.mode == "CMYK" else image)
    alpha = image.getchannel("A")
    covered = np.asarray(alpha) > 127
    light_ink = 0 < covered.mean() < 0.3 and np.asarray(image.convert("L"))[covered].min() > 200
    page = Image.new("RGB", image.size, "black" if light_ink else "white")
    page.paste(image, mask=alpha)
    return np.asarray(page)
