"""Starting the application."""

import signal
import sys

from PySide6.QtGui import QIcon
from PySide6.QtWidgets import QApplication

from mcidesk import __version__
from mcidesk.errors import Refusal
from mcidesk.language import tr
from mcidesk.paths import resource
from mcidesk.ui import dialogs, faults, languages, theme
from mcidesk.ui.capture.pen_events import keep_every_sample
from mcidesk.ui.widgets import label
from mcidesk.ui.window import Window
from mcidesk.workflow.door import Door


def run(demo: bool = False) -> int:
    """Open the window, and return the exit status when it is closed."""
    app = application()
    faults.install()
    # Qt's loop would swallow Ctrl+C. Ending at once is safe: every change is already on disk.
    signal.signal(signal.SIGINT, signal.SIG_DFL)
    try:
        window = demo_window() if demo else Window(Door.at())
    except Refusal as refusal:
        print(refusal, file=sys.stderr)
        dialogs.Dialog(None, tr("MCI Desk cannot start"), label(str(refusal))).exec()
        return 1
    window.show_to_suit_screen()
    return app.exec()


def application() -> QApplication:
    app = QApplication(sys.argv[:1])
    keep_every_sample()
    app.setApplicationName("MCI Desk")
    app.setApplicationVersion(__version__)
    app.setWindowIcon(QIcon(str(resource("icons", "mcidesk.png"))))
    theme.apply(app)
    languages.speak_as_saved()
    return app


def demo_window() -> Window:
    """Made-up patients, whose older visits are scored and signed once the models are ready."""
    from mcidesk.workflow import demo

    door, finish = demo.demonstration()
    window = Window(door)
    window.desk.assessor.once_ready(
        lambda scorer: finish(scorer.assess), window.desk.records_changed.emit
    )
    return window
