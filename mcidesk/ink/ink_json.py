"""Ink to and from our own JSON, which keeps every number exactly."""

import json
from dataclasses import replace
from typing import Annotated, Literal, Self

import numpy as np
from pydantic import BaseModel, Field, FiniteFloat, ValidationError, model_validator

from mcidesk.errors import Refusal
from mcidesk.frozen import Frozen
from mcidesk.ink.strokes import Ink, Source, Stroke
from mcidesk.language import tr

VERSION = 1
MAX_STROKES = 10_000
MAX_POINTS = 150_000
"""Over ten minutes with the pen down, at 240 samples a second."""
_FARTHEST_MM = 10_000

_Position = Annotated[float, Field(ge=-_FARTHEST_MM, le=_FARTHEST_MM)]
_Side = Annotated[float, Field(gt=0, le=_FARTHEST_MM)]


class _Header(BaseModel):
    format: Literal["mcidesk-ink"]
    version: int


class _Stroke(Frozen):
    xy_mm: Annotated[list[tuple[_Position, _Position]], Field(min_length=1, fail_fast=True)]
    t_ms: list[FiniteFloat] | None = None
    event_ms: list[FiniteFloat] | None = None
    pressure: list[Annotated[float, Field(ge=0, le=1)]] | None = None
    tilt_deg: list[tuple[FiniteFloat, FiniteFloat]] | None = None

    @model_validator(mode="after")
    def _one_value_per_point(self) -> Self:
        for name, values in self:
            if values is not None and len(values) != len(self.xy_mm):
                raise ValueError(f"{name} has {len(values)} values for {len(self.xy_mm)} points")
        return self


class _Document(Frozen):
    format: Literal["mcidesk-ink"] = "mcidesk-ink"
    version: int = VERSION
    page_mm: tuple[_Side, _Side]
    source: Source = "pen"
    device: str = ""
    calibrated: bool = False
    strokes: Annotated[list[_Stroke], Field(fail_fast=True)]


def to_json(ink: Ink) -> bytes:
    return _document(ink).model_dump_json(exclude_none=True).encode()


def from_json(data: bytes) -> Ink:
    # Counted before parsing, which is what costs the time. A point is one list, or two with tilt.
    letters = data.replace(b"\0", b"")  # as many in UTF-16
    strokes_given = letters.count(b'"xy_mm"')
    lists_per_point = 2 if b'"tilt_deg"' in letters else 1
    require_size(strokes_given, data.count(b"[") // lists_per_point - strokes_given)
    try:
        fields = json.loads(data)
        version = _Header.model_validate(fields).version
    except ValidationError as error:
        raise Refusal(tr('this JSON is not ink: it lacks "format": "mcidesk-ink"')) from error
    except UnicodeDecodeError as error:
        raise Refusal(tr("the JSON is not in Unicode: save it as UTF-8")) from error
    except (ValueError, RecursionError) as error:
        raise Refusal(tr("the JSON is damaged or cut short")) from error
    if version != VERSION:
        raise Refusal(
            tr(
                "ink format {version} cannot be read: this MCI Desk reads format {known}",
                version=version,
                known=VERSION,
            )
        )
    try:
        document = _Document.model_validate(fields)
    except ValidationError as error:
        raise _refusal(error) from error
    strokes = tuple(
        Stroke(**{name: np.array(values) for name, values in stroke if values is not None})
        for stroke in document.strokes
    )
    return Ink(strokes, document.page_mm, document.source, document.device, document.calibrated)


def require_size(strokes: int, points: int) -> None:
    if strokes > MAX_STROKES or points > MAX_POINTS:
        limit = tr(
            "{max_strokes:,} strokes and {max_points:,} points",
            max_strokes=MAX_STROKES,
            max_points=MAX_POINTS,
        )
        raise Refusal(
            tr("there is too much ink for one drawing: the limit is {limit}", limit=limit)
        )


def checked(ink: Ink) -> Ink:
    """The same ink, refused unless this format could hold it: for readers of other formats."""
    _document(ink)
    return ink


def _document(ink: Ink) -> _Document:
    strokes = [
        {name: values.tolist() for name, values in vars(stroke).items() if values is not None}
        for stroke in ink.strokes
    ]
    try:
        return _Document.model_validate(vars(replace(ink, strokes=())) | {"strokes": strokes})
    except ValidationError as error:
        raise _refusal(error) from error


def _refusal(error: ValidationError) -> Refusal:
    first = error.errors()[0]
    place = ".".join(map(str, first["loc"]))
    return Refusal(
        tr("the ink is not valid at {place!r}: {cause}", place=place, cause=first["msg"])
    )
