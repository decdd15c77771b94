"""Whole windows, with someone at the desk."""

import shutil
import sys

import pytest
from PySide6.QtCore import QEvent, QSettings

from mcidesk import paths
from mcidesk.records import keys
from mcidesk.records.store import Store
from mcidesk.scoring.library import shipped_readers
from mcidesk.ui import faults, languages, theme
from mcidesk.ui.window import Window
from mcidesk.workflow.door import Door
from tests.support.small_bundle import write_small_bundle
from tests.support.stores import CHEAP_ARGON2
from tests.support.user import NAME, User


@pytest.fixture
def open_window(qapp, qtbot, tmp_path, monkeypatch):
    """Opens the window on a store; by default, on the records in the test's home."""
    if not qapp.styleSheet():
        theme.apply(qapp)
    monkeypatch.setattr(keys, "ARGON2_COST", CHEAP_ARGON2)
    for kind in (QSettings.Format.NativeFormat, QSettings.Format.IniFormat):
        QSettings.setPath(kind, QSettings.Scope.UserScope, str(tmp_path / "qt"))
    windows = []

    def open_window(store=None):
        window = Window(Door(store) if store else Door.at())
        windows.append(window)
        window.resize(1280, 680)
        window.show()
        window.activateWindow()
        return User(qtbot, window)

    yield open_window
    for window in windows:
        window.close()
        window.deleteLater()
    qapp.sendPostedEvents(None, QEvent.Type.DeferredDelete)
    languages.speak("en")


@pytest.fixture(scope="session")
def small_bundles(tmp_path_factory):
    folder = tmp_path_factory.mktemp("bundles")
    write_small_bundle(folder / "screening", 0.7, "first")
    for reader in shipped_readers():
        shutil.copytree(reader, folder / reader.name)
    return folder


@pytest.fixture
def quick_models(small_bundles, monkeypatch):
    """Beside the shipped readers, a screening model that always says 70%."""
    shipped = paths.resource
    monkeypatch.setattr(
        paths,
        "resource",
        lambda *parts: small_bundles if parts == ("bundles",) else shipped(*parts),
    )


@pytest.fixture
def user(open_window, quick_models):
    """At the patient list of empty records in memory."""
    return open_window(Store.in_memory(NAME))


@pytest.fixture
def newcomer(open_window, quick_models):
    """At the first run, with records on disk to come."""
    return open_window()


@pytest.fixture
def fault_hook(qapp, monkeypatch):
    """The app's exception hook, for tests marked `qt_no_exception_capture`."""
    monkeypatch.setattr(sys, "excepthook", sys.excepthook)
    monkeypatch.setattr("threading.excepthook", None)
    faults.install()
