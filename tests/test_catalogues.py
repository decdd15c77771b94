"""The catalogues against the source."""

import ast
import runpy
from pathlib import Path
from string import Formatter

import pytest

from mcidesk.language import ENGLISH, LANGUAGES

ROOT = Path(__file__).parents[1]
TOOL = runpy.run_path(str(ROOT / "packaging" / "catalogues.py"))
REMEDY = "run packaging/catalogues.py, translate, and run it again"


@pytest.fixture(scope="module")
def wanted():
    return {(each.context, each.id) for each in TOOL["extracted"]() if each.id}


def fields(text):
    return sorted(
        {(name, spec) for _, name, spec, _ in Formatter().parse(text) if spec is not None}
    )


@pytest.mark.parametrize("code", sorted(LANGUAGES.keys() - {ENGLISH}))
def test_a_catalogue_is_complete_and_compiled(code, wanted):
    path = TOOL["FOLDER"] / f"{code}.po"
    catalogue, forms = TOOL["read"](path), TOOL["forms"]
    assert {(each.context, each.id) for each in catalogue if each.id} == wanted, REMEDY
    assert TOOL["untranslated"](catalogue) == [], REMEDY
    assert path.with_suffix(".mo").read_bytes() == TOOL["compiled"](catalogue), REMEDY
    assert "Model-written" in catalogue.header_comment
    for message in filter(lambda each: each.id, catalogue):
        english, translated = forms(message.id)[-1], forms(message.string)
        assert fields(translated[-1]) == fields(english), english
        assert set(fields(translated[0])) <= set(fields(english)), english


def calls(node, in_function=False):
    for child in ast.iter_child_nodes(node):
        if isinstance(child, ast.Call) and isinstance(child.func, ast.Name):
            yield child, in_function
        in_body = isinstance(node, ast.FunctionDef | ast.Lambda) and child is not node.args
        yield from calls(child, in_function or in_body)


def test_no_refusal_or_marked_string_escapes_the_catalogues():
    """The window's tour cannot reach every refusal, so the source is read for them."""
    faults = []
    for path in sorted((ROOT / "mcidesk").rglob("*.py")):
        for call, in_function in calls(ast.parse(path.read_bytes())):
            name, first = call.func.id, (call.args or [None])[0]
            ways = [first.body, first.orelse] if isinstance(first, ast.IfExp) else []
            is_built = isinstance(first, ast.JoinedStr | ast.BinOp) or any(
                isinstance(way, ast.Constant) and way.value for way in ways
            )
            if name in ("tr", "trn", "trc"):
                wrong = is_built or not in_function
            else:
                parts = first.values if isinstance(first, ast.JoinedStr) else [first]
                words = (p.value for p in parts if isinstance(p, ast.Constant))
                is_refusal = name in ("Refusal", "Locked", "NotAllowed", "Signed", "DiskFull")
                is_usage = path.parent.name == "cli"  # about its options, like the help
                wrong = is_refusal and not is_usage and any(map(str.isalpha, "".join(words)))
            faults += [f"{path.relative_to(ROOT)}:{call.lineno}"] * wrong
    assert not faults, faults
