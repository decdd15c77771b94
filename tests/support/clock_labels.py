"""A model-labelled reading of real clocks, written before any reader was run on them."""

from typing import NamedTuple

POINTS_LOST = {
    "contour": (17, 46, 79),
    "numbers": (4, 40, 55),
    "hands": (1, 2, 4, 13, 15, 17, 27, 37, 39, 40, 51, 53, 62, 65, 75, 76),
}
"""Of the 85 public triplets, numbered in the order of their sorted folder names."""
NOT_WRITTEN = {4: range(1, 13), 55: (12,)}
"""Everyone else wrote all twelve numerals, in order."""


class Faulty(NamedTuple):
    file: str
    box_px: tuple[int, int, int, int]
    verdict: str
    """For a clock asked to show 11:10: `disorganised`, `wrong` in its time or a numeral, `fair`
    with the hands' lengths swapped, or `sound`."""


_GRID = [
    Faulty("figure-08.jpg", (left, top, right, bottom), "wrong" if top < 1000 else "disorganised")
    for top, bottom in ((137, 600), (655, 1125), (1167, 1630), (1675, 2130), (2185, 2653))
    for left, right in ((137, 600), (635, 1080), (1115, 1570), (1600, 2128))
]
FAULTY = [
    Faulty("figure-01.png", (0, 0, 62, 75), "disorganised"),
    Faulty("figure-01.png", (78, 0, 148, 75), "fair"),
    Faulty("figure-01.png", (170, 0, 246, 72), "disorganised"),
    Faulty("figure-01.png", (258, 0, 327, 72), "wrong"),
    Faulty("figure-01.png", (0, 88, 66, 154), "disorganised"),
    Faulty("figure-01.png", (75, 88, 148, 154), "disorganised"),
    Faulty("figure-02.jpeg", (3, 58, 84, 146), "disorganised"),
    Faulty("figure-02.jpeg", (110, 0, 291, 173), "disorganised"),
    Faulty("figure-03.jpg", (5, 0, 150, 155), "wrong"),
    Faulty("figure-03.jpg", (157, 0, 320, 158), "disorganised"),
    Faulty("figure-03.jpg", (0, 169, 152, 320), "wrong"),
    Faulty("figure-03.jpg", (167, 176, 318, 320), "sound"),
    Faulty("figure-04.png", (0, 0, 392, 454), "disorganised"),
    Faulty("figure-04.png", (432, 0, 850, 454), "wrong"),
    Faulty("figure-05.png", (5, 8, 336, 324), "wrong"),
    Faulty("figure-05.png", (366, 15, 695, 330), "wrong"),
    Faulty("figure-05.png", (736, 14, 1064, 330), "disorganised"),
    Faulty("figure-05.png", (150, 364, 482, 678), "disorganised"),
    Faulty("figure-05.png", (576, 366, 906, 682), "wrong"),
    Faulty("figure-06.jpg", (0, 2, 168, 158), "disorganised"),
    Faulty("figure-06.jpg", (198, 0, 376, 165), "disorganised"),
    Faulty("figure-06.jpg", (404, 12, 546, 156), "wrong"),
    Faulty("figure-06.jpg", (574, 4, 738, 174), "disorganised"),
    Faulty("figure-06.jpg", (0, 296, 184, 442), "disorganised"),
    Faulty("figure-06.jpg", (190, 266, 398, 464), "disorganised"),
    Faulty("figure-06.jpg", (420, 286, 568, 430), "disorganised"),
    Faulty("figure-06.jpg", (612, 292, 751, 440), "disorganised"),
    Faulty("figure-07.jpeg", (4, 5, 133, 137), "disorganised"),
    Faulty("figure-07.jpeg", (166, 0, 306, 141), "disorganised"),
    *_GRID,
    Faulty("figure-10.jpg", (15, 0, 148, 140), "sound"),
    Faulty("figure-10.jpg", (171, 0, 307, 142), "sound"),
    Faulty("figure-10.jpg", (327, 2, 444, 140), "fair"),
    Faulty("figure-10.jpg", (474, 0, 604, 142), "wrong"),
]
"""The hand-drawn clocks in published figures."""
KEPT_BACK = FAULTY[2::3]
"""Not run until the reader and its rules were final."""
