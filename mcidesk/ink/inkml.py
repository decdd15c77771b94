"""Ink to and from W3C InkML (www.w3.org/TR/InkML), which other pen software reads and writes."""

import re
from collections.abc import Callable
from contextlib import suppress
from dataclasses import dataclass, replace
from datetime import UTC, datetime
from xml.etree.ElementTree import Element, ParseError, SubElement, indent, tostring

import numpy as np
from defusedxml import DefusedXmlException
from defusedxml.ElementTree import fromstring

from mcidesk.errors import Refusal
from mcidesk.ink.ink_json import checked, require_size
from mcidesk.ink.strokes import PAGE_MM, Floats, Ink, Stroke
from mcidesk.language import tr

_NAMESPACE = "http://www.w3.org/2003/InkML"
_ID = "{http://www.w3.org/XML/1998/namespace}id"
_CHANNELS = {
    "xy_mm": ("X", "Y"),
    "t_ms": ("T",),
    "event_ms": ("ET",),
    "pressure": ("F",),
    "tilt_deg": ("OTx", "OTy"),
}
_WRITTEN_AS = {
    "xy_mm": {"units": "mm"},
    "t_ms": {"units": "ms"},
    "event_ms": {"units": "ms"},
    "pressure": {"min": "0", "max": "1"},
    "tilt_deg": {"units": "deg"},
}
_MM = {"mm": 1, "cm": 10, "m": 1000, "in": 25.4, "pt": 25.4 / 72, "pc": 25.4 / 6, "himetric": 0.01}
_OTHER_UNITS = {"s": 1000, "rad": 180 / np.pi}
_VALUE = re.compile(
    r"""\s*([!'"]?)\s*(-?(?:\d+\.?\d*|\.\d+)(?:[eE][-+]?\d+)?|#[0-9A-Fa-f]+|[TF*?])"""
)
_LARGEST_NUMBER = 1e100
_TAGS_PER_STROKE = 10
_MARGIN = 0.1
"""Around ink that names no page, as a share of its size."""


def to_inkml(ink: Ink) -> bytes:
    root = Element("ink", xmlns=_NAMESPACE)
    definitions = SubElement(root, "definitions")
    notes = {
        "page_mm": " ".join(repr(float(side)) for side in ink.page_mm),
        "source": ink.source,
        "device": ink.device,
        "calibrated": str(ink.calibrated).lower(),
    }
    for name, text in notes.items():
        SubElement(root, "annotation", type=f"mcidesk:{name}").text = text
    contexts: dict[tuple[str, ...], str] = {}
    for stroke in ink.strokes:
        fields = tuple(field for field in _CHANNELS if getattr(stroke, field) is not None)
        if fields not in contexts:
            contexts[fields] = f"context{len(contexts) + 1}"
            context = SubElement(definitions, "context", {_ID: contexts[fields]})
            trace_format = SubElement(context, "traceFormat")
            for field in fields:
                for name in _CHANNELS[field]:
                    attributes = {"name": name, "type": "double"} | _WRITTEN_AS[field]
                    SubElement(trace_format, "channel", attributes)
        points = np.column_stack([getattr(stroke, field) for field in fields]).tolist()
        trace = SubElement(root, "trace", contextRef=f"#{contexts[fields]}")
        trace.text = ", ".join(" ".join(map(repr, point)) for point in points)
    indent(root)
    return tostring(root, encoding="utf-8", xml_declaration=True)


