"""Words, numbers and dates in the reader's language.

The source's English is the key to each translation. Whatever is stored keeps that English, or a
code, and is translated when it is shown.
"""

import gettext
from collections.abc import Iterable, Iterator
from contextlib import contextmanager
from contextvars import ContextVar
from datetime import date, datetime
from functools import cache
from numbers import Real
from string import Formatter
from typing import Any

from mcidesk import paths

ENGLISH = "en"
LANGUAGES = {ENGLISH: "English", "es": "Español", "th": "ไทย"}
"""Each one's name for itself, by code."""
BUDDHIST_ERA_YEARS = 543

_everywhere = ENGLISH
_here: ContextVar[str | None] = ContextVar("language", default=None)


def current() -> str:
    return _here.get() or _everywhere


def set_language(code: str) -> None:
    """The examiner's language, on every thread. One without a catalogue is English."""
    global _everywhere
    _everywhere = code if code in LANGUAGES else ENGLISH


@contextmanager
def speaking(code: str) -> Iterator[None]:
    """Another language for one block of work, on this thread alone."""
    token = _here.set(code if code in LANGUAGES else ENGLISH)
    try:
        yield
    finally:
        _here.reset(token)


def later(message: str) -> str:
    """Marks English in a table or a stored value, for `tr` to translate where it is shown."""
    return message


def tr(message: str, /, *values: object, **named: object) -> str:
    """Translate, and then fill in any values as `str.format` does, with local numbers."""
    text = message and catalogue(current()).gettext(message)
    return filled(text, *values, **named) if values or named else text


def trn(one: str, many: str, n: float, /, **named: object) -> str:
    """`tr` for a count, which fills `{n}`."""
    return filled(catalogue(current()).ngettext(one, many, 1 if n == 1 else 2), n=n, **named)


def trc(context: str, message: str, /, **named: object) -> str:
    """`tr` for English that has two meanings, such as "Copy"."""
    return filled(catalogue(current()).pgettext(context, message), **named)


def filled(form: str, /, *values: object, **named: object) -> str:
    """`str.format` with local numbers, for a form that has no words."""
    if current() == ENGLISH:
        return form.format(*values, **named)
    return _LocalNumbers().format(form, *values, **named)


def listed(items: Iterable[str]) -> str:
    """As "a, b and c"."""
    *most, last = [*items] or [""]
    return tr("{most} and {last}", most=", ".join(most), last=last) if most else last


def local_date(day: date) -> str:
    """The month is named, so that no order has to be guessed. Thai years are Buddhist."""
    from babel.dates import format_date  # kept off the start-up path

    year = day.year + BUDDHIST_ERA_YEARS * (current() == "th")
    return f"{format_date(day, 'd MMM', current())} {year}"


def local_moment(when: datetime) -> str:
    return f"{local_date(when.date())}, {when:%H:%M}"


@cache
def catalogue(code: str) -> gettext.NullTranslations:
    if code == ENGLISH:
        return gettext.NullTranslations()
    with paths.resource("languages", f"{code}.mo").open("rb") as compiled:
        return gettext.GNUTranslations(compiled)


@cache
def _separators(code: str) -> dict[int, str]:
    from babel.numbers import get_decimal_symbol, get_group_symbol

    return {ord("."): get_decimal_symbol(code), ord(","): get_group_symbol(code)}


class _LocalNumbers(Formatter):
    def format_field(self, value: Any, format_spec: str) -> str:
        text = format(value, format_spec)
        return text.translate(_separators(current())) if isinstance(value, Real) else text
