"""A drawing is read alike however it was saved, and what is no drawing is refused by name."""

import struct
import zlib
from dataclasses import replace

import cv2
import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from PIL import Image, ImageOps
from reportlab.pdfgen.canvas import Canvas

from mcidesk.errors import Refusal
from mcidesk.ink.ink_json import to_json
from mcidesk.ink.inkml import to_inkml
from mcidesk.ink.strokes import Ink
from mcidesk.paper import reading
from mcidesk.paper.reading import read_drawing, trace_page
from mcidesk.scoring.scorer import Scorer
from mcidesk.workflow.file_screening import people_in
from tests.benchmarks.saving import changes, pictures_of
from tests.support import paper
from tests.support.paper import WAYS, house, mismatch, saved

CLEAN = paper.picture_of(house())
WHITE = np.full((600, 450), 245, np.uint8)


@pytest.fixture
def read(tmp_path):
    def read(data, name="drawing.png"):
        (tmp_path / name).write_bytes(data)
        return read_drawing(tmp_path / name)

    return read


@pytest.fixture
def refusal(read):
    def refusal(data):
        with pytest.raises(Refusal) as caught:
            read(data)
        assert "drawing.png: " in str(caught.value)
        assert "\n" not in str(caught.value)
        return str(caught.value)

    return refusal


@pytest.mark.parametrize("way", WAYS)
def test_a_drawing_is_the_same_however_it_was_saved(read, way):
    ink = read(WAYS[way](CLEAN), "SCAN.JPG")
    assert ink.source == "paper"
    if way in ("A far dot", "A pen test in the corner"):  # traced, for the finder to set aside
        drawn = tuple(s for s in ink.strokes if s.xy_mm.max() < 160)
        assert len(drawn) < len(ink.strokes)
        ink = replace(ink, strokes=drawn)
    assert mismatch(ink, house()) < 0.01


@pytest.mark.parametrize("kind", ["JPEG", "TIFF", "PNG", "WEBP", "AVIF"])
@pytest.mark.parametrize("orientation", range(2, 9))
def test_every_exif_orientation_is_undone_once(read, kind, orientation):
    image = Image.fromarray(np.pad(CLEAN, ((0, 0), (0, 60)), constant_values=255))
    image.getexif()[0x0112] = {6: 8, 8: 6}.get(orientation, orientation)
    exif = Image.Exif()
    exif[0x0112] = orientation
    stored = np.asarray(ImageOps.exif_transpose(image))
    assert mismatch(read(saved(stored, kind, exif=exif)), house()) < 0.01


@pytest.mark.parametrize(
    "data",
    [
        saved(np.dstack([np.full((256, 256, 3), 255, np.uint8), 255 - CLEAN])),
        saved(np.dstack([np.zeros_like(CLEAN), 255 - CLEAN])),
        saved(
            Image.fromarray(CLEAN * (CLEAN < 128) + np.uint8(CLEAN >= 128)),
            mode="P",
            transparency=1,
        ),
        saved(CLEAN.astype(np.uint16) * 16, "TIFF"),
        saved(
            Image.frombytes("I;16B", (256, 256), (CLEAN * 250.0).astype(">u2").tobytes()), "TIFF"
        ),
        saved(CLEAN / np.float32(255), "TIFF"),
        saved(CLEAN > 127, "TIFF", compression="group4"),
        saved(CLEAN, "TIFF", "CMYK"),
        saved(CLEAN, "JPEG", progressive=True),
        saved(CLEAN, "MPO", "RGB", save_all=True, append_images=[Image.new("RGB", (64, 64))]),
        saved(paper.coloured(CLEAN, (200, 20, 20))),
        saved(CLEAN[16:239, 14:242]),
    ],
    ids=[
        *("white on transparent", "grey with alpha", "palette with alpha", "12 of 16 bits"),
        *("big-endian", "float", "fax", "CMYK TIFF", "progressive", "phone with preview"),
        *("all in red", "cropped to the ink"),
    ],
)
def test_rarer_encodings(read, data):
    assert mismatch(read(data), house()) < 0.02


def test_a_600_dpi_a4_scan(read):
    page = paper.on_page(paper.enlarged(paper.repenned(CLEAN, -1), 6), (4961, 7016), (900, 3000))
    assert mismatch(read(saved(page, "JPEG")), house()) < 0.01


def test_strokes_lie_where_the_ink_lay_on_the_page():
    page = cv2.line(np.full((500, 1000), 255, np.uint8), (100, 400), (600, 400), 0, 4)
    ink = trace_page(page)
    assert ink.page_mm == (200, 100)
    assert ink.box_mm == pytest.approx((20, 80, 120, 80), abs=0.6)


def test_an_examiners_red_marks_are_left_out():
    page = paper.coloured(paper.enlarged(CLEAN, 3), (70, 70, 70), (215, 200, 180))
    cv2.putText(page, "-2", (330, 400), cv2.FONT_HERSHEY_SIMPLEX, 2, (150, 25, 30), 4, cv2.LINE_AA)
    assert mismatch(trace_page(page), house()) < 0.005


