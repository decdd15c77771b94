"""The models as the window uses them: fetched, loaded and run away from the UI thread."""

from collections.abc import Callable
from pathlib import Path
from threading import Thread
from typing import TYPE_CHECKING, Literal

from PySide6.QtCore import QObject, Signal

from mcidesk.errors import Refusal
from mcidesk.records.models import Visit
from mcidesk.records.refusals import Locked, Signed
from mcidesk.scoring import encoder
from mcidesk.scoring.results import ModelCard
from mcidesk.tasks.spec import Drawing
from mcidesk.ui import background
from mcidesk.workflow.door import Door

if TYPE_CHECKING:
    from mcidesk.scoring.devices import Choice
    from mcidesk.scoring.scorer import Scorer

State = Literal["loading", "downloading", "ready", "no_encoder", "failed"]


class Assessor(QObject):
    changed = Signal()
    """`state`, `problem` or `downloaded` has changed."""
    assessed = Signal(int)
    """The visit with this id has new results in the records."""

    def __init__(self, door: Door, parent: QObject) -> None:
        super().__init__(parent)
        self.state: State = "loading"
        self.problem = ""
        self.downloaded = 0.0
        """From 0 to 1."""
        self.cards: list[ModelCard] = []
        """Of the models in use."""
        self._door = door
        self._device: Choice | None = None
        self._scorer: Scorer | None = None
        self._loading = background.Latest(self)
        self._in_hand: set[tuple[int, ...]] = set()
        self._download_tried = self._download_under_way = False
        self._waiting: list[tuple[Callable[[Scorer], object], Callable[[], object]]] = []

    @property
    def device_name(self) -> str:
        return self._scorer.device_name if self._scorer else ""

    def use_device(self, device: "Choice") -> None:
        if device != self._device:
            self._device = device
            self.reload()

    def reload(self) -> None:
        """Start afresh with the bundles now in use."""
        device = self._device or "auto"

        def load() -> tuple["Scorer", list[ModelCard]]:
            from mcidesk.scoring.scorer import Scorer

            scorer = Scorer(device)
            return scorer, [model.manifest.card for model in scorer.load()]

        self._scorer = None
        self._enter("loading")
        self._loading.run(load, lambda loaded: self._loaded(*loaded), self._refused)

    def models_chosen(self) -> None:
        """`reload`, with a new try at the encoder if one of them needs it."""
        self._download_tried = False
        self.reload()

    def _download(self) -> None:
        progress = background.relay(self, self._progress)
        ended = background.relay(self, self._download_ended)

        def fetch() -> None:
            try:
                encoder.download(progress)
            except Refusal as refusal:
                ended(str(refusal))
            else:
                ended("")

        self._download_under_way = True
        self.downloaded = 0.0
        self._enter("downloading")
        # A thread of its own, so that neither locking nor closing waits for a slow network.
        Thread(target=fetch, name="encoder download", daemon=True).start()

    def install_encoder(self, folder: Path) -> None:
        background.run(self, lambda: encoder.install_from(folder), lambda _: self.reload())

    def once_ready(self, work: Callable[["Scorer"], object], done: Callable[[], object]) -> None:
        if scorer := self._scorer:
            background.run(self, lambda: work(scorer), lambda _: done())
        else:
            self._waiting.append((work, done))

    def prepare(self, task: str, drawing: Drawing) -> None:
        """Do the slow part for one drawing while the next is being drawn."""
        if scorer := self._scorer:
            background.run(self, lambda: scorer.prepare(task, drawing), refused=self._refused)

    def assess(self, visit: Visit) -> None:
        """Score a visit and save the results, if the models are ready."""
        scorer, job = (
            self._scorer,
            (visit.id, *(a.id for a in visit.attempts if a.status in ("finished", "not_testable"))),
        )
        if scorer is None or job in self._in_hand:
            return
        self._in_hand.add(job)

        def work() -> bool:
            try:
                assessment = scorer.assess(visit.drawings(), visit.not_grasped())
                return self._door.visits.save_assessment(visit, assessment)
            except (Locked, Signed):
                return False
            finally:
                self._in_hand.discard(job)

        background.run(self, work, lambda saved: self.assessed.emit(visit.id) if saved else None)

    def _loaded(self, scorer: "Scorer", cards: list[ModelCard]) -> None:
        self._scorer, self.cards = scorer, cards
        self._enter("ready")
        while self._waiting:
            self.once_ready(*self._waiting.pop())

    def _refused(self, refusal: Refusal) -> None:
        self._scorer = None
        if not isinstance(refusal, encoder.EncoderMissing):
            self._enter("failed", str(refusal))
        elif self._download_under_way:
            self._enter("downloading")
        elif self._download_tried:
            self._enter("no_encoder", str(refusal))
        else:
            self._download()

    def _download_ended(self, problem: str) -> None:
        """A model that needs no encoder may have been chosen meanwhile, and goes on scoring."""
        self._download_under_way, self._download_tried = False, True
        if problem and self.state == "downloading":
            self._enter("no_encoder", problem)
        elif self.state != "ready":
            self.reload()

    def _progress(self, done: int, total: int) -> None:
        self.downloaded = done / total
        self.changed.emit()

    def _enter(self, state: State, problem: str = "") -> None:
        self.state, self.problem = state, problem
        self.changed.emit()
