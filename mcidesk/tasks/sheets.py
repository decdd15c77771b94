"""What one of our printed sheets holds, and the code that says so."""

import json
import re
from base64 import b32decode, b32encode
from collections.abc import Sequence
from dataclasses import dataclass
from functools import cached_property
from typing import Self
from uuid import UUID
from zlib import crc32

import numpy as np

from mcidesk.errors import Refusal
from mcidesk.ink.strokes import Point
from mcidesk.language import tr
from mcidesk.paper.markers import Frame
from mcidesk.tasks.catalog import TASKS
from mcidesk.tasks.instructions import instructions
from mcidesk.tasks.spec import Stimulus

COVER = "examiner"
"""In place of a test, for the examiner's own pages."""
_CODE = re.compile(r"MCI1/([A-Z2-7]{26}|)/([^/]+)/([^/]+)/([0-9A-F]{4})")
_BLEED_MM = 4.0
"""Artwork has a margin of its own, which may reach this far past the page."""


@dataclass(frozen=True)
class Sheet:
    task: str
    language: str
    visit_uid: str = ""
    """Empty on a blank sheet, which may be given to anyone."""

    @classmethod
    def from_code(cls, code: str) -> Self:
        parts = _CODE.fullmatch(code)
        task = parts and parts[2].lower().replace("-", "_")
        if not parts or not task or task not in (COVER, *TASKS):
            raise Refusal(tr("its code is not one that this version prints"))
        uid = parts[1] and str(UUID(bytes=b32decode(parts[1] + "======")))
        sheet = cls(task, parts[3].swapcase(), uid)
        if sheet.is_scored and sheet.code != code:
            raise Refusal(tr("it was printed with other artwork than this computer has"))
        return sheet

    @property
    def code(self) -> str:
        """In capitals, which a QR code packs most tightly. The last part sums up the artwork."""
        stimulus = self.stimulus
        artwork = 0
        if stimulus:  # spelled out, so that it stays the same from one release to the next
            rings = [
                (each.label, each.centre_mm, round(each.radius_mm, 2)) for each in stimulus.targets
            ]
            artwork = crc32(json.dumps([stimulus.lines_mm, rings, self.ends]).encode())
        task = self.task.upper().replace("_", "-")
        parts = _letters(self.visit_uid), task, self.language.swapcase(), f"{artwork % 2**16:04X}"
        return "/".join(("MCI1", *parts))

    @property
    def is_scored(self) -> bool:
        return self.task != COVER and TASKS[self.task].scored

    @cached_property
    def frame(self) -> Frame:
        """Wide only where that makes the targets larger."""

        def radius_mm(frame: Frame) -> float:
            stimulus = self._laid(frame)
            return stimulus.targets[0].radius_mm if stimulus and stimulus.targets else 0

        return max(Frame(wide=False), Frame(wide=True), key=radius_mm)

    @cached_property
    def stimulus(self) -> Stimulus | None:
        return self._laid(self.frame)

    @property
    def ends(self) -> tuple[str, ...]:
        """The words over the first and last targets."""
        if not (self.stimulus and self.stimulus.targets):
            return ()
        phrases = instructions(self.language).phrases
        return phrases.start, phrases.end

    def _laid(self, frame: Frame) -> Stimulus | None:
        lay = None if self.task == COVER else TASKS[self.task].stimulus
        if lay is None or not TASKS[self.task].drawn:
            return None
        width, height = frame.page_mm
        laid = lay((width + 2 * _BLEED_MM, height + 2 * _BLEED_MM), False)

        def moved(point: Point) -> Point:
            x, y = np.subtract(point, _BLEED_MM).round(2).tolist()
            return x, y

        return Stimulus(
            layout=laid.layout,
            lines_mm=tuple(tuple(map(moved, line)) for line in laid.lines_mm),
            targets=tuple(
                each.model_copy(update={"centre_mm": moved(each.centre_mm)})
                for each in laid.targets
            ),
        )


def tag_of(visit_uid: str) -> str:
    """For a person to tell one visit's sheets from another's."""
    return _letters(visit_uid)[:5]


def on_paper(battery: Sequence[str], *, practices: bool = True) -> list[str]:
    """With what comes before its tests: the learning of any words, and each trail's practice."""
    wanted = {*battery, *(TASKS[task].practice for task in battery if practices)}
    wanted |= {TASKS[task].recall_of for task in battery if not TASKS[task].drawn}
    return [task for task in TASKS if task in wanted]


def _letters(uid: str) -> str:
    return uid and b32encode(UUID(uid).bytes).decode().rstrip("=")
