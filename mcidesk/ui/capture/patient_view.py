"""The patient's whole screen: an instruction and a white page, with no name, score or time."""

from PySide6.QtCore import QEvent, QRect, Qt, Signal
from PySide6.QtGui import QCloseEvent, QFontMetrics, QKeyEvent, QResizeEvent, QScreen
from PySide6.QtWidgets import QBoxLayout, QFrame, QSizePolicy, QStackedLayout, QWidget

from mcidesk.ink.strokes import Point
from mcidesk.language import tr
from mcidesk.tasks.instructions import Phrases
from mcidesk.tasks.spec import Drawing
from mcidesk.ui import theme
from mcidesk.ui.capture import pen_events
from mcidesk.ui.capture.canvas import Canvas
from mcidesk.ui.capture.guarded_button import GuardedButton
from mcidesk.ui.widgets import column, label, row

_HEADER_SHARE = 0.15
_HEADER_PX = (108, 220)
_SMALLEST_TYPE_PX = 16
_HOLD_MS = 1200


def page_mm(screen: QScreen, px_per_mm: float) -> Point:
    """From the screen's size, because a window learns its own only some time after it is shown."""
    size = screen.size()
    return size.width() / px_per_mm, (size.height() - _header_px(screen)) / px_per_mm


def _header_px(screen: QScreen) -> int:
    least, most = _HEADER_PX
    return min(most, max(least, round(_HEADER_SHARE * screen.size().height())))


