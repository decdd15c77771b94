"""Generated digits, packed as the publishers of the real handwriting pack theirs."""

import io
from zipfile import ZipFile

import ncompress
import numpy as np
from PIL import Image, ImageDraw

from trainer.synthetic.numerals import digit_forms


def publish_handwriting(pen_zip, thai_zip):
    rng = np.random.default_rng(0)
    digits = {digit: digit_forms(rng, str(digit), 1) for digit in range(10)}
    unipen = "".join(
        f'.SEGMENT DIGIT 0 ? "{digit}"\n.COMMENT {digit} 7 1\n'
        + "".join(
            ".PEN_DOWN\n" + "".join(f" {20 * x:.0f} {-20 * y:.0f}\n" for x, y in line) + ".PEN_UP\n"
            for line in lines
        )
        for digit, lines in digits.items()
    )
    with ZipFile(pen_zip, "w") as archive:
        for part in ("tra", "tes"):
            archive.writestr(f"pendigits-orig.{part}.Z", ncompress.compress(unipen.encode()))
    with ZipFile(thai_zip, "w") as archive:
        for digit, lines in digits.items():
            page, png = Image.new("RGBA", (300, 300)), io.BytesIO()
            for line in lines:
                ImageDraw.Draw(page).line((20 * line + 50).ravel().tolist(), "black", 12)
            page.save(png, "PNG")
            archive.writestr(
                f"set-main/data/raw/site/{digit or 10}/2{digit}_abc.png", png.getvalue()
            )
