"""The one door to the models, for the window and the command line alike."""

from collections.abc import Mapping, Sequence
from contextlib import suppress
from functools import lru_cache
from pathlib import Path
from threading import Lock, RLock

from mcidesk.errors import Refusal
from mcidesk.ink.strokes import Ink
from mcidesk.language import ENGLISH, speaking
from mcidesk.scoring import library
from mcidesk.scoring.bundle import Bundle, read_manifest
from mcidesk.scoring.devices import Choice
from mcidesk.scoring.evidence import Shown
from mcidesk.scoring.loading import load_model
from mcidesk.scoring.manifest import Manifest
from mcidesk.scoring.model import Model
from mcidesk.scoring.overlays import overlays_of
from mcidesk.scoring.readers import NOT_GRASPED, Readers, ReadPage
from mcidesk.scoring.results import Assessment, Finding, RocfScore
from mcidesk.scoring.rocf import score_rocf
from mcidesk.scoring.screening import screen, shown_to
from mcidesk.tasks.catalog import TASKS
from mcidesk.tasks.spec import Drawing, Task

_PAGES_REMEMBERED = 12
_UNREAD = ("practice", "long_trail", "other")


class Scorer:
    """Runs the given bundles, or those in use. Each is loaded when first needed.

    Any other bundle needs the readers, so the shipped ones stand in where none is given.
    """

    def __init__(self, device: Choice = "auto", bundles: Sequence[Path] | None = None) -> None:
        self._device = device
        self._paths = bundles
        self._chosen: dict[library.Slot, tuple[Path, Manifest]] = {}
        self._models: dict[library.Slot, Model] = {}
        self._pages: dict[tuple[object, ...], ReadPage] = {}
        self._figure = lru_cache(_PAGES_REMEMBERED)(_figure)
        self._loading, self._remembering = RLock(), Lock()
        self.readers = Readers(self._model)

    @property
    def device_name(self) -> str:
        """What the loaded models really run on."""
        return ", ".join(dict.fromkeys(m.device_name for m in list(self._models.values())))

    @property
    def needs_encoder(self) -> bool:
        return any(manifest.encoder for _, manifest in self._bundles().values())

    def load(self) -> list[Model]:
        """Load and self-test every bundle now, rather than while someone waits for a result."""
        return [self._model(slot) for slot in self._bundles()]

    def read(self, task_id: str, drawing: Drawing) -> ReadPage:
        """Refuses a page that is plainly another test."""
        ink, kind = drawing.ink, TASKS[task_id].kind
        key = kind, drawing.stimulus, ink.source, ink.calibrated, _samples(ink)
        if (page := self._pages.get(key)) is None:
            page = self.readers.read(kind, drawing)
            with self._remembering:
                self._pages[key] = page
                if len(self._pages) > _PAGES_REMEMBERED:
                    del self._pages[next(iter(self._pages))]
        return page

    def prepare(self, task_id: str, drawing: Drawing) -> None:
        """Do the slow part of scoring one drawing ahead of `assess`. Calls may overlap."""
        task = TASKS[task_id]
        if task.kind in _UNREAD:
            return
        models = self._models_for(task)
        with suppress(Refusal):  # `assess` will say why
            page = self.read(task_id, drawing)
            for model in () if page.failed else models:
                if model.manifest.kind == "rocf":
                    self._figure(model, page)
                elif model.manifest.kind == "screening":
                    model.prepare(shown_to(model, page).image.image)

    def assess(
        self, drawings: Mapping[str, Drawing], not_grasped: Sequence[str] = ()
    ) -> Assessment:
        """A blank page counts as evidence, and so does each test in `not_grasped`."""
        pages = dict.fromkeys(not_grasped, NOT_GRASPED)
        figures: dict[str, RocfScore] = {}
        findings: dict[str, tuple[Finding, ...]] = {}
        declined: dict[str, str] = {}
        for task_id, drawing in drawings.items():
            task = TASKS[task_id]
            if task.kind in _UNREAD:
                continue
            models = self._models_for(task)
            try:
                with speaking(ENGLISH):  # a refusal is stored
                    pages[task_id] = page = self.read(task_id, drawing)
                    for model in models:
                        if model.manifest.kind == "rocf":
                            figures[task_id] = self._figure(model, page)
                        elif model.manifest.kind == "finding" and not page.failed:
                            found = _finding(model, task, page.reading.drawing_in(drawing.ink))
                            findings[task_id] = (*findings.get(task_id, ()), found)
            except Refusal as refusal:
                declined[task_id] = str(refusal)
        screening = None
        screener = self._bundles().get(("screening",))
        if screener and (own := {t: p for t, p in pages.items() if t in screener[1].tasks}):
            screening, reasons = screen(self._model(("screening",)), own)
            declined |= reasons
        return Assessment(
            screening=screening,
            readings={task: page.reading for task, page in pages.items() if task in drawings},
            rocf=figures,
            findings=findings,
            declined=declined,
        )

    def _models_for(self, task: Task) -> list[Model]:
        """Loading them first keeps a damaged bundle from passing for a fault of the drawing."""
        return [self._model(slot) for slot, (_, m) in self._bundles().items() if _reads(m, task)]

    def _bundles(self) -> dict[library.Slot, tuple[Path, Manifest]]:
        with self._loading:
            if not self._chosen:
                given = self._paths
                paths = library.in_use() if given is None else [*library.shipped_readers(), *given]
                manifests = {path: read_manifest(path) for path in paths}
                self._chosen = {library.slot(m): (path, m) for path, m in manifests.items()}
            return self._chosen

    def _model(self, slot: library.Slot) -> Model:
        if slot not in self._models:
            with self._loading:
                if slot not in self._models:
                    bundle = Bundle.open(self._bundles()[slot][0])
                    self._models[slot] = load_model(bundle, self._device)
        return self._models[slot]


def _samples(ink: Ink) -> tuple[bytes, ...]:
    """A reading depends on where each stroke ends and on its times, as well as on its points."""
    channels = (values for stroke in ink.strokes for values in vars(stroke).values())
    return tuple(b"" if values is None else values.tobytes() for values in channels)


def _reads(manifest: Manifest, task: Task) -> bool:
    if manifest.kind == "screening":
        return task.id in manifest.tasks
    # A site's own model is fitted on drawings made from sight; recall is another test.
    from_sight = manifest.kind != "finding" or task.recall_of is None
    return manifest.kind == "finder" or (task.kind in manifest.tasks and from_sight)


def _figure(model: Model, page: ReadPage) -> RocfScore:
    return score_rocf(model, page.reading.drawing_in(page.drawing.ink))


def _finding(model: Model, task: Task, ink: Ink) -> Finding:
    spec = model.manifest.finding
    assert spec
    shown = Shown(task.image(ink, model.manifest.frame), ink, 0)
    outputs = model.run(shown.image.image[None])
    value = outputs["value"].item()
    return Finding(
        label=spec.label,
        value=value,
        text=f"{value:.{spec.decimals}f} ({spec.scale})",
        overlay=next(iter(overlays_of(model, outputs, 0, shown)), None),
        model=model.manifest.card,
        device=model.device_name,
    )
