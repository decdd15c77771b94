"""Keeps the audit trail true to what left the records, through a failure or a kill.

An export is noted before its first byte is written, and audited only once it is complete. So a
note that is still there at the next unlock is of an export that was cut short.
"""

import shutil
from collections.abc import Iterator, Sequence
from contextlib import contextmanager, suppress
from pathlib import Path

from mcidesk.errors import Refusal
from mcidesk.files import is_partial
from mcidesk.frozen import Frozen
from mcidesk.records.models import Setting
from mcidesk.records.store import Store

About = tuple[int | None, int | None]
"""The patient and the visit."""


class _Begun(Frozen):
    code: str
    about: About
    partial: Path | None


class _Journal(Setting):
    key = "exports_under_way"
    begun: tuple[_Begun, ...] = ()


@contextmanager
def audited(
    store: Store, code: str, about: Sequence[About], partial: Path | None = None
) -> Iterator[None]:
    """`partial` is the name that the file or folder has until it is whole."""
    begun = _Begun(code=code, about=about[0] if len(about) == 1 else (None, None), partial=partial)
    _note(store, begun, under_way=True)
    try:
        yield
    except Exception:
        with suppress(Refusal):  # the first failure is the one to tell of
            _note(store, begun, under_way=False)
        raise
    with store.together():
        for patient_id, visit_id in about:
            store.audit.record(code, patient_id, visit_id)
        _note(store, begun, under_way=False)


def tidy(store: Store) -> None:
    """Erase what interrupted exports left, and audit them: their files may have been completed."""
    for begun in store.settings.get(_Journal).begun:
        # The journal travels in backups, which must not be able to erase just any file.
        if begun.partial and is_partial(begun.partial):
            shutil.rmtree(begun.partial, ignore_errors=True)
            with suppress(OSError):  # it may have been completed, or its drive taken out
                begun.partial.unlink()
        with store.together():
            store.audit.record("export_interrupted", *begun.about, export=[begun.code])
            _note(store, begun, under_way=False)


def _note(store: Store, begun: _Begun, *, under_way: bool) -> None:
    with store.together():
        others = [each for each in store.settings.get(_Journal).begun if each != begun]
        store.settings.put(_Journal(begun=[*others, begun] if under_way else others), audited=False)
