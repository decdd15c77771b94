"""A screening bundle that gives the answer that a test asks of it, by default with no encoder."""

import math

import onnx.parser

from mcidesk.ink.canonical import CANONICAL
from mcidesk.scoring.manifest import Bands, Manifest
from mcidesk.scoring.writing import write_bundle
from tests.support.visits import CARD, SCREEN

_SUBSETS = [SCREEN, *((task,) for task in SCREEN), SCREEN[:2], SCREEN[1:], SCREEN[::2]]


def write_small_bundle(folder, probability, version, encoder=None):
    width, height = CANONICAL.size_px
    graph = onnx.parser.parse_model(f"""
        <ir_version: 9, opset_import: ["": 18]>
        small (float[3,{height},{width}] images, float[3] present)
            => (float[1] probability, float[3] weights) {{
            bias = Constant<value = float[1] {{{math.log(probability / (1 - probability))}}}>()
            slight = Constant<value = float[1] {{0.001}}>()
            ink = ReduceMean<keepdims = 0>(images)
            nudge = Mul(ink, slight)
            odds = Add(bias, nudge)
            probability = Sigmoid(odds)
            count = ReduceSum(present)
            weights = Div(present, count)
        }}""")
    manifest = Manifest(
        kind="screening",
        tasks=SCREEN,
        bands=[Bands(tasks=tasks, low_under=0.15, elevated_from=0.5) for tasks in _SUBSETS],
        encoder=encoder,
        prevalence=0.3,
        card=CARD.model_copy(update={"version": version}),
    )
    write_bundle(folder, manifest, graph.SerializeToString())
    return folder
