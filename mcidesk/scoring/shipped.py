"""The shipped readers, for a page that comes without a reading."""

from functools import cache

from mcidesk.errors import Refusal
from mcidesk.scoring.finder_view import KINDS
from mcidesk.scoring.readers import Readers
from mcidesk.scoring.scorer import Scorer
from mcidesk.tasks.reading import Reading
from mcidesk.tasks.spec import Drawing, Kind


def reading_of(kind: Kind, drawing: Drawing) -> Reading | None:
    """None for a page that is plainly another test, or of a kind that no reader knows."""
    if kind not in KINDS:
        return None
    readers = shipped_readers()
    try:
        return readers.read(kind, drawing).reading
    except Refusal:
        return None


@cache
def shipped_readers() -> Readers:
    """Loaded at once, so that a damaged bundle cannot pass for a fault of the drawing."""
    scorer = Scorer("cpu", bundles=())
    scorer.load()
    return scorer.readers