def test_red_is_kept_when_it_is_one_of_several_coloured_pencils():
    grey = paper.enlarged(CLEAN, 3)
    page = paper.coloured(grey, (30, 30, 30))
    page[:, 400:] = paper.coloured(grey, (20, 50, 200))[:, 400:]
    page[:200] = paper.coloured(grey, (200, 30, 30))[:200]
    assert mismatch(trace_page(page), house()) < 0.01


def test_a_scanners_edge_and_a_printed_rule_are_left_out():
    page = paper.on_page(paper.enlarged(CLEAN, 2), (700, 800), (100, 150))
    page[:, :6] = page[-9:] = 30
    page[40:50, 12:] = 0
    assert mismatch(trace_page(page), house()) < 0.01


def test_a_table_beside_a_sheet_that_is_partly_in_view_is_left_out():
    page = paper.on_page(paper.enlarged(CLEAN, 2), (900, 800), (80, 150))
    table = cv2.fillConvexPoly(
        np.zeros_like(page), np.array([(760, 0), (900, 0), (900, 800), (690, 800)]), 1
    )
    wood = (75 + 25 * np.sin(np.arange(800) / 3)).astype(np.uint8)[:, None]
    assert mismatch(trace_page(paper.noisy(np.where(table, wood, page), 2)), house()) < 0.01


def test_a_drawing_is_kept_whole_under_a_hard_shadow():
    page = paper.enlarged(CLEAN, 3)
    page[:, 450:] //= 2
    assert mismatch(trace_page(page), house()) < 0.02


@pytest.mark.parametrize("shade", [0, 205])
@pytest.mark.parametrize("light", [lambda page: page, lambda p: paper.noisy(paper.shadowed(p), 2)])
def test_one_short_wavering_line_is_a_drawing(shade, light):
    line = np.array([(200, 200), (215, 190), (228, 204), (250, 196)])
    page = cv2.polylines(WHITE.copy(), [line], False, shade, 2, cv2.LINE_AA)
    assert 14 < sum(stroke.length_mm for stroke in trace_page(light(page)).strokes) < 24


@pytest.mark.parametrize(
    "picture",
    [
        WHITE,
        WHITE * 0,
        WHITE[:1, :1],
        WHITE[:2],
        np.zeros((64, 64, 4), np.uint8),
        paper.noisy(WHITE, 8),
        paper.noisy(paper.shadowed(WHITE)),
        paper.photographed(np.full((256, 256), 255, np.uint8)),
        cv2.circle(WHITE.copy(), (200, 200), 2, 0, -1),
    ],
    ids=["white", "black", "pixel", "strip", "clear", "noisy", "shadowed", "on a table", "one dot"],
)
def test_a_blank_page(refusal, picture):
    assert refusal(saved(picture, "PNG" if picture.shape[-1] == 4 else "JPEG")).endswith("is blank")


