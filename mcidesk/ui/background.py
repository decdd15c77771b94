"""Slow work off the UI thread, with its answer delivered back on it."""

from collections.abc import Callable
from concurrent.futures import Future, ThreadPoolExecutor, wait
from functools import cache, partial
from typing import Any, TypeVar

from PySide6.QtCore import QObject, Qt, Signal
from shiboken6 import isValid

from mcidesk.errors import Refusal

T = TypeVar("T")

_pool = ThreadPoolExecutor(max_workers=4, thread_name_prefix="background")
_running: set[Future[Any]] = set()


class _Courier(QObject):
    """Lives on the UI thread, and calls there whatever is posted to it."""

    posted = Signal(object)

    def __init__(self) -> None:
        super().__init__()
        self.posted.connect(self._call, Qt.ConnectionType.QueuedConnection)

    def _call(self, call: Callable[[], object]) -> None:
        call()


@cache
def _courier() -> _Courier:
    return _Courier()


class Latest:
    """Runs work whose answer is wanted only if nothing newer has been asked for since."""

    def __init__(self, owner: QObject) -> None:
        self._owner = owner
        self._turn = 0

    def run(
        self,
        work: Callable[[], T],
        done: Callable[[T], object],
        refused: Callable[[Refusal], object],
    ) -> None:
        turn = self._turn = self._turn + 1
        run(
            self._owner,
            work,
            lambda result: turn == self._turn and done(result),
            lambda refusal: turn == self._turn and refused(refusal),
        )


def run(
    owner: QObject,
    work: Callable[[], T],
    done: Callable[[T], object] | None = None,
    refused: Callable[[Refusal], object] | None = None,
) -> None:
    """Do `work` on a worker, then call `done` or `refused` here, unless `owner` has gone.

    Any other failure is raised on the UI thread, where the app's exception hook shows it.
    """
    courier = _courier()

    def deliver(future: Future[T]) -> None:
        _running.discard(future)
        if not isValid(owner):
            return
        error = future.exception()
        if isinstance(error, Refusal) and refused is not None:
            refused(error)
        elif error is not None:
            raise error
        elif done is not None:
            done(future.result())

    future = _pool.submit(work)
    _running.add(future)
    future.add_done_callback(lambda ended: courier.posted.emit(partial(deliver, ended)))


def relay(owner: QObject, receiver: Callable[..., object]) -> Callable[..., None]:
    """A function that a worker may call, such as for progress, to run `receiver` on this thread."""
    courier = _courier()

    def deliver(*arguments: object) -> None:
        if isValid(owner):
            receiver(*arguments)

    return lambda *arguments: courier.posted.emit(partial(deliver, *arguments))


def after_all(owner: QObject, work: Callable[[], object], done: Callable[[], object]) -> None:
    """`run`, once the work now in hand has ended."""
    in_hand = list(_running)
    run(owner, lambda: (wait(in_hand), work()), lambda _: done())


def is_idle() -> bool:
    """Whether all work has ended and its answers have been delivered."""
    return not _running


def finish() -> None:
    """Wait for the work in hand, before closing something that it may be using."""
    wait(list(_running))
