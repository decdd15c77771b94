"""What a bundle declares. docs/bundles.md describes the graph's inputs and outputs."""

from typing import Literal

from pydantic import Field

from mcidesk.frozen import Frozen
from mcidesk.ink.canonical import CANONICAL, Frame
from mcidesk.scoring.results import ModelCard

FORMAT_VERSION = 2

BundleKind = Literal["screening", "rocf", "finding", "finder", "reader"]


class EncoderUse(Frozen):
    """How a bundle wants the shared frozen encoder run on its canonical images."""

    size_px: tuple[int, int] = (224, 224)
    """Width and height, in multiples of the 14-pixel patch."""
    invert: bool = True
    """Bright ink on black, rather than black ink on white."""
    int8: bool = False
    """Whether 8-bit weights were measured to leave this bundle's answers in place."""


class Bands(Frozen):
    """Cut-offs on the probability, for one combination of drawings."""

    tasks: tuple[str, ...]
    low_under: float
    elevated_from: float


class FindingSpec(Frozen):
    label: str
    """Such as "Suggested Shulman grade"."""
    scale: str
    """Such as "0–5, 5 best"."""
    decimals: int = 0


class Manifest(Frozen):
    format_version: int = FORMAT_VERSION
    kind: BundleKind
    tasks: tuple[str, ...]
    """The kinds of drawing that it reads, in the order of the graph's first axis."""
    layouts: dict[str, str] = Field(default_factory=dict)
    """By task, the only stimulus for which it is valid."""
    frame: Frame = CANONICAL
    encoder: EncoderUse | None = None
    measures: dict[str, str] = Field(default_factory=dict)
    """For a screening: by task, the key of the reading's measure that its graph takes."""
    bands: tuple[Bands, ...] = ()
    """For a screening: one entry for each combination of drawings that it can score."""
    prevalence: float | None = None
    overlays: tuple[Literal["signed", "attention", "heat"], ...] = ()
    """The graph's outputs to show on the ink, the default first."""
    finding: FindingSpec | None = None
    useful_elements: tuple[int, ...] = ()
    """Unused, but in the complex figure bundles of the first release."""
    card: ModelCard
    sha256: dict[str, str] = Field(default_factory=dict)
    """By file name; filled in when the bundle is written."""
    known_answer: dict[str, tuple[float, ...]] = Field(default_factory=dict)
    """By output, for the built-in test pattern; filled in when the bundle is written."""
