"""Which screen is the patient's, and how large its pixels are."""

from pydantic import Field, PositiveFloat
from PySide6.QtGui import QGuiApplication, QScreen
from PySide6.QtWidgets import QComboBox, QStyledItemDelegate

from mcidesk.language import tr
from mcidesk.records.models import Setting

_BELIEVABLE_LONG_SIDE_MM = (120, 1500)
_NOMINAL_PX_PER_MM = 96 / 25.4


class Screens(Setting):
    """The site's choices, by `key`."""

    key = "screens"
    patient: str = ""
    long_sides_mm: dict[str, PositiveFloat] = Field(default_factory=dict)
    """From the ruler. Unlike a size of pixel, it holds at any display scaling or rotation."""

    def for_patient(self, examiners: QScreen) -> QScreen:
        """The chosen screen if it is connected; else a second screen if there is one."""
        screens = QGuiApplication.screens()
        chosen = [screen for screen in screens if key(screen) == self.patient]
        others = [screen for screen in screens if screen is not examiners]
        return (chosen or others or [examiners])[0]

    def for_now(self, examiners: QScreen) -> "Screens":
        return self.model_copy(update={"patient": key(self.for_patient(examiners))})

    def calibrated(self, screen: QScreen) -> bool:
        return key(screen) in self.long_sides_mm

    def px_per_mm(self, screen: QScreen) -> float:
        if self.calibrated(screen):
            return _long_side_px(screen) / self.long_sides_mm[key(screen)]
        claimed_mm = max(screen.physicalSize().width(), screen.physicalSize().height())
        if claimed_mm > 0 and is_believable(screen, _long_side_px(screen) / claimed_mm):
            return _long_side_px(screen) / claimed_mm
        return _NOMINAL_PX_PER_MM

    def with_scale(self, screen: QScreen, px_per_mm: float) -> "Screens":
        sides = self.long_sides_mm | {key(screen): _long_side_px(screen) / px_per_mm}
        return self.model_copy(update={"long_sides_mm": sides})


class ScreenChoice(QComboBox):
    """Hidden when there is only one screen."""

    def __init__(self) -> None:
        super().__init__()
        self.setAccessibleName(tr("The patient's screen"))
        self.setItemDelegate(QStyledItemDelegate(self))
        self.setSizeAdjustPolicy(QComboBox.SizeAdjustPolicy.AdjustToContents)

    def offer(self, current: QScreen) -> None:
        connected = QGuiApplication.screens()
        self.clear()
        for screen in connected:
            title = tr("this screen") if screen is self.screen() else _title(screen)
            self.addItem(tr("Patient on {title}", title=title), key(screen))
        self.setCurrentIndex(connected.index(current))
        self.setVisible(len(connected) > 1)

    def applied_to(self, settings: Screens) -> Screens:
        return settings.model_copy(update={"patient": self.currentData()})


def key(screen: QScreen) -> str:
    """Systems reuse a socket's name for whatever is plugged in, so the claimed size is added."""
    size = screen.physicalSize()
    sides = sorted((round(size.width()), round(size.height())))
    return "|".join((screen.manufacturer(), screen.model(), screen.name(), str(sides)))


def _title(screen: QScreen) -> str:
    number = QGuiApplication.screens().index(screen) + 1
    name = screen.model() or screen.name()
    return (
        tr("screen {number} ({name})", number=number, name=name)
        if name
        else tr("screen {number}", number=number)
    )


def is_believable(screen: QScreen, px_per_mm: float) -> bool:
    shortest, longest = _BELIEVABLE_LONG_SIDE_MM
    return shortest <= _long_side_px(screen) / px_per_mm <= longest


def is_shared(patients: QScreen, examiners: QScreen) -> bool:
    return patients is examiners


def _long_side_px(screen: QScreen) -> int:
    return max(screen.size().width(), screen.size().height())
