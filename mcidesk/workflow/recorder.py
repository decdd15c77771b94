"""From what pens and mice report, faults and all, to strokes."""

import math
from array import array
from typing import NamedTuple, Protocol

import numpy as np

from mcidesk.ink.strokes import Source, Stroke

_MOUSE_QUIET_MS = 500.0
"""For this long after any sign of a pen, a mouse is taken for its echo or for a palm."""
_ECHO_LEAD_MS = 100.0
"""How far a driver's mouse echo may run ahead of the pen's own press."""
LIFTED_MS = 60.0
"""Doubt of the tip's touch for this long is a lift. Less is a light patch, or a dropped flag."""
_ABANDONED_MS = 2000.0
_SAME_PLACE_MM = 3.0
_STEP_MM = 10.0
"""A sample that lies further than this from the last is not ink until the next bears it out."""
_FASTEST_MM_PER_MS = 2.0
_GLITCH_MS = 20.0


class Device(NamedTuple):
    id: int
    name: str
    source: Source
    has_pressure: bool = False
    has_tilt: bool = False


class Sample(NamedTuple):
    x_mm: float
    y_mm: float
    t_ms: float
    event_ms: float
    pressure: float = 0.0
    tilt_x_deg: float = 0.0
    tilt_y_deg: float = 0.0


class Listener(Protocol):
    def sampled(self, sample: Sample, first: bool) -> None: ...

    def withdrawn(self) -> None:
        """The stroke in progress was an echo or a glitch, and is not kept."""

    def finished(self, stroke: Stroke, device: Device) -> None: ...


