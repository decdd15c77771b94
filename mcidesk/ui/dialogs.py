"""Questions and messages.

None of them blocks: the answer arrives by callback. So the idle lock can dismiss any of them, and
no code wakes up from a dialog to find the records closed.
"""

from collections.abc import Callable
from pathlib import Path
from typing import Generic, TypeVar

from PySide6.QtCore import QEvent, QStandardPaths, Qt
from PySide6.QtWidgets import QDialog, QFileDialog, QLineEdit, QProgressBar, QPushButton, QWidget

from mcidesk.errors import Refusal
from mcidesk.language import tr
from mcidesk.ui import background, theme
from mcidesk.ui.widgets import STRETCH, Banner, Item, Kind, button, column, field, label, row

T = TypeVar("T")

_last_folders: dict[str, str] = {}


class Dialog(QDialog):
    """A title, content and buttons. If `then` raises Refusal, the dialog shows it and stays."""

    def __init__(
        self,
        parent: QWidget | None,
        title: str,
        *items: Item,
        action: str = "",
        then: Callable[[], object] | None = None,
        kind: Kind = "primary",
        width_px: int = 500,
    ) -> None:
        super().__init__(parent)
        self.setAttribute(Qt.WidgetAttribute.WA_DeleteOnClose)
        # The system's task list shows window titles, so they never carry a patient's name.
        self.setWindowTitle("MCI Desk")
        self.setFixedWidth(width_px)
        self._then = then
        self.problem = Banner()
        self.action = button(action or tr("OK"), self._act, kind)
        self.action.setDefault(kind == "primary")
        cancel = [button(tr("Cancel"), self.reject)] if then else []
        self.buttons = row(STRETCH, *cancel, self.action)
        heading = label(title, "title")
        self.setLayout(
            column(heading, *items, self.problem, self.buttons, gap=14, margin=theme.MARGIN_PX)
        )

    def _act(self) -> None:
        try:
            if self._then is not None:
                self._then()
        except Refusal as refusal:
            self.refuse(refusal)
        else:
            self._acted()

    def _acted(self) -> None:
        self.accept()

    def refuse(self, refusal: Refusal) -> None:
        self.problem.say(sentence(refusal), "danger")

    def event(self, event: QEvent) -> bool:
        # Qt does not grow a window to suit wrapped text that appears in it.
        handled = super().event(event)
        if event.type() in (QEvent.Type.LayoutRequest, QEvent.Type.Show) and self.layout():
            self.setFixedHeight(self.heightForWidth(self.width()))
        return handled


class SlowDialog(Dialog, Generic[T]):
    """A dialog whose action takes a while. `work` reads the form and returns the slow part."""

    def __init__(
        self,
        parent: QWidget,
        title: str,
        *items: Item,
        action: str,
        work: Callable[[], Callable[[], T]],
        done: Callable[[T], object],
        width_px: int = 500,
    ) -> None:
        progress = QProgressBar(maximum=0)
        progress.hide()
        super().__init__(
            parent, title, *items, progress, action=action, then=self._begin, width_px=width_px
        )
        self._progress, self._work, self._done = progress, work, done

    def _begin(self) -> None:
        background.run(self, self._work(), self._end, self.refuse)

    def _acted(self) -> None:
        self.problem.say("")
        self._set_busy(True)

    def _end(self, result: T) -> None:
        self.accept()
        self._done(result)

    def refuse(self, refusal: Refusal) -> None:
        self._set_busy(False)
        super().refuse(refusal)

    def reject(self) -> None:
        # The work cannot be called back, so the dialog does not pretend to cancel it.
        if self._progress.isHidden() or background.is_idle():
            super().reject()

    def _set_busy(self, busy: bool) -> None:
        self._progress.setVisible(busy)
        for each in self.findChildren(QPushButton):
            each.setDisabled(busy)


def sentence(refusal: Refusal | str) -> str:
    """Refusals are written to suit the terminal too, where some lack a capital and a full stop."""
    text = str(refusal)
    if text.split(" ")[0].isalpha():
        text = text[0].upper() + text[1:]
    return text if text.endswith((".", "?")) else tr("{sentence}.", sentence=text)


