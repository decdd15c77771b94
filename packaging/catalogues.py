"""Bring the catalogues up to date with the source, and compile them.

python packaging/catalogues.py
"""

import ast
import io
import json
from collections.abc import Iterator
from itertools import combinations
from pathlib import Path
from typing import get_args

from babel.messages import Catalog
from babel.messages.mofile import write_mo
from babel.messages.pofile import read_po, write_po

from mcidesk.language import LANGUAGES
from mcidesk.records.events import EVENTS, term
from mcidesk.records.models import Patient, Role
from mcidesk.records.visits import VisitChanges
from mcidesk.scoring.finder import MISTAKEN
from mcidesk.tasks.catalog import SCREEN, TASKS
from mcidesk.tasks.instructions import instructions

ROOT = Path(__file__).resolve().parents[1]
FOLDER = ROOT / "resources" / "languages"
_MARKERS = {"tr": 1, "later": 1, "trn": 2, "trc": 2}
"""How many of each one's arguments are text."""
_SETTINGS = ("backups", "clinic", "fhir", "norms", "preferences", "protocol", "rules", "screens")
"""The groups that the audit trail names."""


def extracted() -> Catalog:
    """Every marked string, and those that are put together from tables or ship in data files."""
    found = Catalog()
    for path in sorted((ROOT / "mcidesk").rglob("*.py")):
        file = path.relative_to(ROOT / "mcidesk").as_posix()
        for call in sorted(_marks(path), key=lambda each: (each.lineno, each.col_offset)):
            marker, place = ast.unparse(call.func), [(file, call.lineno)]
            texts = [ast.literal_eval(each) for each in call.args[: _MARKERS[marker]]]
            context = texts.pop(0) if marker == "trc" else None
            found.add(
                texts[0] if len(texts) == 1 else tuple(texts), locations=place, context=context
            )
    for message in filter(None, _composed()):
        found.add(message)
    return found


def _marks(path: Path) -> Iterator[ast.Call]:
    """Babel's own extractor misses a call inside an f-string before Python 3.12."""
    for node in ast.walk(ast.parse(path.read_bytes())):
        match node:
            case ast.Call(ast.Name(name), [ast.Constant(), *_]) if name in _MARKERS:
                yield node


def _composed() -> Iterator[str]:
    for task in TASKS.values():
        yield from (task.title, task.phase, *(item.label for item in task.rubric))
        yield from (derivation.label for derivation in task.derivations)
    yield from (instructions(code).origin for code in LANGUAGES)
    fields = [*Patient.model_fields.keys() - {"id", "uid"}, *VisitChanges.__annotations__]
    exports = [code for code in EVENTS if code.endswith(("_saved", "_exported"))]
    yield from map(term, sorted([*fields, *get_args(Role), *_SETTINGS, *exports]))
    yield from MISTAKEN.values()
    for count in (1, 2):
        for absent in combinations(SCREEN, count):
            yield f"this model also needs the {' and '.join(absent)}"
    for folder in sorted((ROOT / "resources" / "bundles").iterdir()):
        card = json.loads((folder / "manifest.json").read_bytes())["card"]
        yield from (card["name"], card["population"], card["evaluation"], *card["limits"])
        yield from (figure["name"] for figure in card["figures"])


def read(path: Path) -> Catalog:
    with path.open("rb") as file:
        return read_po(file, abort_invalid=True)


def compiled(catalogue: Catalog) -> bytes:
    out = io.BytesIO()
    write_mo(out, catalogue)
    return out.getvalue()


def forms(text: object) -> list[str]:
    """A message's one form, or its plural forms."""
    return list(text) if isinstance(text, list | tuple) else [str(text or "")]


def untranslated(catalogue: Catalog) -> list[str]:
    return [forms(m.id)[0] for m in catalogue if m.id and (m.fuzzy or not all(forms(m.string)))]


def main() -> None:
    template = extracted()
    for path in sorted(FOLDER.glob("*.po")):
        catalogue = read(path)
        catalogue.update(template, no_fuzzy_matching=True, update_creation_date=False)
        with path.open("wb") as file:
            write_po(file, catalogue, 100, ignore_obsolete=True, include_lineno=False)
        path.with_suffix(".mo").write_bytes(compiled(read(path)))
        print(f"{path.name}: {len(untranslated(catalogue))} of {len(catalogue)} to translate")


if __name__ == "__main__":
    main()
