"""Picture and PDF files, however they were saved, to upright 8-bit pixels without metadata."""

import math
import struct
import threading
import warnings
from collections.abc import Iterator
from contextlib import contextmanager
from functools import cache
from importlib import import_module
from pathlib import Path
from typing import TYPE_CHECKING

import cv2
import numpy as np
from numpy.typing import NDArray
from PIL import Image, ImageOps

from mcidesk.errors import Refusal
from mcidesk.language import later, tr
from mcidesk.paper.jpeg import with_height

if TYPE_CHECKING:
    import pypdfium2

Pixels = NDArray[np.uint8]
"""(height, width) grey, or (height, width, 3) red, green and blue."""

MAX_MEGAPIXELS = 80
MAX_PHOTO_MEGAPIXELS = 55
"""For WebP, HEIC and AVIF, whose decoders take up to 16 bytes a pixel."""
MAX_SIDE_PX = 30_000
MAX_PAGES = 200
_KEPT_SIDE_PX = 3600
"""Larger pictures are reduced: this is A4 at 300 dpi, where the finest pen is 3 pixels wide."""
_SIGNATURES = {
    b"\x89PNG": "PNG",
    b"\xff\xd8\xff": "JPEG",
    b"BM": "BMP",
    b"GIF8": "GIF",
    **dict.fromkeys((b"II*\0", b"MM\0*", b"II+\0", b"MM\0+"), "TIFF"),
}
_HEIF_BRANDS = (b"heic", b"heix", b"heim", b"heis", b"hevc", b"hevx", b"mif1", b"msf1")
_PHOTO_FORMATS = ("WEBP", "HEIF", "AVIF")
_NOT_A_PICTURE = later(
    "not a picture (PNG, JPEG, HEIC, AVIF, TIFF, BMP, WebP, GIF), a PDF or an ink file"
)
_SUBFILE_TYPE, _ORIENTATION = 254, 274
_STRETCHES = (1.02, 4.2)
"""A pixel's long side over its short one. Less is rounding, and more a tag filled in wrongly."""
_DAMAGED = later("the picture is damaged or cut short")

PDFIUM_LOCK = threading.Lock()
"""PDFium may be called by one thread at a time, even for different documents."""


def count_pages(path: Path) -> int:
    if (kind := _format(path)) == "PDF":
        with _open_pdf(path) as document:
            pages = len(document)
    elif kind in ("TIFF", "GIF"):
        with _open_picture(path, kind) as image:
            pages = len(_frames(image))
    else:
        # A photo may hold further frames, but they are previews, depth maps and bursts.
        pages = 1
    if pages > MAX_PAGES:
        raise Refusal(
            tr(
                "it has {pages} pages, and the limit is {max_pages}",
                pages=pages,
                max_pages=MAX_PAGES,
            )
        )
    return pages