def from_inkml(data: bytes) -> Ink:
    # Counted before parsing, which is what costs the time. Some programs annotate every stroke.
    require_size(data.count(b"<") // _TAGS_PER_STROKE, data.count(b","))
    try:
        root = fromstring(data)
    except (ParseError, LookupError) as error:
        raise Refusal(tr("the XML is damaged or cut short")) from error
    except DefusedXmlException as error:
        raise Refusal(tr("the XML declares entities, which InkML does not use")) from error
    except ValueError as error:
        raise Refusal(tr("the XML's encoding cannot be read: save it as UTF-8")) from error
    for element in root.iter():
        element.tag = element.tag.rpartition("}")[2]
    if root.tag != "ink":
        raise Refusal(tr("this XML is not InkML"))
    traces = _traces(root)
    require_size(len(traces), 0)
    strokes = tuple(_stroke(trace, channels) for trace, channels in traces)
    notes = {note.get("type"): note.text or "" for note in root.findall("annotation")}
    if "mcidesk:page_mm" not in notes:
        to_scale = all(c.in_mm for _, channels in traces for c in channels if c.name == "X")
        return checked(_on_a_page(_from_first_touch(strokes), to_scale))
    width_mm, height_mm = _numbers(notes["mcidesk:page_mm"], 2)[0].tolist()
    source, device = notes.get("mcidesk:source", "pen"), notes.get("mcidesk:device", "")
    calibrated = notes.get("mcidesk:calibrated") == "true"
    return checked(Ink(strokes, (width_mm, height_mm), source, device, calibrated))  # type: ignore[arg-type]


@dataclass(frozen=True)
class _Channel:
    name: str
    factor: float = 1.0
    """To millimetres, milliseconds or degrees, or to a pressure of at most 1."""
    in_mm: bool = False
    since_ms: float | None = None
    """For a time: the stamp that it counts from, if not from the start of its trace."""


_Format = tuple[_Channel, ...]
_DEFAULT_FORMAT = (_Channel("X"), _Channel("Y"))


def _traces(root: Element) -> list[tuple[Element, _Format]]:
    """The pen-down traces in order, each with the channels that its context gives it."""
    named = {f"#{e.get(_ID) or e.get('id')}": e for e in root.iter()}
    formats: dict[Element, _Format | None] = {}

    def referred(element: Element, attribute: str) -> Element | None:
        name = element.get(attribute, "")
        if not name or name.startswith("#Default"):
            return None
        if (found := named.get("#" + name.lstrip("#"))) is None:
            raise Refusal(
                tr("the InkML refers to {name!r}, which it does not define", name=name[:40])
            )
        return found

    def stamp_ms(element: Element, attribute: str) -> float:
        stamp = named.get("#" + element.get(attribute, "").lstrip("#"))
        if stamp is None:
            return 0.0
        since_ms = _stated_ms(stamp) or stamp_ms(stamp, "timestampRef")
        return since_ms + _number(stamp.get("timeOffset", "0"))

    def format_of(element: Element | None) -> _Format | None:
        if element is None:
            return None
        if element not in formats:
            formats[element] = None  # so that a circle of references ends
            if element.tag == "traceFormat" or element.find(".//traceFormat") is not None:
                formats[element] = _channels(element, stamp_ms)
            for attribute in ("traceFormatRef", "inkSourceRef", "contextRef"):
                formats[element] = formats[element] or format_of(referred(element, attribute))
        return formats[element]

    def within(parent: Element, current: _Format) -> list[tuple[Element, _Format]]:
        traces = []
        for child in parent:
            if child.tag in ("context", "traceFormat"):
                current = format_of(child) or current
            elif child.tag == "traceGroup":
                traces += within(child, format_of(child) or current)
            elif (
                child.tag == "trace" and child.get("type") != "penUp" and (child.text or "").strip()
            ):
                traces.append((child, format_of(child) or current))
        return traces

    try:
        return within(root, _DEFAULT_FORMAT)
    except RecursionError as error:
        raise Refusal(tr("the InkML is nested too deeply")) from error


def _stated_ms(stamp: Element) -> float:
    with suppress(ValueError):
        written = datetime.fromisoformat(stamp.get("timeString", ""))
        return 1000 * written.replace(tzinfo=written.tzinfo or UTC).timestamp()
    return _number(stamp.get("time", "0"))


def _channels(holder: Element, stamp_ms: Callable[[Element, str], float]) -> _Format:
    resolutions = {
        p.get("channel"): p for p in holder.iter("channelProperty") if p.get("name") == "resolution"
    }
    channels = []
    for channel in holder.iter("channel"):
        name, units, factor = channel.get("name", ""), channel.get("units", ""), 1.0
        if name == "F":
            factor = 1 / (_number(channel.get("max", "1")) or 1)
        elif (resolution := resolutions.get(name)) is not None and units != "himetric":
            # Office and Windows store whole numbers, and say how many make a unit.
            units = resolution.get("units", units).removeprefix("1/")
            factor = 1 / (_number(resolution.get("value", "1")) or 1)
        factor *= (_MM | _OTHER_UNITS).get(units, 1)
        factor *= -1 if channel.get("orientation") == "-ve" else 1
        since_ms = stamp_ms(channel, "respectTo") if channel.get("respectTo") else None
        channels.append(_Channel(name, factor, units in _MM, since_ms))
    return tuple(channels)


def _stroke(trace: Element, channels: _Format) -> Stroke:
    values = _numbers(trace.text or "", len(channels))
    columns = {c.name: v * c.factor for c, v in zip(channels, values.T, strict=True)}
    columns = {name: column for name, column in columns.items() if not np.isnan(column).any()}
    if "X" not in columns or "Y" not in columns:
        raise Refusal(tr("an InkML trace lacks X or Y values"))
    if "F" in columns and not 0 <= columns["F"].min() <= columns["F"].max() <= 1:
        del columns["F"]  # its range was not stated, and pressure is never invented
    if "T" in columns:
        since_ms = next(channel.since_ms for channel in channels if channel.name == "T")
        offset_ms = _number(trace.get("timeOffset", "0"))
        if since_ms is not None:
            columns["T"] += since_ms
        elif columns["T"][0] < offset_ms:  # or else the times include the offset already
            columns["T"] += offset_ms
    return Stroke(
        **{
            field: np.column_stack([columns[n] for n in names]) if names[1:] else columns[names[0]]
            for field, names in _CHANNELS.items()
            if set(names) <= columns.keys()
        }
    )


def _numbers(text: str, width: int) -> Floats:
    """(points, width), with differences summed up, and NaN for what is not given."""
    points = text.strip().rstrip(",").split(",")
    with suppress(ValueError):  # most files spell every number out, which is read 20 times faster
        table = np.loadtxt(points, ndmin=2, comments=None) if points[0].strip() else np.empty(0)
        if table.shape == (len(points), width) and np.abs(table).max() < _LARGEST_NUMBER:
            return table
    table = np.full((len(points), width), np.nan)
    orders = ["!"] * width
    given, last, speed = ([0.0] * width for _ in range(3))
    for row, point in enumerate(points):
        values, at, end = [], 0, len(point.rstrip())
        while at < end:
            if (match := _VALUE.match(point, at)) is None:
                raise Refusal(
                    tr(
                        "the InkML has {word!r} in place of a number",
                        word=point[at : at + 20].strip(),
                    )
                )
            values.append(match.groups())
            at = match.end()
        for column, (order, word) in enumerate(values[:width]):
            order = orders[column] = order or orders[column]
            if word in "TF?":
                continue
            value = given[column] = given[column] if word == "*" else _number(word)
            value += {"!": 0, "'": last[column], '"': last[column] + speed[column]}[order]
            speed[column], last[column] = value - last[column], value
            table[row, column] = value
    return table


def _number(word: str) -> float:
    with suppress(ValueError, OverflowError):
        number = float.fromhex(word[1:]) if word.startswith("#") else float(word)
        if abs(number) < _LARGEST_NUMBER:
            return number
    raise Refusal(tr("the InkML has {word!r} in place of a number", word=word[:20]))


def _from_first_touch(strokes: tuple[Stroke, ...]) -> tuple[Stroke, ...]:
    """Another program's clock says nothing of when the patient was given the page."""
    first_ms = min((s.t_ms[0] for s in strokes if s.t_ms is not None), default=0)
    return tuple(s if s.t_ms is None else replace(s, t_ms=s.t_ms - first_ms) for s in strokes)


def _on_a_page(strokes: tuple[Stroke, ...], to_scale: bool) -> Ink:
    """Other programs name no page, and some no unit: the ink is given a page that fits it."""
    ink = Ink(strokes, (PAGE_MM, PAGE_MM))
    low, high = np.reshape(ink.box_mm, (2, 2))
    margin = _MARGIN * ((high - low).max() or 1)
    page = high - low + 2 * margin
    scale = 1 if to_scale else PAGE_MM / page.max()
    moved = tuple(replace(s, xy_mm=(s.xy_mm - low + margin) * scale) for s in strokes)
    return Ink(moved, (float(page[0] * scale), float(page[1] * scale)))
