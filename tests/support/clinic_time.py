"""A wall clock and an uptime that move only when a test says so."""

from datetime import timedelta

from mcidesk.workflow import clocks
from tests.support.visits import MORNING


class ClinicTime:
    def __init__(self, store, monkeypatch=None):
        """Without `monkeypatch`, only the wall clock is taken over."""
        self.now, self._uptime_s, self._boots = MORNING, 5000.0, 1
        store.use_clock(lambda: self.now)
        if monkeypatch:
            monkeypatch.setattr(clocks, "uptime_s", lambda: self._uptime_s)
            monkeypatch.setattr(clocks, "boot", lambda: str(self._boots))

    def passes(self, seconds, each_second=None):
        """All at once, as if the computer slept, unless something is to be done `each_second`."""
        for step_s in [1] * seconds if each_second else [seconds]:
            self.now += timedelta(seconds=step_s)
            self._uptime_s += step_s
            if each_second:
                each_second()

    def clock_is_set(self, *, hours):
        self.now += timedelta(hours=hours)

    def reboot(self):
        self._uptime_s, self._boots = 0.0, self._boots + 1
