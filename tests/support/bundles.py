"""Bundles whose answers can be worked out by hand, and the shipped samples."""

import numpy as np
import onnx.parser

from mcidesk import paths
from mcidesk.scoring.manifest import Bands, Manifest
from mcidesk.scoring.results import ModelCard
from mcidesk.scoring.writing import write_bundle
from mcidesk.tasks.paper import read_task

TASKS = ("clock", "cube", "trail")
SHIPPED = paths.resource("bundles", "screening")


def sample_file(task, person="typical"):
    return paths.resource("samples", person, f"{task}.png")


def sample_drawings(person="typical"):
    return {task: read_task(sample_file(task, person), task) for task in TASKS}


def inkiness_bundle(folder, gain=1.0):
    """Its probability is the share of the images that is ink, and it attends to the ink."""
    graph = onnx.parser.parse_model(f"""
        <ir_version: 10, opset_import: ["" : 20]>
        inkiness (float[3,256,256] images)
            => (float[1,1,1] probability, float[3] weights, float[3,256,256] attention)
        <float gain = {{{float(gain)}}}, float[3] thirds = {{0.25, 0.25, 0.5}}>
        {{
            share = ReduceMean(images)
            probability = Mul(share, gain)
            weights = Identity(thirds)
            attention = Identity(images)
        }}""")
    card = ModelCard(
        name="inkiness",
        version=str(gain),
        recipe="none",
        population="nobody.",
        people=0,
        evaluation="",
    )
    manifest = Manifest(
        kind="screening",
        tasks=TASKS,
        bands=(Bands(tasks=TASKS, low_under=0.2, elevated_from=0.4),),
        prevalence=0.3,
        overlays=("attention",),
        card=card,
    )
    return write_bundle(folder, manifest, graph.SerializeToString())


def overlay_at(overlay, xy_mm):
    """The overlay's values at points of the page."""
    values, (corner, far) = np.array(overlay.values), np.reshape(overlay.box_mm, (2, 2))
    column, row = ((xy_mm - corner) / (far - corner) * values.shape[::-1]).astype(int).T
    return values[row, column]
