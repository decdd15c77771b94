"""One person's whole pages, with nobody there to ask: any doubt is a refusal."""

from collections.abc import Iterator, Sequence
from pathlib import Path

from mcidesk.errors import Refusal
from mcidesk.ink.strokes import Ink
from mcidesk.language import tr
from mcidesk.paper.reading import naming, not_scored
from mcidesk.scoring.readers import Readers
from mcidesk.tasks.catalog import SCREEN, TASKS
from mcidesk.workflow.importing import FilePage, list_pages
from mcidesk.workflow.own_sheets import find_own
from mcidesk.workflow.proposals import Proposal, from_form, from_own


def drawings_on(readers: Readers, paths: Sequence[Path]) -> dict[str, Proposal]:
    """By task, of those that the command line reports on."""
    pages, problems = list_pages(paths)
    if problems:
        raise Refusal(problems[0])
    found: dict[str, Proposal] = {}
    unnamed: list[Proposal] = []
    visits: set[str] = set()
    for page in pages:
        for proposal in _on_page(readers, page, visits):
            if not proposal.task:
                unnamed.append(proposal)
            elif TASKS[proposal.task].file_names:
                if proposal.task in found:
                    proposal.question(tr("there is more than one page for this test"))
                if proposal.doubt:
                    raise _declined(proposal)
                found[proposal.task] = proposal
    # Beside all three drawings, anything else is no part of the test. Otherwise it may be one.
    if unnamed and not found.keys() >= set(SCREEN):
        raise _declined(unnamed[0])
    if not found:
        raise Refusal(f"{paths[0]}: {tr('no drawing was found on the page')}")
    return {task: found[task] for task in TASKS if task in found}


def _on_page(readers: Readers, page: FilePage, visits: set[str]) -> Iterator[Proposal]:
    source, where = page.read(), page.titled(str(page.path))
    with naming(where):
        if isinstance(source, Ink):
            raise Refusal(tr("pen strokes are no page: name their test, as with --clock"))
        if own := find_own(source.picture):
            visits |= {own.sheet.visit_uid} - {""}
            if len(visits) > 1:
                raise Refusal(tr("the sheets were printed for different visits"))
            proposals = [from_own(own)] if own.sheet.is_scored else []
        else:
            proposals = [proposal for _, proposal in from_form(readers, source, source.page())]
    for proposal in proposals:
        proposal.where = where
        yield proposal


def _declined(proposal: Proposal) -> Refusal:
    test = f" ({tr(TASKS[proposal.task].title)})" if proposal.task else ""
    return not_scored(proposal.where + test, proposal.doubt)