def read_page(path: Path, index: int = 0) -> Pixels:
    if (kind := _format(path)) == "PDF":
        return render_pdf(path, index, _KEPT_SIDE_PX)
    with _open_picture(path, kind) as image:
        if kind in ("TIFF", "GIF"):
            image.seek(_frames(image)[index])
        stretch = _stretch(image)
        width, height = image.size
        megapixels = MAX_PHOTO_MEGAPIXELS if image.format in _PHOTO_FORMATS else MAX_MEGAPIXELS
        if width * height > megapixels * 1e6 or max(width, height) > MAX_SIDE_PX:
            raise Refusal(
                tr(
                    "the picture is {width:,} × {height:,} pixels; {limits}",
                    width=width,
                    height=height,
                    limits=_limits(),
                )
            )
        factor = math.ceil(max(image.size) / _KEPT_SIDE_PX)
        image.draft(None, (max(1, width // factor), max(1, height // factor)))
        image.load()
        small = _squared(_reduced(image), stretch)
        # Only now, so that the turned copy is a small one. Pillow turns a TIFF as it loads it.
        small.getexif().update(image.getexif())
        ImageOps.exif_transpose(small, in_place=True)
        return _opaque(small)


def render_pdf(pdf: Path | bytes, index: int, side_px: int) -> Pixels:
    with _open_pdf(pdf) as document:
        page = document[index]
        bitmap = page.render(scale=side_px / max(page.get_size()), rev_byteorder=True)
        return np.array(bitmap.to_numpy()[..., :3])


def _limits() -> str:
    return tr(
        "the limit is {most} megapixels ({photo} for WebP, HEIC and AVIF) "
        "and {side:,} pixels a side",
        most=MAX_MEGAPIXELS,
        photo=MAX_PHOTO_MEGAPIXELS,
        side=MAX_SIDE_PX,
    )


def _format(path: Path) -> str:
    """Told here and not by Pillow, so that only the one decoder is loaded."""
    with path.open("rb") as file:
        head = file.read(1024)
    for signature, kind in _SIGNATURES.items():
        if head.startswith(signature):
            return kind
    if head[8:12] == b"WEBP":
        return "WEBP"
    if head[4:8] == b"ftyp":
        brands = head[8 : int.from_bytes(head[:4])]
        if b"avif" in brands or b"avis" in brands:
            return "AVIF"
        if brands.startswith(_HEIF_BRANDS):
            return "HEIF"
    if b"%PDF-" in head:
        return "PDF"
    raise Refusal(tr(_NOT_A_PICTURE))


@cache
def _load_decoder(kind: str) -> None:
    if kind == "HEIF":
        from pi_heif import register_heif_opener

        register_heif_opener(thumbnails=False, depth_images=False, aux_images=False)
    else:
        import_module(f"PIL.{'WebP' if kind == 'WEBP' else kind.title()}ImagePlugin")


@contextmanager
def _open_pdf(path: Path | bytes) -> Iterator["pypdfium2.PdfDocument"]:
    import pypdfium2

    try:
        with PDFIUM_LOCK, pypdfium2.PdfDocument(path) as document:
            yield document
    except pypdfium2.PdfiumError as error:
        if error.err_code == pypdfium2.raw.FPDF_ERR_PASSWORD:
            raise Refusal(tr("the PDF is protected by a password")) from error
        raise Refusal(tr("the PDF is damaged or cut short")) from error


@contextmanager
def _open_picture(path: Path, kind: str) -> Iterator[Image.Image]:
    _load_decoder(kind)
    try:
        # Given a name, Pillow maps an uncompressed TIFF into memory, and scrambles a turned one.
        with (
            path.open("rb") as file,
            warnings.catch_warnings(action="ignore"),
            Image.open(with_height(file), formats=[kind]) as image,
        ):
            yield image
    except Image.DecompressionBombError as error:
        raise Refusal(tr("the picture is too large; {limits}", limits=_limits())) from error
    except (
        OSError,
        SyntaxError,
        ValueError,
        TypeError,
        EOFError,
        RuntimeError,
        struct.error,
    ) as error:
        raise Refusal(tr(_DAMAGED)) from error


def _frames(image: Image.Image) -> list[int]:
    """Those that are pages. Some scanners put a thumbnail beside each page of a TIFF."""
    count = getattr(image, "n_frames", 1)
    if image.format != "TIFF" or not 1 < count <= 2 * MAX_PAGES:
        return list(range(count))
    pages = []
    for frame in range(count):
        image.seek(frame)
        if not image.getexif().get(_SUBFILE_TYPE, 0) & 1:
            pages.append(frame)
    return pages or [0]


def _stretch(image: Image.Image) -> float:
    """A pixel's height over its width, as it will be once loaded: 2 in a fax of 204 × 98 dpi."""
    stated = (image.info.get(key) for key in ("dpi", "resolution", "aspect", "jfif_density"))
    across, down = map(float, next(filter(None, stated), (1, 1)))
    least, most = _STRETCHES
    if not (across > 0 and down > 0 and least < max(across / down, down / across) < most):
        return 1.0
    on_its_side = image.format == "TIFF" and image.getexif().get(_ORIENTATION, 1) > 4
    return down / across if on_its_side else across / down


def _squared(image: Image.Image, stretch: float) -> Image.Image:
    if stretch == 1:
        return image
    size = np.multiply(image.size, (max(1, 1 / stretch), max(1, stretch)))
    width, height = np.ceil(size * min(1, _KEPT_SIDE_PX / size.max())).astype(int).tolist()
    return image.resize((width, height), Image.Resampling.BILINEAR)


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
    factor = math.ceil(max(image.size) / _KEPT_SIDE_PX)
    return image.reduce(factor) if factor > 1 else image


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
