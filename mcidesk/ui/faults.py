"""What happens to an exception that nothing else caught."""

import sys
import threading
from contextlib import suppress
from datetime import datetime
from pathlib import Path
from traceback import walk_tb

from PySide6.QtWidgets import QApplication

from mcidesk import __version__, paths
from mcidesk.errors import Refusal
from mcidesk.language import tr
from mcidesk.ui import background, dialogs, overrides
from mcidesk.ui.widgets import label

_LARGEST_LOG_BYTES = 200_000
_NOTICE = "fault"


def install() -> None:
    app = QApplication.instance()
    assert app
    overrides.guard()
    report = background.relay(app, _report)
    sys.excepthook = lambda kind, error, trace: report(error)
    threading.excepthook = lambda failure: report(failure.exc_value)


def log_file() -> Path:
    return paths.home() / "faults.log"


def _report(error: BaseException) -> None:
    if isinstance(error, Refusal):
        _show(tr("That could not be done"), dialogs.sentence(error))
        return
    _log(error)
    _show(
        tr("Something went wrong"),
        tr(
            "MCI Desk met a fault of its own. Finished strokes and saved changes are safe. "
            "If it happens again, pass on {log_file}, which holds no patient data.",
            log_file=log_file(),
        ),
    )


def _show(title: str, text: str) -> None:
    """One at a time, since a fault in painting recurs with every repaint."""
    windows = [each for each in QApplication.topLevelWidgets() if each.isVisible()]
    if any(each.objectName() == _NOTICE for each in windows):
        return
    main = next((each for each in windows if each.objectName() == "window"), None)
    if parent := QApplication.activeModalWidget() or main:
        notice = dialogs.Dialog(parent, title, label(text))
        notice.setObjectName(_NOTICE)
        notice.open()


def _log(error: BaseException) -> None:
    """Types and places in the code only: a message may quote a name or a drawing."""
    lines = [f"{datetime.now():%Y-%m-%d %H:%M:%S} MCI Desk {__version__}"]
    chain = [error]
    while (cause := chain[-1].__cause__ or chain[-1].__context__) and cause not in chain:
        chain.append(cause)
    for link in chain:
        lines.append(f"  {type(link).__module__}.{type(link).__qualname__}")
        lines += [
            f"    {frame.f_globals.get('__name__')}:{line} in {frame.f_code.co_qualname}"
            for frame, line in walk_tb(link.__traceback__)
        ]
    with suppress(OSError):  # a full disk may be the very fault
        path = log_file()
        path.parent.mkdir(parents=True, exist_ok=True)
        earlier = path.read_bytes()[-_LARGEST_LOG_BYTES:] if path.exists() else b""
        path.write_bytes(earlier + "\n".join([*lines, ""]).encode())
