"""The models in use, their cards, and a clinic's own retraining loop."""

from datetime import datetime
from functools import partial
from pathlib import Path
from typing import TYPE_CHECKING

from PySide6.QtWidgets import QWidget

from mcidesk.errors import Refusal
from mcidesk.language import later, tr, trn
from mcidesk.scoring import encoder, library, wording
from mcidesk.scoring.bundle import MANIFEST_FILE, read_manifest
from mcidesk.scoring.library import InstalledBundle
from mcidesk.scoring.manifest import Manifest
from mcidesk.ui import dialogs, theme
from mcidesk.ui.desk import Desk
from mcidesk.ui.model_status import ModelStatus
from mcidesk.ui.page import Header, Page
from mcidesk.ui.progress import wait_with_progress
from mcidesk.ui.widgets import (
    STRETCH,
    Banner,
    Card,
    EmptyState,
    Item,
    add,
    button,
    clear,
    column,
    label,
    pill,
    row,
    scrolled,
    tiles,
)
from mcidesk.workflow.models import lacks_encoder

if TYPE_CHECKING:
    from mcidesk.workflow.research_set import ResearchExport

_READING = later("Reading the page")
_JOBS = {
    "screening": later("Screening"),
    "rocf": later("Complex figure"),
    "finding": "",
    "reader": _READING,
    "finder": _READING,
}
"""The headings, in their order. A clinic's own finding goes under its label."""
_NOTES = {
    later("Screening"): later("One of these gives the estimate."),
    _READING: later(
        "These find each drawing on its page and name its parts, for the models above."
    ),
}
_NEEDS_ENCODER = later("It needs an image encoder, downloaded once ({:.0f} MB).")
_ENCODER_MB = encoder.SIZE_BYTES / 1e6
_LOOP = later(
    "Export the de-identified drawings of patients who consented, with the MoCA "
    "totals that you entered. Run “python -m trainer cv” and then “fit” on that "
    "folder, and install the bundle here. Signed visits keep their results."
)


