"""The parts of a clock, as the reader's network sees them."""

from typing import Literal, get_args

Script = Literal["arabic", "roman", "thai"]
SCRIPTS: tuple[Script, ...] = get_args(Script)

Owner = Literal["face", "numeral", "hand", "tick", "spoke", "time", "words", "other"]
"""What a bit of ink belongs to. `time` is a time of day in writing."""
OWNERS: tuple[Owner, ...] = get_args(Owner)
