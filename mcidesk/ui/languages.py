"""The examiner's language. It is kept outside the records, to be known before they are unlocked."""

from contextlib import suppress
from functools import cache
from pathlib import Path

from PySide6.QtCore import QCoreApplication, QLibraryInfo, QLocale, QTranslator

from mcidesk import paths
from mcidesk.files import make_folder, write_atomically
from mcidesk.language import ENGLISH, LANGUAGES, current, later, set_language, tr
from mcidesk.ui.widgets import STRETCH, Card, Choice, Kind, label, row

_QT_WORDS = {
    "OK": later("OK"),
    "Cancel": later("Cancel"),
    "Open": later("Open"),
    "Save": later("Save"),
    "Choose": later("Choose"),
    "Print": later("Print"),
    "Undo": later("Undo"),
    "Redo": later("Redo"),
    "Cut": later("Cut"),
    "Copy": later("Copy text"),
    "Paste": later("Paste"),
    "Delete": later("Delete"),
    "Select All": later("Select all"),
    "Look in:": later("Look in:"),
    "File name:": later("File name:"),
    "Directory:": later("Folder:"),
    "Files of type:": later("Files of type:"),
}


class _QtWords(QTranslator):
    """Qt's own translations, or for a language that it lacks, ours of its commonest words."""

    def translate(self, context: str, text: str, hint: str | None = None, n: int = -1) -> str:
        own = super().translate(context, text, hint, n)
        return own or tr(_QT_WORDS.get(text.replace("&", ""), "")) or text

    def isEmpty(self) -> bool:
        return False


@cache
def _translator(code: str) -> _QtWords:
    translator = _QtWords()
    translator.load(f"qtbase_{code}", QLibraryInfo.path(QLibraryInfo.LibraryPath.TranslationsPath))
    return translator


def speak(code: str) -> None:
    """Qt tells each window of the change."""
    QCoreApplication.removeTranslator(_translator(current()))
    set_language(code)
    QLocale.setDefault(QLocale(current()))
    if current() != ENGLISH:
        QCoreApplication.installTranslator(_translator(current()))


def speak_as_saved() -> None:
    with suppress(OSError):
        speak(_file().read_text("ascii", "replace").strip())


def language_choice(kind: Kind = "choice") -> Choice:
    choice = Choice(LANGUAGES, current(), kind)
    choice.chosen.connect(_choose)
    return choice


def language_card() -> Card:
    about = tr(
        "For this computer's window and reports. Each patient has their own language, for the "
        "tests and the letter. Spanish and Thai are model-written and unchecked."
    )
    return Card(tr("Language"), row(language_choice(), STRETCH), label(about, "muted"), STRETCH)


def _choose(code: str) -> None:
    speak(code)
    make_folder(paths.home())
    write_atomically(_file(), code.encode(), overwrite=True)


def _file() -> Path:
    return paths.home() / "language.txt"
