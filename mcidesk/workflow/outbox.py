"""Saves that reach the disk at once and in order, without making the pen wait."""

from collections import deque
from collections.abc import Callable
from concurrent.futures import ThreadPoolExecutor

from mcidesk.errors import Refusal
from mcidesk.language import tr


class Outbox:
    """A save that fails stays first in line, with all that follow it, until a retry works."""

    def __init__(self, changed: Callable[[], object] = lambda: None) -> None:
        """`changed` is called, on the saving thread, whenever it stops."""
        self.problem = ""
        self._changed = changed
        self._waiting: deque[Callable[[], object]] = deque()
        self._worker = ThreadPoolExecutor(max_workers=1, thread_name_prefix="outbox")

    @property
    def unsaved(self) -> int:
        return len(self._waiting)

    def put(self, save: Callable[[], object]) -> None:
        self._waiting.append(save)
        self.retry()

    def retry(self) -> None:
        self._worker.submit(self._drain)

    def flush(self) -> bool:
        """Wait for one more try at everything. True if all is saved."""
        self._worker.submit(self._drain).result()
        return not self._waiting

    def discard(self) -> None:
        self._worker.submit(self._waiting.clear).result()

    def _drain(self) -> None:
        try:
            while self._waiting:
                self._waiting[0]()
                self._waiting.popleft()
            self.problem = ""
        except Refusal as refusal:
            self.problem = str(refusal)
        except Exception as error:
            # Whatever the cause, the ink must stay here. The error's text might hold a name.
            self.problem = tr("Saving failed unexpectedly ({name}).", name=type(error).__name__)
        self._changed()