class Recorder:
    """One device owns a stroke from its press to its lift, however that lift becomes known."""

    def __init__(self, listener: Listener) -> None:
        self._listener = listener
        self._owner: Device | None = None
        # Flat numbers, so that a long stroke gives the garbage collector nothing to walk.
        self._values = array("d")
        self._first = self._last = Sample(0, 0, 0, 0)
        self._doubtful: list[Sample] = []
        """Samples without pressure or without the tip's flag. They are ink if the line goes on."""
        self._far: list[Sample] = []
        """Samples that jumped away from the line."""
        self._release: Sample | None = None
        self._pressed: set[int] = set()
        """Devices that have shown real pressure. Only their zeros mean anything."""
        self._pen_seen_ms = -math.inf

    @property
    def drawing(self) -> bool:
        return self._owner is not None

    def pen_is_near(self, t_ms: float) -> bool:
        return 0 <= t_ms - self._pen_seen_ms < _MOUSE_QUIET_MS

    def press(self, device: Device, sample: Sample) -> None:
        if not self._admits(device, sample):
            return
        if device == self._owner:
            reach_mm = _STEP_MM if self._release else _SAME_PLACE_MM
            if _distance_mm(self._latest, sample) <= reach_mm and not self._lifted(sample):
                self._release = None
                if sample[:2] != self._last[:2]:
                    self._extend(sample)
                return
        elif self._owner is not None:
            if self._owner.source == "mouse" and device.source == "pen":
                if sample.t_ms - self._first.t_ms < _ECHO_LEAD_MS:
                    self._owner = None
                    self._listener.withdrawn()
            elif sample.t_ms - self._last.t_ms < _ABANDONED_MS:
                return
        self.end()
        self._begin(device, sample)

    def move(self, device: Device, sample: Sample, *, touching: bool) -> None:
        if not self._admits(device, sample):
            return
        if device == self._owner:
            self._move_on(device, sample, touching)
        # Pressure with no stroke open means that the press was lost, or came before the page.
        if self._owner is None and touching and device.has_pressure and sample.pressure > 0:
            self._begin(device, sample)

    def release(self, device: Device, sample: Sample) -> None:
        if not self._admits(device, sample) or device != self._owner:
            return
        if self._doubtful and self._lifted(sample):
            self.end()
            return
        self._keep_doubtful()
        self._release = sample
        # Qt makes a release and a press out of one sample that lacks the tip's flag.
        if not (sample.pressure > 0 and device.id in self._pressed):
            self.end()

    def settle(self) -> None:
        """Call over `LIFTED_MS` after a release: if the pen has not gone on, it was a lift."""
        if self._release:
            self.end()

    def end(self) -> None:
        """Close the stroke in progress, if there is one."""
        if (device := self._owner) is None:
            return
        if self._far and self._is_ink(self._far[0]):
            self._keep(self._far[0])
        lift, last = self._release, self._last
        # The lift tells how long the pen rested, but some drivers put it in a far corner.
        close = lift and _distance_mm(last, lift) <= _SAME_PLACE_MM
        if lift and close and (lift[:2] != last[:2] or lift.event_ms != last.event_ms):
            self._keep(lift)
        self._owner = self._release = None
        self._listener.finished(self._stroke(device), device)

    def so_far(self, after: int) -> tuple[Stroke, Device] | None:
        """The stroke in progress less its first samples, once it can no longer be withdrawn."""
        device = self._owner
        if device is None or len(self._values) <= max(1, after) * len(Sample._fields):
            return None
        if device.source == "mouse" and self._last.t_ms - self._first.t_ms < _ECHO_LEAD_MS:
            return None
        return self._stroke(device, after), device

    @property
    def _latest(self) -> Sample:
        return (self._far or [self._last])[-1]

    def _stroke(self, device: Device, after: int = 0) -> Stroke:
        width = len(Sample._fields)
        table = np.array(self._values[after * width :]).reshape(-1, width)
        return Stroke(
            xy_mm=table[:, :2],
            t_ms=table[:, 2],
            event_ms=table[:, 3],
            pressure=table[:, 4] if device.id in self._pressed else None,
            tilt_deg=table[:, 5:] if device.has_tilt else None,
        )

    def _move_on(self, device: Device, sample: Sample, touching: bool) -> None:
        """A pen has two signs of touching, its flag and its pressure, and either may fail."""
        senses = device.id in self._pressed
        weightless = senses and sample.pressure <= 0
        # After a lost release some drivers repeat the last pressure, which a hand never holds.
        before = (self._doubtful or [self._release or self._latest])[-1]
        pressing = senses and not weightless and sample.pressure != before.pressure
        in_doubt = self._doubtful or self._release or weightless
        if (not touching and (weightless or device.source == "mouse")) or (
            in_doubt and self._lifted(sample)
        ):
            self.end()
        elif weightless or not (touching or (pressing and not self._release)):
            self._doubtful.append(sample)
        else:
            self._extend(sample)

    def _admits(self, device: Device, sample: Sample) -> bool:
        if not all(map(math.isfinite, sample)):
            return False
        if device.source != "pen":
            return device == self._owner or not self.pen_is_near(sample.t_ms)
        self._pen_seen_ms = sample.t_ms
        if device.has_pressure and sample.pressure > 0:
            self._pressed.add(device.id)
        return True

    def _lifted(self, sample: Sample) -> bool:
        unflagged = [each for each in self._doubtful[:1] if each.pressure > 0]
        since = self._release or (unflagged or [self._latest])[0]
        return _interval_ms(since, sample) >= LIFTED_MS

    def _begin(self, device: Device, sample: Sample) -> None:
        self._owner, self._first, self._release = device, sample, None
        self._values, self._doubtful, self._far = array("d"), [], []
        self._keep(sample, first=True)

    def _extend(self, sample: Sample) -> None:
        self._release = None
        self._keep_doubtful()
        self._follow(sample)

    def _keep_doubtful(self) -> None:
        doubtful, self._doubtful = self._doubtful, []
        for sample in doubtful:
            self._follow(sample)

    def _follow(self, sample: Sample) -> None:
        """Add a sample to the line, unless no hand could have made the jump to it or back."""
        if far := self._far:
            returned = _distance_mm(self._last, sample) < _distance_mm(far[-1], sample) / 2
            if returned and not (_could_move(self._last, far[0]) and _could_move(far[-1], sample)):
                self._far = []
            elif sample[:2] == far[0][:2]:
                return  # a glitch stays where it is; a pen does not
            elif self._is_ink(far[0]):
                self._keep(far.pop())
            elif _interval_ms(far[0], sample) < _GLITCH_MS:
                far.append(sample)
                return
            else:
                self._begin_again([*far, sample])
                return
        if _distance_mm(self._last, sample) > _STEP_MM:
            self._far = [sample]
        else:
            self._keep(sample)

    def _is_ink(self, far: Sample) -> bool:
        """A mouse's pointer is accelerated, and may go as fast as it likes."""
        is_mouse = self._owner is not None and self._owner.source == "mouse"
        return is_mouse or _could_move(self._last, far)

    def _begin_again(self, samples: list[Sample]) -> None:
        """The pen really is elsewhere: a lift was lost, or the press itself was the glitch."""
        device, self._far = self._owner, []
        assert device is not None
        if len(self._values) == len(Sample._fields):
            self._listener.withdrawn()
        else:
            self.end()
        self._begin(device, samples[0])
        for sample in samples[1:]:
            self._follow(sample)

    def _keep(self, sample: Sample, *, first: bool = False) -> None:
        self._values.extend(sample)
        self._last = sample
        self._listener.sampled(sample, first)


def _distance_mm(one: Sample, other: Sample) -> float:
    return math.dist(one[:2], other[:2])


def _interval_ms(earlier: Sample, later: Sample) -> float:
    # The device's clock is preferred: a busy computer delivers samples late and in bunches.
    by_device_ms = later.event_ms - earlier.event_ms
    return by_device_ms if by_device_ms > 0 else later.t_ms - earlier.t_ms


def _could_move(earlier: Sample, later: Sample) -> bool:
    reach_mm = _STEP_MM + _FASTEST_MM_PER_MS * _interval_ms(earlier, later)
    return _distance_mm(earlier, later) <= reach_mm
