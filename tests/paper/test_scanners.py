"""What scanners, fax machines and phones do to a page changes nothing of the drawing on it."""

import subprocess
import sys
from pathlib import Path

import cv2
import numpy as np
import pytest
from PIL import Image, TiffImagePlugin

from mcidesk.errors import Refusal
from mcidesk.paper.reading import read_drawing, trace_page
from mcidesk.paper.sheet import find_sheet
from tests.support import paper, printing
from tests.support.paper import house, mismatch, saved, streaked, trail

CLEAN = paper.picture_of(house())
PAGE = paper.on_page(paper.enlarged(CLEAN, 2), (700, 900), (90, 200))
HEIC = Path(__file__).with_name("house-on-its-side.heic")
"""`CLEAN`, stored turned and with a thumbnail, as a phone does. The app's library cannot encode,
so it was made with pillow-heif 1.9:

    pillow_heif.register_heif_opener()
    wide = np.pad(CLEAN, ((0, 0), (32, 32)), constant_values=255)
    image, exif = Image.fromarray(np.rot90(wide)).convert("RGB"), Image.Exif()
    image.info["thumbnails"], exif[0x0112] = [64], 6
    image.save(HEIC, exif=exif.tobytes(), quality=50)
"""


@pytest.fixture
def read(tmp_path):
    def read(data):
        (tmp_path / "scan").write_bytes(data)
        return read_drawing(tmp_path / "scan")

    return read


def shape_of(ink):
    width, height = np.ptp(ink.points_mm, axis=0)
    return width / height


@pytest.mark.parametrize(
    "page",
    [
        streaked(PAGE),
        streaked(PAGE, share=0.03),
        streaked(PAGE, width_px=1, shade=150),
        streaked(PAGE, share=0.6, tilt=0.03),
        streaked(streaked(PAGE, share=0.35, width_px=5), share=0.7, shade=200),
        streaked(PAGE.T.copy()).T,
        streaked(paper.in_pencil(CLEAN)),
    ],
    ids=["dark", "in the margin", "faint", "tilted", "two", "across", "over pencil"],
)
def test_a_feeders_streak_is_wiped_off_and_leaves_no_gap(page):
    ink = trace_page(paper.noisy(page, 2))
    assert mismatch(ink, house(), tolerance_px=2.5) < 0.005


@pytest.mark.parametrize("x_px", range(552, 566, 3))
def test_a_streak_is_found_though_the_drawing_touches_it_near_the_pages_end(x_px):
    page = paper.on_page(paper.enlarged(CLEAN, 3))
    cv2.line(page, (x_px - 3, 1500), (x_px + 3, 1690), 0, 7)
    assert np.ptp(trace_page(streaked(page)).points_mm[:, 1]) < 100


def test_a_line_gone_over_many_times_is_no_shadow():
    page = np.full((256, 256), 255, np.uint8)
    for shift in np.random.default_rng(0).integers(-4, 5, (5, 10, 2)):
        cv2.polylines(page, [(0.9 * paper.TRAIL_PX + shift + 10).astype(int)], False, 0, 2)
    assert mismatch(trace_page(page), trail(), tolerance_px=8) < 0.02


def test_a_line_under_a_faint_streak_is_kept():
    assert mismatch(trace_page(streaked(PAGE, 121 / 700, width_px=4, shade=190)), house()) < 0.005


def test_a_hands_line_down_the_whole_page_is_no_streak():
    down = np.arange(900)
    line = np.column_stack([650 + 3 * np.sin(down / 50), down]).round().astype(int)
    ink = trace_page(
        cv2.polylines(cv2.line(PAGE.copy(), (500, 450), (660, 450), 0, 4), [line], False, 0, 4)
    )
    assert np.ptp(ink.points_mm[:, 1]) > 190


@pytest.mark.parametrize(
    "behind", [paper.picture_of(trail()), paper.printed_page()], ids=["a trail", "print"]
)
@pytest.mark.parametrize("share", [0.06, 0.1])
def test_the_other_side_showing_through_behind_pencil_is_left_out(behind, share):
    page = paper.showing_through(paper.in_pencil(CLEAN), behind, share, blur_px=1.5)
    assert mismatch(trace_page(page), house()) < 0.01


def test_a_pencils_own_faint_lines_are_kept():
    page = paper.enlarged(paper.repenned(CLEAN, -1), 3)
    pressure = np.where(np.arange(page.shape[1]) < 380, 0.1, 0.32)
    assert mismatch(trace_page((255 - (255 - page) * pressure).astype(np.uint8)), house()) < 0.01


def test_a_pencils_soft_shadow_is_no_line():
    band = cv2.line(np.zeros(PAGE.shape, np.float32), (0, 100), (700, 700), 0.5, 22)
    page = (PAGE * (0.9 - cv2.GaussianBlur(band, (0, 0), 11))).astype(np.uint8)
    assert mismatch(trace_page(paper.noisy(page, 2)), house()) < 0.01


