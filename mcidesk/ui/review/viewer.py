"""One attempt's ink, with the controls for replay, colour, marks and overlays."""

from collections.abc import Collection, Mapping, Sequence

from PySide6.QtWidgets import QComboBox, QPushButton

from mcidesk.language import later, tr
from mcidesk.records.models import Attempt
from mcidesk.reports.faults import marks_key
from mcidesk.scoring.results import Overlay
from mcidesk.scoring.wording import OVERLAY_LEGENDS
from mcidesk.tasks.spec import Mark
from mcidesk.ui.review import shading
from mcidesk.ui.review.ink_view import InkView
from mcidesk.ui.review.legend import Legend
from mcidesk.ui.review.replay import ReplayBar
from mcidesk.ui.scrubber import Scrubber
from mcidesk.ui.widgets import STRETCH, Card, add, button, column, combo, holder, label, row

_PLAIN, _NO_OVERLAY = later("Plain ink"), later("No overlay")


class Viewer(Card):
    def __init__(self) -> None:
        super().__init__(margin=10)
        self.ink, self.replay = InkView(), ReplayBar()
        self.colour, self.overlay = self._combo(tr("Ink colour")), self._combo(tr("Overlay"))
        self.marks, self.page = self._switch(tr("Marks")), self._switch(tr("Whole page"))
        self.scan = self._switch(tr("Scan"))
        self._scan_png: bytes | None = None
        self._set_aside = False
        self.marks.setChecked(True)
        self.opacity = Scrubber(tr("Overlay opacity"))
        self.opacity.setRange(0, 100)
        self.opacity.setSingleStep(5)
        self.opacity.setValue(70)
        self.ink_legend, self.overlay_legend = Legend(), Legend()
        self.meaning, self._marks_key = label(role="caption"), label(role="caption")
        self._no_replay = label(
            tr("Traced from paper, so the order of strokes is unknown."), "caption"
        )
        self._shadings: dict[str, shading.Shading | None] = {}
        self._overlays: Mapping[str, Overlay] = {}
        self._marks: Sequence[Mark] = ()
        self._wanted_colour, self._wanted_overlay = tr(_PLAIN), ""
        key = column(self.overlay_legend, self.meaning, gap=2)
        opacity = row(label(tr("Opacity"), "caption", wrap=False), (self.opacity, 1), gap=6)
        self._overlay_row = holder(row((key, 2), (opacity, 1), gap=16))
        tools = row(self.colour, self.overlay, STRETCH, self.scan, self.marks, self.page, gap=6)
        self.body.setSpacing(6)
        add(self.body, tools, (self.ink, 1), self._marks_key, self.ink_legend, self._overlay_row)
        add(self.body, self.replay, self._no_replay)
        self.replay.moved.connect(self.ink.show_samples)
        self.colour.activated.connect(self._colour_chosen)
        self.overlay.activated.connect(self._overlay_chosen)
        self.opacity.valueChanged.connect(self._show_overlay)
        self.marks.toggled.connect(self._show_marks)
        self.scan.toggled.connect(self._show_scan)
        self.page.toggled.connect(self.ink.show_whole_page)

    def show_attempt(
        self, attempt: Attempt, turned_deg: float, ignored: Collection[int], scan_png: bytes | None
    ) -> None:
        ink = attempt.ink
        self.ink.show_drawing(attempt.drawing, turned_deg, ignored)
        self._set_aside = bool(ignored)
        self._scan_png = scan_png
        self.scan.setVisible(scan_png is not None)
        self._show_scan()
        self.replay.show_ink(ink, attempt.pauses_ms)
        self.replay.setVisible(ink.source != "paper" and bool(ink.strokes))
        self._no_replay.setVisible(ink.source == "paper")
        offered = {
            tr("By order"): shading.by_order(ink),
            tr("By speed"): None if attempt.imported else shading.by_speed(ink),
        }
        self._shadings = {tr(_PLAIN): None} | {name: each for name, each in offered.items() if each}
        _fill(self.colour, list(self._shadings), self._wanted_colour)
        self._show_colour()
        self.offer_marks(())
        self.offer_overlays({})

    def offer_overlays(self, overlays: Mapping[str, Overlay], *, shown: bool = True) -> None:
        """By title. The first is `shown` or none is, unless the user has chosen otherwise."""
        self._overlays = overlays
        _fill(
            self.overlay,
            [*overlays, tr(_NO_OVERLAY)],
            self._wanted_overlay or ("" if shown else tr(_NO_OVERLAY)),
        )
        self._show_overlay()

    def offer_marks(self, marks: Sequence[Mark]) -> None:
        self._marks = marks
        self.marks.setVisible(bool(marks))
        self._show_marks()

    def _combo(self, name: str) -> QComboBox:
        result = combo({})
        result.setAccessibleName(name)
        result.setSizeAdjustPolicy(QComboBox.SizeAdjustPolicy.AdjustToContents)
        result.setMinimumWidth(110)
        return result

    def _switch(self, text: str) -> QPushButton:
        result = button(text, kind="choice")
        result.setCheckable(True)
        return result

    def _colour_chosen(self) -> None:
        self._wanted_colour = self.colour.currentText()
        self._show_colour()

    def _overlay_chosen(self) -> None:
        self._wanted_overlay = self.overlay.currentText()
        self._show_overlay()

    def _show_colour(self) -> None:
        chosen = self._shadings[self.colour.currentText()]
        self.ink.show_shading(chosen)
        self.ink_legend.show_shading(chosen)

    def _show_overlay(self) -> None:
        overlay = self._overlays.get(self.overlay.currentText())
        self.ink.show_overlay(overlay, self.opacity.value() / 100)
        self.overlay_legend.show_overlay(overlay.kind if overlay else None)
        self.meaning.setText(tr(OVERLAY_LEGENDS[overlay.kind]) if overlay else "")
        self._overlay_row.setVisible(overlay is not None)

    def _show_scan(self) -> None:
        self.ink.show_scan(self._scan_png if self.scan.isChecked() else None)

    def _show_marks(self) -> None:
        self.ink.show_marks(self._marks if self.marks.isChecked() else ())
        self._marks_key.setText(marks_key(self.ink.marks, self._set_aside))
        self._marks_key.setVisible(bool(self._marks_key.text()))


def _fill(choice: QComboBox, titles: list[str], wanted: str) -> None:
    choice.clear()
    choice.addItems(titles)
    choice.setCurrentText(wanted)
    choice.setVisible(len(titles) > 1)
