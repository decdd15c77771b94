"""Other forms of a trail. Each keeps every distance, and has a layout name of its own."""

from mcidesk.ink.strokes import Point
from mcidesk.language import later
from mcidesk.tasks.spec import FORM_MARK, PIP, Stimulus

ALTERNATES = {"turned": later("Second form"), "mirrored": later("Third form")}
WITHOUT_LETTERS = {"dots": later("Without letters")}


def in_form(stimulus: Stimulus, form: str, page_mm: Point) -> Stimulus:
    """Of a stimulus that lies in the middle of its page."""
    width, height = page_mm

    def move(point: Point) -> Point:
        x, y = point
        return (width - x if form in ALTERNATES else x), (height - y if form == "turned" else y)

    targets = [t.model_copy(update={"centre_mm": move(t.centre_mm)}) for t in stimulus.targets]
    if form in WITHOUT_LETTERS:
        targets[1::2] = [
            target.model_copy(update={"label": PIP * count})
            for count, target in enumerate(targets[1::2], start=1)
        ]
    return Stimulus(
        layout=f"{stimulus.layout}{FORM_MARK}{form}",
        lines_mm=tuple(tuple(map(move, line)) for line in stimulus.lines_mm),
        targets=tuple(targets),
    )
