"""Building the rows of a table of measures."""

from typing import Literal

from mcidesk.language import later
from mcidesk.tasks.spec import Measure


def figure(
    key: str,
    label: str,
    value: float | None,
    form: str = "{:.0f}",
    *more: float | str,
    otherwise: str = later("Not found"),
    group: Literal["shape", "pen"] = "shape",
) -> Measure:
    """A value, and any `more`, worded by `form`; or the reason for its absence."""
    if value is None:
        return Measure(key=key, label=label, value=None, text=otherwise, group=group)
    fills = (float(value), *more)
    text = form.format(*fills)
    return Measure(
        key=key, label=label, value=fills[0], text=text, group=group, form=form, fills=fills
    )
