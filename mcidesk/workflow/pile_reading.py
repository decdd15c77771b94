"""From many files to a pile. Our own sheets go by their code, and all else by its label."""

from collections import defaultdict
from collections.abc import Callable, Iterable, Iterator
from contextlib import suppress
from dataclasses import replace
from pathlib import Path

from mcidesk.errors import Refusal
from mcidesk.ink.strokes import Ink
from mcidesk.language import tr
from mcidesk.paper.cleaning import trace_picture, whitened
from mcidesk.paper.cutting import Cutting
from mcidesk.paper.lighting import shrunk
from mcidesk.paper.pictures import Pixels
from mcidesk.paper.reading import DRAWING_SUFFIXES
from mcidesk.paper.survey import Blank
from mcidesk.records.models import Visit
from mcidesk.records.store import Store
from mcidesk.scoring.shipped import shipped_readers
from mcidesk.tasks.catalog import TASKS
from mcidesk.tasks.sheets import tag_of
from mcidesk.workflow.archive import TABLE_SUFFIXES, Archive, Label
from mcidesk.workflow.importing import FilePage, list_pages, read_as
from mcidesk.workflow.own_sheets import Scanned, find_own
from mcidesk.workflow.pile import Lot, Pile, Stray
from mcidesk.workflow.proposals import Proposal, as_png, ask_which, from_form, from_own

MOST_PAGES = 2000
_MOST_ENTRIES = 20_000
_THUMBNAIL_PX = 400


def read_pile(
    store: Store,
    paths: Iterable[Path],
    day_first: bool | None,
    encoding: str | None,
    progress: Callable[[float], object],
) -> Pile:
    """It changes nothing. `progress` may raise, to cancel."""
    files, sorter = _files_in(paths), _Sorter(store)
    tables = [path for path in files if path.suffix.lower() in TABLE_SUFFIXES]
    drawings = {path: name for path, name in files.items() if path not in tables}
    pile, archive = sorter.pile, Archive(store, drawings, day_first)
    for table in tables:
        pile.strays += archive.read_table(table, encoding)
    pages: list[FilePage] = []
    for path, name in drawings.items():
        progress(0)
        archive.ask_about_date(path)
        listed, problems = list_pages([path])
        pages += listed
        pile.strays += [Stray(name, problem.removeprefix(f"{path}: ")) for problem in problems]
        if len(pages) > MOST_PAGES:
            raise Refusal(tr("Import at most {n:,} pages at a time.", n=MOST_PAGES))
    for done, page in enumerate(pages):
        progress(done / len(pages))
        sorter.add_page(page, page.titled(drawings[page.path]), archive)
    sorter.doubt_mislabelled()
    for label in archive.scored:
        sorter.add_scores(label)
    pile.notes = archive.notes
    pile.lots = [lot for lot in sorter.lots.values() if lot.proposals or not lot.is_empty]
    pile.lots.sort(key=lambda lot: not lot.needs_a_look)
    return pile


def _files_in(paths: Iterable[Path]) -> dict[Path, str]:
    """With each one's name from the folder that was chosen, which may be a patient's, down."""
    files: dict[Path, str] = {}
    for path in paths:
        for count, file in enumerate(path.rglob("*") if path.is_dir() else [path]):
            if count > _MOST_ENTRIES:
                raise Refusal(tr("Import at most {n:,} pages at a time.", n=MOST_PAGES))
            name = file.relative_to(path.parent)
            hidden = any(part.startswith((".", "~$", "__MACOSX")) for part in name.parts[1:])
            usable = file.suffix.lower() in (*DRAWING_SUFFIXES, *TABLE_SUFFIXES) and not hidden
            if usable or file == path:
                files[file] = name.as_posix()
    return dict(sorted(files.items()))