class PatientView(QWidget):
    finished = Signal()
    started = Signal()
    examiner_called = Signal()

    def __init__(self, parent: QWidget, phrases: Phrases, left_handed: bool) -> None:
        super().__init__(parent, Qt.WindowType.Window | Qt.WindowType.FramelessWindowHint)
        self.setWindowTitle("MCI Desk")
        self.setAttribute(Qt.WidgetAttribute.WA_AcceptTouchEvents)
        self._phrases = phrases
        self._instruction = ""
        self._asking = False
        self.canvas = Canvas()
        self.canvas.point_added.connect(self._keep_drawing)
        self.message, self.heading = label(), label()
        self.message.setAlignment(Qt.AlignmentFlag.AlignCenter)
        self.heading.setAlignment(Qt.AlignmentFlag.AlignCenter)
        self.heading.setSizePolicy(QSizePolicy.Policy.Ignored, QSizePolicy.Policy.Ignored)
        self.examiner = GuardedButton(self._pen_is_near, "secondary", _HOLD_MS)
        self.examiner.activated.connect(self.examiner_called)
        self.finish, self.keep_drawing, self.yes = (
            self._answer(phrases.finish, "primary"),
            self._answer(phrases.keep_drawing, "secondary"),
            self._answer(phrases.yes, "primary"),
        )
        self.start = self._answer(phrases.start, "primary")
        self.start.activated.connect(self.started)
        self.finish.activated.connect(self._ask)
        self.keep_drawing.activated.connect(self._keep_drawing)
        self.yes.activated.connect(self.finished)
        # "Keep drawing" takes the place of "Finished", so a trembling double tap ends nothing.
        self._answers = self.start, self.yes, self.keep_drawing, self.finish
        controls = row(self.examiner, (self.heading, 1), *self._answers, gap=20)
        controls.setContentsMargins(20, 4, 20, 4)
        if left_handed:
            controls.setDirection(QBoxLayout.Direction.RightToLeft)
        self._controls = controls
        self._header = QFrame()
        self._header.setObjectName("patient_header")
        self._header.setLayout(controls)
        self._body = QStackedLayout()
        self._body.addWidget(self.message)
        self._body.addWidget(self.canvas)
        self.setLayout(column(self._header, (self._body, 1), gap=0))
        self.show_trouble(False)

    def take_screen(self, screen: QScreen, *, shared: bool) -> None:
        """On a screen of its own it takes no focus, so the examiner can type during a stroke."""
        if self.isVisible() and self.screen() is screen and self.examiner.isVisible() == shared:
            return
        self.setWindowFlag(Qt.WindowType.WindowDoesNotAcceptFocus, not shared)
        self.setAttribute(Qt.WidgetAttribute.WA_ShowWithoutActivating, not shared)
        self.examiner.setVisible(shared)
        self._dress(_header_px(screen))
        self.setScreen(screen)
        self.setGeometry(screen.geometry())
        self.setWindowState(Qt.WindowState.WindowFullScreen)
        self.show()
        if shared:
            self.activateWindow()

    def show_page(self, instruction: str, drawing: Drawing, px_per_mm: float) -> None:
        self._instruction = instruction
        self.canvas.show_page(drawing, px_per_mm, (self._phrases.start, self._phrases.end))
        self._body.setCurrentWidget(self.canvas)
        self.show_held(False)

    def show_held(self, held: bool) -> None:
        """An examiner who shares the screen starts the clock from here."""
        waiting = [self.start] if self.examiner.isVisible() else []
        self._show_header(self._instruction, *(waiting if held else [self.finish]))

    def show_message(self, text: str) -> None:
        """In place of the page, so that nobody studies it while the clock is stopped."""
        self.message.setText(text)
        self._body.setCurrentWidget(self.message)
        self._show_header("")

    def show_trouble(self, trouble: bool) -> None:
        """Tell the examiner, in a way that does not alarm the patient, that saving has failed."""
        who = tr("Examiner needed") if trouble else tr("Examiner")
        self.examiner.setText("\n".join((who, tr("press and hold"))))
        colours = (theme.WARNING_TINT, theme.WARNING) if trouble else ("transparent", theme.MUTED)
        self.examiner.setStyleSheet("background: {}; color: {}; font-size: 12px".format(*colours))

    def event(self, event: QEvent) -> bool:
        return pen_events.swallows(event) or super().event(event)

    def keyPressEvent(self, event: QKeyEvent) -> None:
        if event.key() == Qt.Key.Key_Escape:
            self.examiner_called.emit()
        elif event.key() == Qt.Key.Key_Space and self.start.isVisible():
            self.started.emit()

    def closeEvent(self, event: QCloseEvent) -> None:
        self.examiner_called.emit()

    def resizeEvent(self, event: QResizeEvent) -> None:
        self._fit_heading()

    def _answer(self, text: str, kind: str) -> GuardedButton:
        answer = GuardedButton(self._pen_is_near, kind)
        answer.setText(text.replace("&", "&&"))
        answer.setObjectName("answer")
        return answer

    def _pen_is_near(self) -> bool:
        return self.canvas.recorder.pen_is_near(self.canvas.clock_ms())

    def _ask(self) -> None:
        self.canvas.lift()
        self._show_header(self._phrases.confirm, self.yes, self.keep_drawing)

    def _keep_drawing(self) -> None:
        if self._asking:
            self._show_header(self._instruction, self.finish)

    def _show_header(self, text: str, *answers: GuardedButton) -> None:
        self._asking = self.yes in answers
        for answer in self._answers:
            answer.setVisible(answer in answers)
        self.heading.setText(text)
        self._fit_heading()

    def _dress(self, header_px: int) -> None:
        self._header.setFixedHeight(header_px)
        self.message.setStyleSheet(f"font-size: {round(0.42 * header_px)}px")
        self.message.setMargin(header_px // 2)
        self.setStyleSheet(
            f"QFrame#patient_header {{ background: {theme.CANVAS};"
            f" border-bottom: 1px solid {theme.LINE} }}"
            f"QPushButton#answer {{ font-size: {round(0.21 * header_px)}px;"
            f" min-height: {round(0.6 * header_px)}px; min-width: {header_px}px }}"
        )
        width = max(self.finish.sizeHint().width(), self.keep_drawing.sizeHint().width())
        self.keep_drawing.setFixedWidth(width)

    def _fit_heading(self) -> None:
        """The largest type in which the whole instruction can be seen."""
        self.layout().activate()  # type: ignore[union-attr]
        self._controls.activate()
        room = QRect(0, 0, self.heading.width(), self._header.height() - 10)
        for size_px in range(round(0.3 * self._header.height()), _SMALLEST_TYPE_PX - 1, -1):
            metrics = QFontMetrics(theme.font(size_px))
            needed = metrics.boundingRect(room, Qt.TextFlag.TextWordWrap, self.heading.text())
            if needed.height() <= room.height() and needed.width() <= room.width():
                break
        else:
            size_px = _SMALLEST_TYPE_PX
        self.heading.setFont(theme.font(size_px))
