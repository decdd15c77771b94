"""Writes the ink of the app's made-up patients: `python -m trainer.synthetic.demo_ink`."""

import zipfile
from dataclasses import replace

import numpy as np

from mcidesk.ink.ink_json import to_json
from mcidesk.ink.strokes import Ink, Point, Stroke
from mcidesk.records.models import Patient
from mcidesk.tasks.catalog import TASKS
from mcidesk.tasks.spec import Stimulus, Task
from mcidesk.workflow.demo import INK_FILE, DemoPage, DemoVisit, cast
from trainer.rocf.generator import Drawer, draw_figure
from trainer.synthetic.clock import BEST_GRADE, draw_clock
from trainer.synthetic.cube import draw_cube
from trainer.synthetic.hand import Hand, Pen
from trainer.synthetic.trail import draw_trail

_PAGE_MM = (280.0, 170.0)
_FAULTLESS_UP_TO = 0.25
"""The impairment under which the cube and trail generators make no error."""
_FORGETTING = {"rocf_copy": 0.0, "rocf_immediate": 4.4, "rocf_delayed": 4.8}

Scored = tuple[Ink, dict[str, float]]


def write_ink() -> None:
    with zipfile.ZipFile(INK_FILE, "w") as archive:
        for person in cast():
            for visit in person.visits:
                for task_id in visit.drawn:
                    ink, page = _page(person.patient, visit, TASKS[task_id])
                    files = {"json": to_json(ink), "page.json": page.model_dump_json().encode()}
                    for suffix, data in files.items():
                        undated = zipfile.ZipInfo(f"{visit.seed}/{task_id}.{suffix}")
                        archive.writestr(undated, data, zipfile.ZIP_DEFLATED, 9)


def _page(patient: Patient, visit: DemoVisit, task: Task) -> tuple[Ink, DemoPage]:
    hand = Hand.sample(np.random.default_rng(visit.seed // 10), visit.impairment)
    if "tremor" in patient.confounds:
        hand = replace(hand, tremor_mm=0.22)
    drawn = [each.id for each in TASKS.values() if each.drawn]
    rng = np.random.default_rng([visit.seed, drawn.index(task.id)])
    left_handed = patient.hand == "left"
    stimulus = task.stimulus(_PAGE_MM, left_handed) if task.stimulus else None
    across = 0.5 if stimulus is None or stimulus.targets else 0.25 if left_handed else 0.75
    centre_mm = (across * _PAGE_MM[0], _PAGE_MM[1] / 2)
    point = float(visit.impairment <= _FAULTLESS_UP_TO)
    if task.kind == "clock":
        ink, points = _clock(rng, hand, visit.impairment / (2 if stimulus else 1), centre_mm)
    elif task.kind == "cube":
        ink, points = draw_cube(rng, visit.impairment, hand, _PAGE_MM, centre_mm), {"cube": point}
    elif task.kind == "rocf":
        ink, points = _figure(rng, hand, visit.impairment, _FORGETTING[task.id], centre_mm)
    elif task.kind == "trail":
        assert stimulus
        ink, points = draw_trail(rng, stimulus, visit.impairment, hand, _PAGE_MM), {"trail": point}
    else:
        assert stimulus
        ink, points = _long_trail(rng, hand, visit.impairment, stimulus, task.id == "trail_b")
    rounded = replace(ink, strokes=tuple(map(_rounded, ink.strokes)), calibrated=True)
    return rounded, DemoPage(stimulus=stimulus, points=points)


def _clock(rng: np.random.Generator, hand: Hand, impairment: float, centre_mm: Point) -> Scored:
    grade = round(BEST_GRADE * (1 - 0.85 * impairment))
    ink = draw_clock(rng, grade, hand, _PAGE_MM)
    shift_mm = np.subtract(centre_mm, np.divide(_PAGE_MM, 2))
    strokes = tuple(replace(stroke, xy_mm=stroke.xy_mm + shift_mm) for stroke in ink.strokes)
    points = {"contour": grade > 0, "numbers": grade > 2, "hands": grade > 3, "shulman": grade}
    return replace(ink, strokes=strokes), {key: float(value) for key, value in points.items()}


def _long_trail(
    rng: np.random.Generator, hand: Hand, impairment: float, stimulus: Stimulus, alternates: bool
) -> Scored:
    """Slowed by impairment, and without errors, so that the points are known."""
    slowed = replace(hand, hesitation_s=hand.hesitation_s * (1.8 if alternates else 1))
    ink = draw_trail(rng, stimulus, min(impairment, _FAULTLESS_UP_TO), slowed, _PAGE_MM)
    t_ms = ink.strokes[-1].t_ms
    assert t_ms is not None
    return ink, {"time_s": round(t_ms[-1] / 1000), "errors": 0}


def _figure(
    rng: np.random.Generator, hand: Hand, impairment: float, forgetting: float, centre_mm: Point
) -> Scored:
    drawer = Drawer(
        memory=6 - 3.5 * impairment - forgetting,
        distorts=0.03 + 0.25 * impairment + 0.02 * forgetting,
        misplaces=0.15 * impairment + 0.02 * forgetting,
        skew_mm=1 + 2 * impairment,
    )
    figure = draw_figure(rng, drawer, replace(hand, tremor_mm=0.0))
    low, high = np.reshape(figure.ink.box_mm, (2, 2))
    scale = min(1.0, 0.43 * _PAGE_MM[0] / (high - low)[0])
    # The figure's lines wobble already: the pen adds their timing and pressure.
    pen = Pen(replace(hand, wobble=0.2), rng, _PAGE_MM)
    frame_first = sorted(
        zip(figure.owners, figure.ink.strokes, strict=True), key=lambda pair: pair[0] in (0, 1)
    )
    for _, stroke in frame_first:
        pen.think(2)
        pen.draw((stroke.xy_mm - (low + high) / 2) * scale + centre_mm)
    return pen.ink(), {f"e{n}": float(value) for n, value in enumerate(figure.points, start=1)}


def _rounded(stroke: Stroke) -> Stroke:
    """To a tablet's precision, which keeps the file small."""
    assert stroke.t_ms is not None and stroke.pressure is not None
    return Stroke(stroke.xy_mm.round(2), stroke.t_ms.round(), pressure=stroke.pressure.round(2))


if __name__ == "__main__":
    write_ink()