class _Sorter:
    def __init__(self, store: Store) -> None:
        self._store = store
        self.pile = Pile()
        self.lots: dict[object, Lot] = {}
        self._by_label: defaultdict[Path, list[Proposal]] = defaultdict(list)
        self._mislabelled: set[Path] = set()

    def add_page(self, page: FilePage, where: str, archive: Archive) -> None:
        source: Cutting | Ink | None = None
        try:
            source = page.read()
            lot, found = self._sorted(page, source, archive)
        except Refusal as refusal:
            seen = shrunk(source.picture, _THUMBNAIL_PX) if isinstance(source, Cutting) else None
            picture = b"" if seen is None else as_png(whitened(seen))
            why = str(refusal).removeprefix(f"{page.path}: ")
            self.pile.strays.append(Stray(where, why, picture))
            return
        if lot is None:
            self.pile.passed_over += 1
            return
        for proposal in found:
            proposal.where = where
            lot.add(proposal)

    def doubt_mislabelled(self) -> None:
        """A file that holds someone else's sheet is no witness for its other pages."""
        for path in self._mislabelled:
            for proposal in self._by_label[path]:
                proposal.question(tr("the file also holds another patient's sheet"))

    def _sorted(
        self, page: FilePage, source: Cutting | Ink, archive: Archive
    ) -> tuple[Lot | None, list[Proposal]]:
        own = find_own(source.picture) if isinstance(source, Cutting) else None
        if own and not own.sheet.is_scored:
            return None, []
        if own and own.sheet.visit_uid:
            return self._lot_by_code(own, page.path, archive), [from_own(own)]
        if not own and page.of > 1 and isinstance(source, Cutting) and _is_bare(source.page()):
            return None, []
        label = archive.label_of(page.path)
        lot = self._lot_by_label(label)
        battery = lot.visit.battery if lot.visit else ()
        found = [from_own(own)] if own else list(_drawings(source, label.task, battery))
        if not found:
            raise Refusal(tr("no drawing was found on the page"))
        for proposal in found if label.doubt else ():
            proposal.question(label.doubt)
        self._by_label[page.path] += found
        return lot, found

    def add_scores(self, label: Label) -> None:
        try:
            lot = self._lot_by_label(label)
            stored = lot.visit.scores if lot.visit else {}
            known = {task: score.points for task, score in stored.items()} | lot.scores
            moca = lot.visit.moca_total if lot.visit and lot.moca_total is None else lot.moca_total
            differing = any(known.get(task, new) != new for task, new in label.scores.items())
            if differing or len({moca, label.moca_total} - {None}) > 1:
                raise Refusal(tr("that visit has other scores already"))
            new = {task: points for task, points in label.scores.items() if task not in known}
            if not new and label.moca_total in (None, moca):
                raise Refusal(tr("that visit has these scores already"))
        except Refusal as refusal:
            self.pile.strays.append(Stray(label.where, str(refusal)))
        else:
            lot.scores |= new
            lot.moca_total = label.moca_total if moca is None else lot.moca_total

    def _lot_by_code(self, own: Scanned, path: Path, archive: Archive) -> Lot:
        visit = self._store.visits.by_uid(own.sheet.visit_uid)
        if visit is None:
            raise Refusal(
                tr("its visit, {tag}, is not in these records", tag=tag_of(own.sheet.visit_uid))
            )
        label = archive.label_if_any(path)
        if label and label.patient.id != visit.patient.id:
            self._mislabelled.add(path)
            raise Refusal(tr("its code and its file belong to different patients"))
        return self._lot_of(visit)

    def _lot_by_label(self, label: Label) -> Lot:
        visits = self._store.visits
        ids = [
            v.id
            for v in visits.summaries(label.patient.id or 0)
            if v.started_at.date() == label.day
        ]
        if len(ids) > 1:
            raise Refusal(tr("the patient has several visits on that day"))
        if ids:
            return self._lot_of(visits.get(ids[0], strokes=False))
        return self.lots.setdefault((label.patient.id, label.day), Lot(label.patient, label.day))

    def _lot_of(self, visit: Visit) -> Lot:
        if visit.signature:
            raise Refusal(tr("its visit is signed, and must be amended first"))
        return self.lots.setdefault(visit.id, Lot(visit.patient, visit.started_at.date(), visit))


def _is_bare(page: Pixels) -> bool:
    """The back of a sheet, from a scanner that takes both sides."""
    try:
        trace_picture(page)
    except Refusal as refusal:
        return isinstance(refusal, Blank)
    return False


def _drawings(source: Cutting | Ink, task: str, battery: tuple[str, ...]) -> Iterator[Proposal]:
    """A file that is named for a test is read just as `mcidesk screen` reads it, if it can be."""
    readers = shipped_readers()
    whole = source.page() if isinstance(source, Cutting) else source
    if task:
        with suppress(Refusal):
            proposal = Proposal.of(read_as(whole, task))
            readers.read(TASKS[task].kind, proposal.drawing)
            yield proposal
            return
    if isinstance(whole, Ink):
        yield Proposal.of(replace(read_as(whole, "clock"), task=""), tr("say which test this is"))
    elif isinstance(source, Cutting):
        for _, proposal in from_form(readers, source, whole):
            ask_which(proposal, (task,) if task else battery)
            if task and proposal.task != task:
                proposal.question(tr("the file is named for another test"))
            yield proposal