def wait_for(
    parent: QWidget,
    title: str,
    work: Callable[[], T],
    done: Callable[[T], object],
) -> None:
    """Do something slow at once, with the window held and a sign of progress."""
    dialog = SlowDialog(parent, title, action=tr("Try again"), work=lambda: work, done=done)
    dialog.open()
    dialog.action.click()


def tell(parent: QWidget, title: str, text: str) -> None:
    Dialog(parent, title, label(text)).open()


def confirm(
    parent: QWidget,
    title: str,
    text: str,
    action: str,
    then: Callable[[], object],
    kind: Kind = "primary",
) -> None:
    Dialog(parent, title, label(text), action=action, then=then, kind=kind).open()


def ask_text(
    parent: QWidget, title: str, question: str, action: str, then: Callable[[str], object]
) -> None:
    """Ask for one line, which may not be left empty."""
    editor = QLineEdit()

    def answer() -> None:
        if not editor.text().strip():
            raise Refusal(tr("This cannot be left empty."))
        then(editor.text().strip())

    Dialog(parent, title, field(question, editor), action=action, then=answer).open()


def choose_file(parent: QWidget, title: str, kinds: str, then: Callable[[Path], object]) -> None:
    """`kinds` is a filter such as "Pictures (*.png *.jpg)"."""
    dialog = _file_dialog(parent, title, then)
    dialog.setFileMode(QFileDialog.FileMode.ExistingFile)
    dialog.setNameFilters([kinds, tr("All files (*)")])
    dialog.open()


def choose_files(
    parent: QWidget, title: str, kinds: str, then: Callable[[list[Path]], object]
) -> None:
    dialog = _file_dialog(parent, title, lambda _: None)
    dialog.setFileMode(QFileDialog.FileMode.ExistingFiles)
    dialog.setNameFilters([kinds, tr("All files (*)")])
    dialog.filesSelected.connect(lambda names: then(list(map(Path, names))))
    dialog.open()


def choose_folder(parent: QWidget, title: str, then: Callable[[Path], object]) -> None:
    dialog = _file_dialog(parent, title, then)
    dialog.setFileMode(QFileDialog.FileMode.Directory)
    dialog.setOption(QFileDialog.Option.ShowDirsOnly)
    dialog.open()


def choose_destination(
    parent: QWidget, title: str, name: str, then: Callable[[Path], object]
) -> None:
    """Ask where to save. `then` may overwrite: the user has already agreed to it."""

    def chosen(path: Path) -> None:
        if path.exists():
            text = tr(
                "{name} is already in that folder. Replacing it cannot be undone.", name=path.name
            )
            confirm(
                parent, tr("Replace the file?"), text, tr("Replace"), lambda: then(path), "danger"
            )
        else:
            then(path)

    dialog = _file_dialog(parent, title, chosen)
    dialog.setAcceptMode(QFileDialog.AcceptMode.AcceptSave)
    # Some systems ask before the suffix is added, and so miss the very file that is replaced.
    dialog.setOption(QFileDialog.Option.DontConfirmOverwrite)
    dialog.setDefaultSuffix(Path(name).suffix)
    dialog.selectFile(name)
    dialog.open()


def _file_dialog(parent: QWidget, title: str, then: Callable[[Path], object]) -> QFileDialog:
    documents = QStandardPaths.writableLocation(QStandardPaths.StandardLocation.DocumentsLocation)
    # Each job has its own, so that a report is not offered the folder of someone else's scans.
    start = _last_folders.get(title, documents)
    dialog = QFileDialog(parent, title, start if Path(start).is_dir() else str(Path.home()))
    dialog.setAttribute(Qt.WidgetAttribute.WA_DeleteOnClose)

    def accepted() -> None:
        path = Path(dialog.selectedFiles()[0])
        _last_folders[title] = str(path.parent)
        then(path)

    def forget() -> None:
        """Qt would write its last folders to a plain file, and they may be named after patients."""
        dialog.setDirectory(str(Path.home()))
        dialog.setHistory([])

    dialog.accepted.connect(accepted)
    dialog.finished.connect(forget)
    dialog.resize(860, 540)
    return dialog