class ModelsPage(Page):
    def __init__(self, desk: Desk) -> None:
        super().__init__(desk)
        self._bundles = column()
        self._device = label("", "muted", wrap=False)
        status = ModelStatus(desk.assessor)
        export = button(tr("Export for research…"), self._choose_research_folder)
        research = Card(
            tr("Fit a model to your own clinic"),
            row((label(tr(_LOOP), "muted"), 1), export, gap=24),
        )
        install = button(tr("Install a model…"), self._choose_bundle, "primary")
        export.setEnabled(self.door.may("export_all"))
        install.setEnabled(self.door.may("manage"))
        body = column(status, self._bundles, research, STRETCH, margin=theme.MARGIN_PX)
        self.frame(Header(tr("Models"), self._device, install), scrolled(body))
        desk.assessor.changed.connect(self._show_device)

    def open(self, tab: str) -> None:
        self._show_device()
        clear(self._bundles)
        try:
            bundles = library.installed()
        except Refusal as refusal:
            advice = tr("Install that model again, or delete its folder.")
            self._bundles.addWidget(Banner(f"{dialogs.sentence(refusal)} {advice}", "danger"))
            return
        if not bundles:
            text = tr("Drawings are captured and can be scored by hand, but get no estimate.")
            self._bundles.addWidget(EmptyState(tr("No model is installed"), text))
        always_filled = {library.slot(bundle.manifest) for bundle in bundles if bundle.shipped}
        jobs: dict[str, list[QWidget]] = {}
        for bundle in sorted(bundles, key=lambda each: list(_JOBS).index(each.manifest.kind)):
            can_stop = library.slot(bundle.manifest) not in always_filled
            jobs.setdefault(_job(bundle.manifest), []).append(self._card(bundle, can_stop))
        for job, cards in jobs.items():
            heading = row(
                label(tr(job), "heading", wrap=False), (label(tr(_NOTES.get(job, "")), "muted"), 1)
            )
            add(self._bundles, heading, tiles(cards, min(2, len(cards))))

    def _show_device(self) -> None:
        assessor = self.desk.assessor
        running = (
            tr("Running on the {device_name}", device_name=assessor.device_name)
            if assessor.device_name
            else ""
        )
        self._device.setText(tr("Checking the models…") if assessor.state == "loading" else running)

    def _card(self, bundle: InstalledBundle, can_stop: bool) -> QWidget:
        card = bundle.manifest.card
        origin = tr("shipped with the app") if bundle.shipped else tr("installed here")
        recipe = "" if card.recipe == card.name else tr(" · recipe {recipe}", recipe=card.recipe)
        about = tr(
            "Version {version}{recipe} · {origin}",
            version=card.version,
            recipe=recipe,
            origin=origin,
        )
        actions: list[Item] = [pill(tr("In use"), "good")] if bundle.active else []
        if self.door.may("manage") and not bundle.active:
            actions.append(button(tr("Use this model"), partial(self._ask_to_use, bundle)))
        elif self.door.may("manage") and can_stop:
            actions.append(button(tr("Stop using"), partial(self._stop, bundle)))
        # The people behind a reader only lent their handwriting.
        counted = card.people and _job(bundle.manifest) != _READING
        people = trn("{n:,} person", "{n:,} people", card.people)
        sections = {
            tr("Fitted on {people}", people=people) if counted else tr("Fitted on"): [
                card.population
            ],
            tr("Measured"): [wording.figure_text(figure) for figure in card.figures],
            tr("How it was measured"): [card.evaluation],
            tr("Limits"): list(card.limits),
        }
        name = column(label(tr(card.name), "heading"), label(about, "caption"), gap=0)
        parts = [
            column(label(title, "strong"), *(label(tr(line), "muted") for line in lines), gap=2)
            for title, lines in sections.items()
            if lines
        ]
        download = not bundle.active and lacks_encoder(bundle.manifest)
        notice = Banner(tr(_NEEDS_ENCODER, _ENCODER_MB) if download else "")
        return Card("", row((name, 1), *actions), notice, *parts, STRETCH)

    def _choose_bundle(self) -> None:
        def installed(_: None) -> None:
            if self.desk.assessor.state != "ready":  # it may have been the damaged one
                self.desk.assessor.models_chosen()
            self.open("")
            self.desk.notify(
                tr("The model passed its self-test. Compare its card before using it.")
            )

        def install(folder: Path) -> None:
            work = partial(self.door.models.install, folder)
            wait_with_progress(self, tr("Checking the model"), work, installed)

        def chosen(folder: Path) -> None:
            if (folder / encoder.FILE_NAME).exists() and not (folder / MANIFEST_FILE).exists():
                fetch = partial(encoder.install_from, folder)
                dialogs.wait_for(
                    self, tr("Installing the encoder"), fetch, lambda _: self._changed()
                )
            elif _would_download(folder):
                then = partial(install, folder)
                dialogs.confirm(
                    self,
                    tr("Install this model?"),
                    tr(_NEEDS_ENCODER, _ENCODER_MB),
                    tr("Install"),
                    then,
                )
            else:
                install(folder)

        dialogs.choose_folder(self, tr("The folder of a model bundle"), chosen)

    def _ask_to_use(self, bundle: InstalledBundle) -> None:
        def use() -> None:
            self.door.models.activate(bundle.path)
            self._changed()

        card = bundle.manifest.card
        text = tr(
            "{name}, version {version}, will be used from now on. Visits that already have "
            "a result keep it, and you can switch back at any time.",
            name=tr(card.name),
            version=card.version,
        )
        if lacks_encoder(bundle.manifest):
            text += tr(
                " {needs_encoder} No visit is scored until that has arrived.",
                needs_encoder=tr(_NEEDS_ENCODER, _ENCODER_MB),
            )
        dialogs.confirm(self, tr("Use this model?"), text, tr("Use it"), use)

    def _stop(self, bundle: InstalledBundle) -> None:
        self.door.models.deactivate(bundle.path)
        self._changed()

    def _changed(self) -> None:
        self.desk.assessor.models_chosen()
        self.open("")

    def _choose_research_folder(self) -> None:
        def export(parent: Path) -> None:
            folder = parent / f"mcidesk-research-{datetime.now():%Y-%m-%d-%H%M%S}"
            work = partial(self.door.exports.research, folder)
            dialogs.wait_for(
                self, tr("Exporting for research"), work, partial(self._exported, folder)
            )

        dialogs.choose_folder(self, tr("Where to put the research set"), export)

    def _exported(self, folder: Path, export: "ResearchExport") -> None:
        lines = [
            tr(
                "The drawings of {people} are in {folder}",
                people=trn("{n:,} person", "{n:,} people", export.people),
                folder=folder,
            )
        ]
        lines += [
            tr("Left out, {reason}: {number}", reason=tr(reason), number=number)
            for reason, number in export.left_out.items()
        ]
        dialogs.tell(self, tr("The research set is written"), "\n".join(lines))


def _job(manifest: Manifest) -> str:
    return manifest.finding.label if manifest.finding else _JOBS[manifest.kind]


def _would_download(folder: Path) -> bool:
    try:
        return lacks_encoder(read_manifest(folder))
    except Refusal:  # installing it says why
        return False
