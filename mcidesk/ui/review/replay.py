"""Playing a drawing back, or stepping through it stroke by stroke."""

from collections.abc import Sequence

import numpy as np
from PySide6.QtCore import QElapsedTimer, Qt, QTimer, Signal
from PySide6.QtGui import QHideEvent
from PySide6.QtWidgets import QPushButton, QWidget

from mcidesk.ink import kinematics
from mcidesk.ink.strokes import Floats, Ink
from mcidesk.language import tr
from mcidesk.ui.scrubber import Scrubber
from mcidesk.ui.widgets import button, label, row

_FRAME_MS = 16
_RATES = (1, 2, 4, 8)
_UNTIMED_SAMPLE_MS = 20
_LONGEST_MS = 2**30


class ReplayBar(QWidget):
    """Keeps the patient's own pace, hesitations included, less the examiner's pauses."""

    moved = Signal(object)
    """How many samples to show, or None for all."""

    def __init__(self) -> None:
        super().__init__()
        self.play = button(tr("Play"), self._toggle)
        self.play.setMinimumWidth(76)
        self.back = self._small("‹", tr("Previous stroke"))
        self.forward = self._small("›", tr("Next stroke"))
        self.rate = self._small("1×", tr("Replay speed"))
        self.back.clicked.connect(lambda: self._step(-1))
        self.forward.clicked.connect(lambda: self._step(1))
        self.rate.clicked.connect(self._change_rate)
        self.scrubber = Scrubber(tr("Replay position"))
        self.scrubber.setSingleStep(250)
        self.scrubber.setPageStep(5000)
        self.scrubber.valueChanged.connect(self._show_position)
        self.scrubber.sliderPressed.connect(self._stop)
        self.position = label(role="caption", wrap=False)
        self.position.setAlignment(Qt.AlignmentFlag.AlignRight | Qt.AlignmentFlag.AlignVCenter)
        self.position.setFixedWidth(104)
        parts = (self.play, self.back, self.forward, (self.scrubber, 1), self.position, self.rate)
        self.setLayout(row(*parts, gap=6))
        self._rate = 1
        self._since_frame = QElapsedTimer()
        self._frames = QTimer(self, interval=_FRAME_MS)
        self._frames.timeout.connect(self._advance)
        self.show_ink(Ink((), (1, 1)))

    def show_ink(self, ink: Ink, pauses_ms: Sequence[tuple[float, float]] = ()) -> None:
        self._stop()
        ink = kinematics.without_pauses(ink, pauses_ms)
        self._timed = kinematics.spans_ms(ink) is not None
        counts = np.array([len(stroke.xy_mm) for stroke in ink.strokes], int)
        times: Floats = np.arange(1.0, counts.sum() + 1) * _UNTIMED_SAMPLE_MS
        if self._timed:
            times = np.concatenate([s.t_ms for s in ink.strokes if s.t_ms is not None])
        self._times_ms = np.maximum.accumulate(np.ceil(times).clip(1, _LONGEST_MS)).astype(int)
        self._starts_ms = self._times_ms[np.cumsum(counts) - counts]
        self._ends_ms = self._times_ms[np.cumsum(counts) - 1]
        self.scrubber.setMaximum(self._times_ms.max(initial=0))
        self.scrubber.setValue(self.scrubber.maximum())
        self._show_position()

    def hideEvent(self, event: QHideEvent) -> None:
        self._stop()

    def _small(self, text: str, meaning: str) -> QPushButton:
        result = button(text, kind="choice")
        result.setFixedWidth(44)
        result.setToolTip(meaning)
        result.setAccessibleName(meaning)
        return result

    def _at_end(self) -> bool:
        return self.scrubber.value() == self.scrubber.maximum()

    def _toggle(self) -> None:
        if self._frames.isActive():
            self._stop()
            return
        if self._at_end():
            self.scrubber.setValue(0)
        self.play.setText(tr("Pause"))
        self._since_frame.start()
        self._frames.start()

    def _stop(self) -> None:
        self._frames.stop()
        self.play.setText(tr("Play"))

    def _advance(self) -> None:
        self.scrubber.setValue(self.scrubber.value() + self._rate * self._since_frame.restart())
        if self._at_end():
            self._stop()

    def _step(self, direction: int) -> None:
        self._stop()
        now, ends = self.scrubber.value(), self._ends_ms
        if direction > 0:
            self.scrubber.setValue(ends[ends > now].min(initial=self.scrubber.maximum()))
        else:
            self.scrubber.setValue(ends[ends < now].max(initial=0))

    def _change_rate(self) -> None:
        self._rate = _RATES[(_RATES.index(self._rate) + 1) % len(_RATES)]
        self.rate.setText(f"{self._rate}×")

    def _show_position(self) -> None:
        now = self.scrubber.value()
        stroke = np.searchsorted(self._starts_ms, now, "right")
        time = tr(
            "{now:.1f} of {whole:.1f} s", now=now / 1000, whole=self.scrubber.maximum() / 1000
        )
        place = tr("Stroke {n} of {total}", n=stroke, total=len(self._starts_ms))
        self.position.setText(f"{place}\n{time if self._timed else tr('not timed')}")
        self.moved.emit(
            None if self._at_end() else int(np.searchsorted(self._times_ms, now, "right"))
        )
