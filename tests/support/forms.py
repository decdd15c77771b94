"""Made-up forms of other clinics, with drawings among boxes, words and a printed cube.

The page finder was tuned on these. Its benchmark has forms of its own.
"""

import cv2
import numpy as np

from mcidesk.tasks.artwork import shipped
from tests.support.printing import PX_PER_MM, drawn_on, fitted

WORDS = "Please ask the person to complete each part below and record the points given"


def form(inks, rng, untidy=False):
    """An A4 page at 300 dpi. If untidy, the drawings are smaller, fainter and off their places."""
    page = np.full((3508, 2480), 255, np.uint8)

    def px(*mm):
        return tuple(np.rint(np.multiply(mm, PX_PER_MM)).astype(int).tolist())

    def write(text, x, y, size=1.1):
        cv2.putText(page, text, px(x, y), cv2.FONT_HERSHEY_SIMPLEX, size, 0, 2, cv2.LINE_AA)

    write("MEMORY CLINIC RECORD", 15, 18, 2)
    write("Name: ________________   Date: __________", 105, 18)
    style, lines = rng.integers(3), []
    cells = [(12, 30, 93, 115), (105, 30, 93, 115), (12, 145, 186, 100)]
    tasks = [*rng.permutation(["clock", "trail"]), "cube"]
    for task, (left, top, width, height) in zip(tasks, cells, strict=True):
        if style < 2:
            inset = 2 * style
            corners = px(left + inset, top + inset), px(left + width - inset, top + height - inset)
            cv2.rectangle(page, *corners, 0, int(rng.integers(3, 7)))
        write(WORDS[: rng.integers(20, 42)], left + 5, top + 9)
        write("[  ] / 3", left + width - 24, top + height - 6)
        if task == "cube":
            model = [
                np.add(np.multiply(x, 0.6), (left + 14, top + 25)) for x in shipped("cube").lines_mm
            ]
            page = drawn_on(page, model, 0, 0.4)
            left, width = left + 62, 90
        if task not in inks:
            continue
        side = rng.uniform(58, 72) if task == "trail" else rng.uniform(42, 72)
        corner = np.array(
            [left + (width - side) * rng.uniform(0.35, 0.65), top + rng.uniform(19, 24)]
        )
        if untidy and task != "trail":
            side *= rng.uniform(0.7, 1)
            corner[0] = left + (width - side) * rng.choice([0.02, 0.5, 1.03])
        own = fitted(inks[task], corner, side)
        if task == "trail" and rng.random() < 0.7:
            for target, (x, y) in zip(shipped("trail").targets, centres_on(own), strict=True):
                cv2.circle(page, px(x, y), px(0.065 * side)[0], 0, 3, cv2.LINE_AA)
                write(target.label, x - 1, y + 1, 1.2)
            write("Begin", *centres_on(own)[0] + (-4, 8), 0.9)
        lines += own
    for y in range(255, 280, 5):
        write(WORDS, 15, y)
    return drawn_on(page, lines, 140 if untidy else 50)


def centres_on(lines):
    """Where the short trail's targets lie under a trail that fills their box."""
    centres = np.array([target.centre_mm for target in shipped("trail").targets])
    points = np.concatenate(lines)
    return (centres - centres.min(0)) / np.ptp(centres, axis=0) * np.ptp(
        points, axis=0
    ) + points.min(0)
