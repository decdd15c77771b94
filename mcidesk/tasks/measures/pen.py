"""The pen measures of any test. They describe; no model is trained on them."""

from functools import partial

import numpy as np

from mcidesk.ink import kinematics
from mcidesk.ink.strokes import Ink
from mcidesk.language import later
from mcidesk.tasks.measures.figures import figure
from mcidesk.tasks.spec import Measure

pen_figure = partial(figure, group="pen")
UNTIMED = later("Withheld: not timed")


def pen_measures(ink: Ink, drawn: Ink, *, spread_ties: bool = True) -> tuple[Measure, ...]:
    """`drawn` is the part of the ink that is the drawing, which alone has a size."""
    timing, movement = kinematics.timing(ink), kinematics.movement(ink, spread_ties=spread_ties)
    seconds = [
        ("total_s", later("Total time"), timing.total_ms if timing else None),
        (
            "first_stroke_s",
            later("Time to first stroke"),
            (timing.first_stroke_ms or None) if timing else None,
        ),
        ("on_page_s", later("Time on the page"), timing.on_page_ms if timing else None),
        ("off_page_s", later("Time off the page"), timing.off_page_ms if timing else None),
    ]
    mouse = later("Withheld: mouse") if ink.source == "mouse" else ""
    coarse = mouse or (later("Withheld: timing too coarse") if timing else UNTIMED)
    width_mm, height_mm = np.ptp((drawn if drawn.strokes else ink).points_mm, axis=0)
    return (
        *(
            pen_figure(
                key, label, None if ms is None else ms / 1000, later("{:.1f} s"), otherwise=UNTIMED
            )
            for key, label, ms in seconds
        ),
        pen_figure("strokes", later("Strokes"), len(ink.strokes)),
        pen_figure(
            "size_mm",
            later("Size") if ink.calibrated else later("Size (uncalibrated)"),
            max(width_mm, height_mm),
            later("{1:.0f} × {2:.0f} mm"),
            width_mm,
            height_mm,
        ),
        pen_figure(
            "speed_mm_s",
            later("Speed") if ink.calibrated else later("Speed (uncalibrated)"),
            movement.speed_mm_s if movement else None,
            later("{:.0f} mm/s"),
            otherwise=coarse,
        ),
        pen_figure(
            "speed_peaks",
            later("Speed peaks (jerkiness)"),
            movement.peaks_per_100_mm if movement else None,
            later("{:.1f} / 10 cm"),
            otherwise=coarse,
        ),
        pen_figure(
            "pressure",
            later("Mean pressure"),
            kinematics.mean_pressure(ink),
            later("{:.0%} of range"),
            otherwise=mouse or later("Withheld: not reported"),
        ),
    )
