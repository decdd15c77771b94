"""Elapsed time that stays true when the computer's clock is set, or the computer sleeps."""

import ctypes
import platform
import sys
import time
import uuid
from contextlib import suppress
from dataclasses import dataclass
from datetime import datetime
from functools import cache
from pathlib import Path

from mcidesk.records.models import TimeEvent, Uptime

_CORRECTION_S = 10
"""A system keeps its clock right by smaller steps than this."""
_WINDOWS_BOOT_KEY = (
    r"SYSTEM\CurrentControlSet\Control\Session Manager\Memory Management\PrefetchParameters"
)


@dataclass(frozen=True)
class Moment:
    wall: datetime
    uptime: Uptime | None


@dataclass(frozen=True)
class Elapsed:
    s: float | None
    """None if it cannot be known."""
    events: tuple[TimeEvent, ...] = ()


def moment(wall: datetime) -> Moment:
    """Now, given what the wall clock says."""
    return Moment(wall, Uptime(boot=boot(), s=uptime_s()))


def elapsed(since: Moment, until: Moment) -> Elapsed:
    """By uptime. Across a restart of the computer there is only the wall clock to go by."""
    # By time stamps, because subtracting times in one zone ignores a change to summer time.
    by_wall_s = until.wall.timestamp() - since.wall.timestamp()
    start, end = since.uptime, until.uptime
    if start and end and start.boot == end.boot and start.s <= end.s:
        changed = abs(by_wall_s - (end.s - start.s)) > _CORRECTION_S
        return Elapsed(end.s - start.s, ("clock_changed",) if changed else ())
    if by_wall_s < 0:
        return Elapsed(None, ("clock_changed",))
    return Elapsed(by_wall_s, ("restarted",) if start else ())


def uptime_s() -> float:
    """Since the computer started, sleep included, and fine enough to time a pen's samples."""
    if sys.platform == "win32":
        return time.perf_counter()
    if sys.platform == "linux":
        return time.clock_gettime(time.CLOCK_BOOTTIME)
    return time.clock_gettime(time.CLOCK_MONOTONIC)


@cache
def boot() -> str:
    """Where the system will not tell its starts apart, each run of the app counts as one."""
    with suppress(OSError):
        return str(uuid.uuid5(uuid.NAMESPACE_OID, f"{platform.node()} {_systems_boot_id()}"))
    return str(uuid.uuid4())


def _systems_boot_id() -> str:
    if sys.platform == "win32":
        import winreg

        with winreg.OpenKey(winreg.HKEY_LOCAL_MACHINE, _WINDOWS_BOOT_KEY) as key:
            return str(winreg.QueryValueEx(key, "BootId")[0])
    if sys.platform == "darwin":
        text, size = ctypes.create_string_buffer(64), ctypes.c_size_t(64)
        sysctl = ctypes.CDLL(None).sysctlbyname
        if sysctl(b"kern.bootsessionuuid", text, ctypes.byref(size), None, ctypes.c_size_t(0)):
            raise OSError("no boot session")
        return text.value.hex()
    return Path("/proc/sys/kernel/random/boot_id").read_text()
