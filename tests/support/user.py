"""Someone at the desk, who knows the window only by the words on it."""

from PySide6.QtCore import QEvent, Qt
from PySide6.QtWidgets import (
    QAbstractButton,
    QApplication,
    QComboBox,
    QFileDialog,
    QLabel,
    QLineEdit,
    QPlainTextEdit,
    QTableWidget,
    QWidget,
)

from mcidesk.ui import background
from tests.support.pdf import page_texts

NAME = "Dr Tester"
PASSPHRASE = "seven quiet herons"
_PATIENCE_MS = 120_000


class User:
    def __init__(self, qtbot, window):
        self.qtbot, self.window = qtbot, window
        self.desk, self.door = window.desk, window.desk.door
        self.store = self.door._store  # for putting things in place, and seeing what was kept
        self.wait()

    def wait(self, until=lambda: True):
        """Until the app has nothing left to do."""
        for _ in range(2):
            self.qtbot.waitUntil(lambda: background.is_idle() and until(), timeout=_PATIENCE_MS)
            QApplication.processEvents()
            QApplication.sendPostedEvents(None, QEvent.Type.DeferredDelete)

    @property
    def front(self):
        return QApplication.activeModalWidget() or self.window

    def visible(self, kind):
        front = self.front
        return [w for w in front.findChildren(kind) if w.isVisible() and w.window() is front]

    def sees(self):
        """Every word in the front window."""
        words = [w.text() for kind in (QLabel, QAbstractButton) for w in self.visible(kind)]
        words += [w.displayText() for w in self.visible(QLineEdit)]
        words += [w.toPlainText() for w in self.visible(QPlainTextEdit)]
        words += [" ".join(cells) for cells in self.rows()]
        return "\n".join(words)

    def rows(self):
        return [
            [table.item(row, column).text() for column in range(table.columnCount())]
            for table in self.visible(QTableWidget)
            for row in range(table.rowCount())
        ]

    def button(self, text):
        found = [w for w in self.visible(QAbstractButton) if text in (w.text(), w.accessibleName())]
        assert found, f"no “{text}” in:\n{self.sees()}"
        return found[-1]

    def press(self, *texts):
        for text in texts:
            button = self.button(text)
            assert button.isEnabled(), f"“{text}” is disabled"
            button.click()
            self.wait()

    def pick(self, menu, entry):
        [action] = [each for each in self.button(menu).menu().actions() if each.text() == entry]
        action.trigger()
        self.wait()

    def field(self, name):
        [editor] = [w for w in self.visible(QWidget) if w.accessibleName() == name]
        return editor

    def fill(self, answers):
        for name, text in answers.items():
            editor = self.field(name)
            if isinstance(editor, QComboBox):
                index = editor.findText(text)
                assert index >= 0, f"no “{text}” in {name}"
                editor.setCurrentIndex(index)
                editor.activated.emit(index)
            else:
                editor.setFocus()
                editor.selectAll()
                self.qtbot.keyClick(editor, Qt.Key.Key_Delete)
                (editor.insert if isinstance(editor, QLineEdit) else editor.insertPlainText)(text)
            self.wait()

    def open_row(self, row):
        [table] = self.visible(QTableWidget)
        spot = table.visualItemRect(table.item(row, 0)).center()
        self.qtbot.mouseClick(table.viewport(), Qt.MouseButton.LeftButton, pos=spot)
        self.wait()

    def choose_path(self, path):
        dialog = self.front
        assert isinstance(dialog, QFileDialog)
        dialog.findChild(QLineEdit, "fileNameEdit").setText(str(path))
        dialog.accept()
        self.wait()

    def print_to(self, path):
        """Past the dialog's own choice of printer, so that no test reaches a real one."""
        dialog = self.front
        dialog.printer().setOutputFileName(str(path))
        dialog.done(dialog.DialogCode.Accepted)
        self.wait()

    def go(self, *place):
        self.desk.go(*place)
        self.wait()

    def set_up_records(self):
        """Go through the first run, and return the recovery key as it was shown."""
        self.fill(
            {"Your name": NAME, "New passphrase": PASSPHRASE, "New passphrase again": PASSPHRASE}
        )
        self.press("Create the records")
        [key] = [w.text() for w in self.visible(QLabel) if w.property("role") == "key"]
        self.press("I have printed the key or written it down", "Continue")
        return key

    def unlock(self, passphrase=PASSPHRASE):
        self.fill({"Passphrase": passphrase})
        self.press("Unlock")


def pdf_text(path):
    return " ".join(page_texts(path.read_bytes()))
