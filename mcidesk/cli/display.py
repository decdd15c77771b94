"""What a window needs on Linux. Without it Qt aborts with a message that names the wrong cause."""

import ctypes
import os
import sys

from mcidesk.errors import Refusal
from mcidesk.language import tr

_ALWAYS = {
    "libEGL.so.1": "libegl1",
    "libGL.so.1": "libgl1",
    "libfontconfig.so.1": "libfontconfig1",
    "libdbus-1.so.3": "libdbus-1-3",
    "libglib-2.0.so.0": "libglib2.0-0",
    "libxkbcommon.so.0": "libxkbcommon0",
}
_X11 = {
    "libxcb-cursor.so.0": "libxcb-cursor0",
    "libxcb-icccm.so.4": "libxcb-icccm4",
    "libxcb-keysyms.so.1": "libxcb-keysyms1",
    "libxcb-shape.so.0": "libxcb-shape0",
    "libxkbcommon-x11.so.0": "libxkbcommon-x11-0",
}


def require_display() -> None:
    if sys.platform != "linux":
        return
    wayland = "wayland" if os.environ.get("WAYLAND_DISPLAY") else ""
    x11 = (os.environ.get("QT_QPA_PLATFORM") or wayland or "xcb") == "xcb"
    needed = _ALWAYS | _X11 if x11 else _ALWAYS
    if missing := [package for library, package in needed.items() if not _loads(library)]:
        raise Refusal(
            tr(
                "the window needs system libraries that are missing; on Debian or Ubuntu run: "
                "sudo apt install {missing}",
                missing=" ".join(missing),
            )
        )
    if x11 and not os.environ.get("DISPLAY"):
        raise Refusal(tr("there is no display to open the window on; `mcidesk screen` needs none"))


def _loads(library: str) -> bool:
    try:
        ctypes.CDLL(library)
    except OSError:
        return False
    return True
