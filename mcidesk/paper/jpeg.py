"""JPEGs from a sheet feeder, which learns a page's height only when the page has passed."""

import io
from typing import BinaryIO

from mcidesk.errors import Refusal
from mcidesk.language import tr

_FRAME_MARKERS = (0xC0, 0xC1, 0xC2)
_NUMBER_OF_LINES = b"\xff\xdc\0\x04"
"""The DNL segment, less its two bytes of height. Compressed data never holds these."""
_NOT_YET_KNOWN = (b"\0\0", b"\xff\xff")
_MOST_SEGMENTS = 1000


def with_height(file: BinaryIO) -> BinaryIO:
    """The file itself, or a copy with the height in the header, where decoders look for it."""
    at = _unknown_height_at(file)
    file.seek(0)
    if at is None:
        return file
    data = file.read()
    end = data.find(_NUMBER_OF_LINES, data.find(b"\xff\xda", at))
    if end < 0:
        raise Refusal(
            tr("the scanner did not finish this JPEG, and it has no height: scan it again")
        )
    return io.BytesIO(data[:at] + data[end + 4 : end + 6] + data[at + 2 : end] + data[end + 6 :])


def _unknown_height_at(file: BinaryIO) -> int | None:
    if file.read(2) != b"\xff\xd8":
        return None
    for _ in range(_MOST_SEGMENTS):
        head = file.read(7)
        if len(head) < 7 or head[0] != 0xFF:
            break
        if head[1] in _FRAME_MARKERS:
            return file.tell() - 2 if head[5:] in _NOT_YET_KNOWN else None
        file.seek(int.from_bytes(head[2:4]) - 5, io.SEEK_CUR)
    return None
