"""The clinic's name, logo and paper, as its reports carry them."""

from pathlib import Path

from PySide6.QtCore import QBuffer, QSize, Qt
from PySide6.QtGui import QImage, QImageReader, QImageWriter, QPixmap
from PySide6.QtWidgets import QLineEdit

from mcidesk.errors import Refusal
from mcidesk.language import tr, trc
from mcidesk.records.models import Clinic
from mcidesk.ui import dialogs
from mcidesk.ui.widgets import Card, Choice, button, field, holder, label, row
from mcidesk.workflow.door import Door

_LARGEST_LOGO = QSize(600, 240)
_PREVIEW = QSize(170, 56)
_KEEP_SHAPE = Qt.AspectRatioMode.KeepAspectRatio
_SMOOTH = Qt.TransformationMode.SmoothTransformation


class Letterhead(Card):
    def __init__(self, door: Door) -> None:
        clinic = door.settings.get(Clinic)
        name = QLineEdit(clinic.name, maxLength=120)
        paper = Choice({"A4": "A4", "Letter": trc("paper size", "Letter")}, clinic.paper)
        logo, choose, remove = label("", "muted"), button(tr("Choose…")), button(tr("Remove"))
        super().__init__(
            tr("Reports"),
            field(tr("Clinic's name"), name),
            field(tr("Logo"), holder(row((logo, 1), choose, remove))),
            field(tr("Paper"), paper),
        )
        self._door, self._logo, self._remove = door, logo, remove
        name.editingFinished.connect(lambda: self._change(name=name.text().strip()))
        paper.chosen.connect(lambda size: self._change(paper=size))
        choose.clicked.connect(self._choose_logo)
        remove.clicked.connect(lambda: self._change(logo_png=None))
        self._show_logo(clinic.logo_png)

    def _choose_logo(self) -> None:
        kinds = tr("Pictures (*.png *.jpg *.jpeg *.svg *.webp *.bmp *.tif *.tiff)")
        dialogs.choose_file(
            self, tr("Choose a logo"), kinds, lambda path: self._change(logo_png=_logo_png(path))
        )

    def _change(self, **changes: object) -> None:
        clinic = self._door.settings.get(Clinic).model_copy(update=changes)
        self._door.settings.put(clinic)
        self._show_logo(clinic.logo_png)

    def _show_logo(self, png: bytes | None) -> None:
        self._remove.setEnabled(png is not None)
        if png is None:
            self._logo.setText(tr("No logo"))
            return
        ratio = self.devicePixelRatioF()
        shown = QPixmap.fromImage(
            QImage.fromData(png).scaled(_PREVIEW * ratio, _KEEP_SHAPE, _SMOOTH)
        )
        shown.setDevicePixelRatio(ratio)
        self._logo.setPixmap(shown)


def _logo_png(path: Path) -> bytes:
    """Small enough to keep every report light."""
    reader = QImageReader(str(path))
    reader.setDecideFormatFromContent(True)
    reader.setAutoTransform(True)
    picture = reader.read()
    if picture.isNull():
        raise Refusal(
            tr("{path}: not a picture that can be read, or too large for a logo", path=path)
        )
    picture = picture.scaled(picture.size().boundedTo(_LARGEST_LOGO), _KEEP_SHAPE, _SMOOTH)
    buffer = QBuffer()
    QImageWriter(buffer, b"png").write(picture)
    return bytes(buffer.data().data())
