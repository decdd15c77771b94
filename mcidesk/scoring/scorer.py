"""The one door to the models, for the window and the command line alike."""

from collections.abc import Mapping, Sequence
from contextlib import suppress
from pathlib import Path
from threading import RLock

from mcidesk.errors import Refusal
from mcidesk.ink.strokes import Ink
from mcidesk.scoring import library
from mcidesk.scoring.bundle import Bundle, read_manifest
from mcidesk.scoring.devices import Choice
from mcidesk.scoring.manifest import Manifest
from mcidesk.scoring.model import Model, load_model
from mcidesk.scoring.results import Assessment, Finding, RocfScore
from mcidesk.scoring.rocf import figure_image, score_rocf
from mcidesk.scoring.screening import overlays_of, recent_canonical, screen
from mcidesk.tasks.catalog import TASKS
from mcidesk.tasks.spec import Drawing

_FIGURES_REMEMBERED = 6


class Scorer:
    """Runs the given bundles, or those in use. Each is loaded when first needed."""

    def __init__(self, device: Choice = "auto", bundles: Sequence[Path] | None = None) -> None:
        self._device = device
        self._paths = bundles
        self._manifests: dict[Path, Manifest] = {}
        self._models: dict[Path, Model] = {}
        self._figures: dict[bytes, RocfScore] = {}
        self._lock = RLock()

    @property
    def device_name(self) -> str:
        """What the loaded models really run on."""
        return ", ".join(dict.fromkeys(m.device_name for m in list(self._models.values())))

    @property
    def needs_encoder(self) -> bool:
        return any(manifest.encoder for manifest in self._bundles().values())

    def load(self) -> list[Model]:
        """Load and self-test every bundle now, rather than while someone waits for a result."""
        with self._lock:
            return [self._model(path) for path in self._bundles()]

    def prepare(self, task_id: str, drawing: Drawing) -> None:
        """Do the slow part of scoring one drawing ahead of `assess`. Calls may overlap."""
        with self._lock:
            reading = [self._model(p) for p, m in self._bundles().items() if _reads(m, task_id)]
        for model in reading:
            with suppress(Refusal):  # `assess` will say why
                if model.manifest.kind == "rocf":
                    with self._lock:
                        self._figure(model, drawing.ink)
                else:
                    model.prepare(recent_canonical(drawing.ink, model.manifest.frame).image)

    def assess(
        self, drawings: Mapping[str, Drawing], not_grasped: Sequence[str] = ()
    ) -> Assessment:
        screening = None
        figures: dict[str, RocfScore] = {}
        findings: dict[str, tuple[Finding, ...]] = {}
        declined: dict[str, str] = {}
        with self._lock:
            for path, manifest in self._bundles().items():
                read = {task: d for task, d in drawings.items() if _reads(manifest, task)}
                if not read:
                    continue
                model = self._model(path)
                if manifest.kind == "screening":
                    screening, reasons = screen(model, read)
                    declined |= reasons
                    continue
                for task, drawing in read.items():
                    try:
                        if manifest.kind == "rocf":
                            figures[task] = self._figure(model, drawing.ink)
                        else:
                            findings[task] = (*findings.get(task, ()), _finding(model, drawing.ink))
                    except Refusal as refusal:
                        declined[task] = str(refusal)
        return Assessment(screening=screening, rocf=figures, findings=findings, declined=declined)

    def _bundles(self) -> dict[Path, Manifest]:
        if not self._manifests:
            paths = library.in_use() if self._paths is None else self._paths
            self._manifests = {path: read_manifest(path) for path in paths}
        return self._manifests

    def _model(self, path: Path) -> Model:
        if path not in self._models:
            self._models[path] = load_model(Bundle.open(path), self._device)
        return self._models[path]

    def _figure(self, model: Model, ink: Ink) -> RocfScore:
        key = ink.points_mm.tobytes()
        if key not in self._figures:
            self._figures[key] = score_rocf(model, ink)
            if len(self._figures) > _FIGURES_REMEMBERED:
                del self._figures[next(iter(self._figures))]
        return self._figures[key]


def _reads(manifest: Manifest, task_id: str) -> bool:
    if manifest.kind == "screening":
        return task_id in manifest.tasks
    if manifest.kind in ("finder", "reader"):
        return False
    task = TASKS[task_id]
    # A site's own model is fitted on drawings made from sight; recall is another test.
    return task.kind in manifest.tasks and (manifest.kind == "rocf" or task.recall_of is None)


def _finding(model: Model, ink: Ink) -> Finding:
    spec = model.manifest.finding
    assert spec
    draw = figure_image if "rocf" in model.manifest.tasks else recent_canonical
    image = draw(ink, model.manifest.frame)
    outputs = model.run(image.image[None])
    value = outputs["value"].item()
    return Finding(
        label=spec.label,
        value=value,
        text=f"{value:.{spec.decimals}f} ({spec.scale})",
        overlay=next(iter(overlays_of(model, outputs, 0, image)), None),
        model=model.manifest.card,
        device=model.device_name,
    )