def _scene(seed):
    """Overlapping things with textures at every scale, as in a photo."""
    rng = np.random.default_rng(seed)
    scene = sum(cv2.resize(rng.normal(0, 22, (n, n, 3)), (400, 400)) for n in (4, 12, 40, 120))
    for x, y, radius in rng.integers(20, 380, (12, 3)).tolist():
        scene += cv2.circle(np.zeros_like(scene), (x, y), radius // 4, rng.normal(0, 50, 3), -1)
    return (scene + 130).clip(0, 255).astype(np.uint8)


@pytest.mark.parametrize("seed", range(4))
def test_a_photo_of_something_else(refusal, seed):
    assert "line drawing" in refusal(saved(_scene(seed), "JPEG"))


def test_ruled_paper_and_a_page_of_print(refusal):
    ruled = paper.enlarged(CLEAN, 3)
    ruled[20::40] = ruled[21::40] = 150
    assert "ruled" in refusal(saved(ruled))
    assert "line drawing" in refusal(saved(paper.printed_page()))
    dashes = np.tile(np.pad(np.zeros((3, 16), np.uint8), 8, constant_values=255), (30, 20))
    assert "crop it" in refusal(saved(dashes))


@pytest.mark.parametrize("kind", ["PNG", "JPEG", "TIFF", "BMP", "WEBP", "AVIF", "PDF"])
@pytest.mark.parametrize("share", [0.1, 0.8])
def test_a_truncated_file(refusal, kind, share):
    data = saved(CLEAN, kind)
    assert "cut short" in refusal(data[: int(share * len(data))])


def test_files_that_hold_no_picture(refusal, tmp_path):
    assert "empty" in refusal(b"")
    assert "not a picture" in refusal(b"name,score\n")
    assert "cut short" in refusal(b"\0\0\0\x18ftypheic" + bytes(50))
    assert "not a picture" in refusal(b"\0\0\0\x18ftypmp42" + bytes(50))
    assert "not InkML" in refusal(b"<svg/>")
    assert "not ink" in refusal(b'{"a": 1}')
    assert "blank" in refusal(to_json(Ink((), (100, 100))))
    with pytest.raises(Refusal, match=r"absent\.png: cannot be read"):
        read_drawing(tmp_path / "absent.png")
    with pytest.raises(Refusal, match="not a file"):
        read_drawing(tmp_path)


@pytest.mark.parametrize("size_px", [(9000, 9000), (40_000, 100), (60_000, 60_000)])
def test_too_many_pixels_are_refused_from_the_header(refusal, size_px):
    data = saved(CLEAN)
    header = b"IHDR" + struct.pack(">II", *size_px) + data[24:29]
    data = data[:12] + header + struct.pack(">I", zlib.crc32(header)) + data[33:]
    assert "80 megapixels" in refusal(data)


def test_too_many_bytes(refusal, monkeypatch):
    monkeypatch.setattr(reading, "MAX_INK_FILE_MB", 1)
    assert "the limit is 1 MB" in refusal(b"{" + b" " * 2_000_000)


@pytest.mark.parametrize("kind", ["PDF", "TIFF"])
def test_one_of_several_pages_is_never_picked_silently(refusal, kind):
    data = saved(CLEAN, kind, save_all=True, append_images=[Image.fromarray(CLEAN)] * 2)
    assert "it has 3 pages" in refusal(data)


def test_a_pdf_with_a_password(refusal):
    assert "password" in refusal(Canvas(None, encrypt="secret").getpdfdata())


@pytest.mark.parametrize("write", [to_json, to_inkml])
def test_ink_files_are_known_by_their_content(read, write):
    ink = read(b"\xef\xbb\xbf" + write(house()))
    assert np.array_equal(ink.points_mm, house().points_mm)


@given(st.sampled_from(["PNG", "JPEG", "TIFF", "BMP", "WEBP", "GIF", "AVIF"]), st.randoms())
def test_damage_gives_ink_or_a_refusal_and_nothing_else(tmp_path_factory, kind, random):
    data = bytearray(saved(paper.enlarged(CLEAN, 0.5), kind))
    for _ in range(3):
        data[random.randrange(200)] = random.randrange(256)
    path = tmp_path_factory.getbasetemp() / "damaged"
    path.write_bytes(data)
    try:
        assert read_drawing(path).strokes
    except Refusal as refusal:
        assert str(refusal).startswith(f"{path}: ")


def test_real_pencil_scans_and_photos_give_a_figures_worth_of_line(real_data):
    scans = sorted((real_data / "rocf-uned" / "images").iterdir())[::40]
    for path in [*scans, *(real_data / "photos").iterdir()]:
        ink = read_drawing(path)
        length_mm = sum(stroke.length_mm for stroke in ink.strokes)
        assert 4 < length_mm / np.ptp(ink.points_mm, axis=0).max() < 16, path.name


def test_a_loop_that_a_broad_pen_filled_in_is_still_a_loop():
    page = cv2.circle(paper.enlarged(paper.repenned(CLEAN, 3), 2), (250, 260), 5, 0, 12)
    around_mm = trace_page(page).points_mm - np.array([250.5, 260.5]) * 200 / 512
    radii_px = np.hypot(*around_mm.T) * 512 / 200
    assert np.median(radii_px[radii_px < 20]) == pytest.approx(5.5, abs=1.5)


def test_the_probability_survives_the_way_of_saving(real_data, tmp_path):
    scorer = Scorer("cpu")
    ways = ("JPEG, quality 30", "Faint, grainy pencil", "Photo at a slant", "Pen 1 px thicker")
    for person in people_in(real_data / "triplets" / "images")[:3]:
        found = changes(scorer, pictures_of(person), ways, tmp_path)
        assert all(change <= 0.05 for change in found.values()), found


def test_a_tiny_drawing_on_a_large_page_keeps_its_detail_and_its_place():
    ink = trace_page(paper.on_page(CLEAN, (2000, 3000), (1500, 300)))
    assert mismatch(ink, house(), tolerance_px=1.5) < 0.005
    assert ink.box_mm[:2] == pytest.approx((1516 / 15, 317 / 15), abs=0.15)


@pytest.mark.parametrize(("sheet", "around"), [(1, 50), (0.8, 255)])
def test_a_slanted_sheet_that_nearly_fills_the_photo_is_straightened(sheet, around):
    flat = np.float32([(0, 0), (512, 0), (512, 512), (0, 512)])
    seen = np.float32([(40, 15), (470, 0), (512, 512), (0, 497)])
    page = (paper.enlarged(CLEAN, 2) * sheet).astype(np.uint8)
    matrix = cv2.getPerspectiveTransform(flat, seen)
    photo = cv2.warpPerspective(page, matrix, (512, 512), borderValue=around)
    assert mismatch(trace_page(photo), house()) < 0.01