@pytest.mark.parametrize("edge_px", [60, 330])
def test_marks_that_lie_wholly_in_a_hard_shadow_are_kept(edge_px):
    page = np.pad(PAGE, ((0, 0), (700, 0)), constant_values=255)
    page[:, 700 + edge_px :] //= 2
    assert mismatch(trace_page(paper.noisy(page, 2)), house()) < 0.01


def test_a_real_cube_in_shadow_has_all_its_edges_and_no_others(real_data):
    ink = read_drawing(real_data / "cube-photos" / "sound-in-shadow.png")
    assert ink.box_mm == pytest.approx((48, 35, 131, 132), abs=2)
    assert 600 < sum(stroke.length_mm for stroke in ink.strokes) < 700


@pytest.mark.parametrize(
    ("kind", "dpi", "orientation"),
    [
        ("TIFF", (204, 98), 1),
        ("TIFF", (204, 391), 1),
        ("TIFF", (204, 98), 6),
        ("JPEG", (300, 150), 6),
        ("PNG", (100, 200), 1),
        ("BMP", (200, 100), 1),
    ],
)
def test_pixels_that_are_not_square_give_the_pages_true_shape(read, kind, dpi, orientation):
    page = np.rot90(PAGE) if orientation == 6 else PAGE
    stored = cv2.resize(page, None, fx=dpi[0] / 150, fy=dpi[1] / 150)
    exif = Image.Exif()
    exif[0x0112] = orientation
    ink = read(saved(stored, kind, dpi=dpi, exif=exif))
    assert shape_of(ink) == pytest.approx(shape_of(trace_page(PAGE)), rel=0.01)


@pytest.mark.parametrize("dpi", [(300, 1), (0, 72), (299.9, 300)])
def test_a_resolution_that_cannot_be_meant_is_ignored(read, dpi):
    assert shape_of(read(saved(PAGE, dpi=dpi))) == shape_of(trace_page(PAGE))


@pytest.mark.parametrize("stated", [b"\0\0", b"\xff\xff"])
@pytest.mark.parametrize("mode", ["L", "RGB"])
def test_a_jpeg_whose_height_comes_at_its_end(read, stated, mode):
    whole = saved(PAGE, "JPEG", mode)
    at = whole.index(b"\xff\xc0") + 5
    open_ended = whole[:at] + stated + whole[at + 2 : -2]
    ink = read(open_ended + b"\xff\xdc\0\x04" + whole[at : at + 2] + whole[-2:])
    assert np.array_equal(ink.points_mm, read(whole).points_mm)
    with pytest.raises(Refusal, match="scanner did not finish"):
        read(open_ended)


def test_a_tiffs_thumbnail_is_not_a_page(tmp_path):
    with TiffImagePlugin.AppendingTiffWriter(tmp_path / "scan.tif", new=True) as file:
        for picture, reduced in ((PAGE[::8, ::8], 1), (PAGE, 0)):
            Image.fromarray(picture).save(file, "TIFF", tiffinfo={254: reduced})
            file.newFrame()
    assert mismatch(read_drawing(tmp_path / "scan.tif"), house()) < 0.005


def test_a_phones_heic(read):
    assert mismatch(read_drawing(HEIC), house()) < 0.01
    with pytest.raises(Refusal, match="cut short"):
        read(HEIC.read_bytes()[:1500])


def test_reading_a_png_loads_no_other_decoder(tmp_path):
    (tmp_path / "clock.png").write_bytes(saved(CLEAN))
    program = (
        "import sys, pathlib; from mcidesk.paper.reading import read_drawing;"
        "read_drawing(pathlib.Path(sys.argv[1])); print(*sys.modules)"
    )
    loaded = subprocess.check_output([sys.executable, "-c", program, tmp_path / "clock.png"])
    assert not {b"pypdfium2", b"pi_heif", b"PIL._avif", b"defusedxml.ElementTree"} & set(
        loaded.split()
    )


@pytest.mark.parametrize("seed", range(8))
def test_the_lit_half_of_a_sheet_is_not_taken_for_the_sheet(seed):
    rng = np.random.default_rng(seed)
    photo = printing.photographed(np.full((700, 500), 255, np.uint8), rng, seed)
    corners = find_sheet(photo) / photo.shape[::-1]
    assert np.abs(corners - [(0.1, 0.1), (0.9, 0.1), (0.9, 0.9), (0.1, 0.9)]).max() < 0.08


@pytest.mark.parametrize("shade", [0.3, 0.4, 0.5, 0.55, 0.7])
def test_a_sheet_is_found_whole_under_a_shadow_with_a_sharp_edge(shade):
    corners = np.array([(100, 120), (700, 100), (720, 900), (90, 880)])
    photo = cv2.fillConvexPoly(np.full((1000, 800), 110, np.uint8), corners, 220)
    down, across = np.indices(photo.shape)
    photo = np.uint8(photo * np.where(down + 0.4 * across > 750, shade, 1))
    assert np.abs(find_sheet(photo) - corners).max() < 12
