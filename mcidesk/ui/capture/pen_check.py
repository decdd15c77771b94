"""Trying a pen before the clinic starts, and calibrating the patient's screen."""

from PySide6.QtCore import Qt
from PySide6.QtGui import QResizeEvent, QScreen, QShowEvent
from PySide6.QtWidgets import QProgressBar, QWidget

from mcidesk.ink.strokes import Ink, Stroke
from mcidesk.language import later, tr
from mcidesk.tasks.spec import Drawing
from mcidesk.ui.capture import ruler, screens
from mcidesk.ui.capture.canvas import Canvas
from mcidesk.ui.capture.screens import Screens
from mcidesk.ui.theme import restyle
from mcidesk.ui.widgets import STRETCH, Banner, Card, button, column, label, pill, row, scrolled
from mcidesk.workflow.door import Door
from mcidesk.workflow.pen_report import pen_report
from mcidesk.workflow.recorder import Device

_FACTS = (later("Device"), later("Sample rate"), later("Pressure"), later("Tilt"))
_INVITATION = later("Draw a few long lines, some light and some firm. Nothing here is saved.")


class PenCheckPage(QWidget):
    def __init__(self, door: Door, parent: QWidget | None = None) -> None:
        super().__init__(parent)
        self._door = door
        self._strokes: list[Stroke] = []
        self._device: Device | None = None
        self.canvas = Canvas()
        self.canvas.stroke_finished.connect(self._add_stroke)
        self.pressure = QProgressBar(maximum=100)
        self.pressure.setAccessibleName(tr("Pressure now"))
        self.canvas.pressed.connect(self._show_pressure)
        self.verdict = Banner()
        self.facts = {tr(name): label("–", "strong") for name in _FACTS}
        for value in self.facts.values():
            value.setAlignment(Qt.AlignmentFlag.AlignRight)
        rows = [row(label(name, "muted", wrap=False), (v, 1)) for name, v in self.facts.items()]
        self.screen_choice = screens.ScreenChoice()
        self.screen_choice.activated.connect(self._screen_chosen)
        self.scale, self.scale_state = label(role="muted"), pill("")
        self.calibrate = button(tr("Calibrate with a ruler…"), self._ask_for_scale)
        self.wipe = button(tr("Clear"), self._wipe)
        heading = row((label(tr("Patient's screen"), "heading"), 1), self.scale_state)
        side = scrolled(
            column(
                Card(tr("Pen"), *rows, self.pressure, self.verdict),
                Card("", heading, self.screen_choice, self.scale, self.calibrate),
                STRETCH,
            )
        )
        side.setFixedWidth(380)
        pad = Card(
            "", row((label(tr(_INVITATION), "muted"), 1), self.wipe), (self.canvas, 1), margin=12
        )
        self.setLayout(row((pad, 1), side, gap=16))

    def showEvent(self, event: QShowEvent) -> None:
        self._show_screen()
        self._wipe()

    def resizeEvent(self, event: QResizeEvent) -> None:
        if self.isVisible():
            self._wipe()

    def _wipe(self) -> None:
        self.canvas.lift()
        self._strokes, self._device = [], None
        px_per_mm = self._door.settings.get(Screens).px_per_mm(self.screen())
        page_mm = (self.canvas.width() / px_per_mm, self.canvas.height() / px_per_mm)
        self.canvas.show_page(Drawing(Ink((), page_mm)), px_per_mm)
        for value in self.facts.values():
            value.setText("–")
        self.verdict.say("")

    def _show_pressure(self, pressure: float) -> None:
        self.pressure.setValue(round(100 * pressure))

    def _add_stroke(self, stroke: Stroke, device: Device) -> None:
        self._strokes = [*self._strokes, stroke] if device == self._device else [stroke]
        self._device = device
        report = pen_report(self._strokes, device)
        for name, text in report.facts.items():
            self.facts[name].setText(text)
        tone = "info" if report.sound is None else "good" if report.sound else "warning"
        self.verdict.say(report.verdict, tone)  # type: ignore[arg-type]
        self.pressure.setValue(0)

    def _show_screen(self) -> None:
        settings = self._door.settings.get(Screens)
        screen = settings.for_patient(self.screen())
        self.screen_choice.offer(screen)
        calibrated, px_per_mm = settings.calibrated(screen), settings.px_per_mm(screen)
        self.scale_state.setText(tr("Calibrated") if calibrated else tr("Not calibrated"))
        restyle(self.scale_state, tone="good" if calibrated else "warning")
        width, height = (
            side / px_per_mm for side in (screen.size().width(), screen.size().height())
        )
        source = tr("by your ruler") if calibrated else tr("as far as the system can tell")
        self.scale.setText(
            tr(
                "{width:.0f} × {height:.0f} mm, {source}. Drawing size and pen speed depend on it.",
                width=width,
                height=height,
                source=source,
            )
        )

    def _screen_chosen(self) -> None:
        self._door.settings.put(self.screen_choice.applied_to(self._door.settings.get(Screens)))
        self._show_screen()

    def _ask_for_scale(self) -> None:
        settings = self._door.settings.get(Screens)
        screen = settings.for_patient(self.screen())
        ruler.ask_for_scale(self, screen, settings.px_per_mm(screen), self._save_scale)

    def _save_scale(self, screen: QScreen, px_per_mm: float) -> None:
        self._door.settings.put(self._door.settings.get(Screens).with_scale(screen, px_per_mm))
        self._show_screen()
        self._wipe()
