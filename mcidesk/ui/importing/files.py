"""The two ways in which scans arrive: chosen, or dropped."""

from collections.abc import Callable
from pathlib import Path

from PySide6.QtGui import QDropEvent
from PySide6.QtWidgets import QWidget

from mcidesk.language import tr
from mcidesk.ui import dialogs


def files_in(event: QDropEvent) -> list[Path]:
    return [Path(url.toLocalFile()) for url in event.mimeData().urls() if url.isLocalFile()]


def choose_scans(
    parent: QWidget, then: Callable[[list[Path]], object], also: tuple[str, ...] = ()
) -> None:
    from mcidesk.paper.reading import DRAWING_SUFFIXES  # keeps OpenCV out of start-up

    patterns = (f"*{end} *{end.upper()}" for end in (*DRAWING_SUFFIXES, *also))
    dialogs.choose_files(
        parent, tr("Import scans"), f"{tr('Drawings')} ({' '.join(patterns)})", then
    )
