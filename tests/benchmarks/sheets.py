"""Real people's drawings on simulated paper: our own sheets in one pile, and other clinics' forms.

python -m tests.benchmarks.sheets PEOPLE_FOLDER [HOW_MANY]

Times are CPU time on one thread.
"""

import resource
import sys
import time
from pathlib import Path
from tempfile import TemporaryDirectory

import cv2
import numpy as np

from mcidesk.errors import Refusal
from mcidesk.paper.cutting import Cutting
from mcidesk.records import models
from mcidesk.records.store import Store
from mcidesk.tasks.catalog import SCREEN
from mcidesk.workflow.door import Door
from mcidesk.workflow.file_screening import people_in
from mcidesk.workflow.page_screening import drawings_on
from mcidesk.workflow.proposals import from_form
from tests.benchmarks.other_forms import DEVELOPMENT, HELD_OUT
from tests.benchmarks.steadiness import chance, drawings_of, scorer_with
from tests.support import paper, printing

WAYS = printing.scanned, printing.photographed
PILE_PAGES = 198


def share(name, results):
    """With Wilson's 95% interval."""
    n, p, z = len(results), np.mean(results), 1.96
    middle, half = p + z * z / 2 / n, z * np.sqrt(p * (1 - p) / n + z * z / 4 / n / n)
    low, high = np.array([middle - half, middle + half]) / (1 + z * z / n)
    print(f"| {name} | {sum(results)} of {n}, {p:.1%} ({low:.0%}–{high:.0%}) |", flush=True)


def held_mb():
    return int(Path("/proc/self/statm").read_text().split()[1]) * resource.getpagesize() / 1e6


def own_sheets(scorer, people, folder):
    store, rng = Store.in_memory(), np.random.default_rng(0)
    door, pages, expected = Door(store), [], {}
    for way in WAYS:
        for clean in people:
            visit = store.visits.start(store.patients.add(models.Patient(name="Anon")).id, SCREEN)
            expected[visit.id] = chance(scorer, clean)
            for task in SCREEN:
                lines, size = (
                    printing.on_sheet(task, clean[task].ink, rng),
                    rng.choice(["A4", "Letter"]),
                )
                page = printing.filled_in(task, lines, visit.uid, size, shade=rng.uniform(30, 90))
                pages.append((visit.id, task, printing.as_jpeg(way(page, rng, rng.integers(4)))))
    pages = [pages[index] for index in rng.permutation(len(pages))]
    right, wrong, seconds, memory = 0, 0, 0.0, []
    for first in range(0, len(pages), PILE_PAGES):
        part = pages[first : first + PILE_PAGES]
        (folder / "pile.pdf").write_bytes(printing.as_pdf(jpeg for _, _, jpeg in part))
        began, held = time.process_time(), []
        pile = door.imports.read_pile(
            [folder / "pile.pdf"], progress=lambda _, held=held: held.append(held_mb())
        )
        seconds, memory = seconds + time.process_time() - began, memory or held
        for stray in pile.strays:
            print(f"{stray.where}: {stray.why}", file=sys.stderr)
        for lot in pile.lots:
            for each in lot.chosen:
                truth = part[int(each.where.split()[1]) - 1][:2]
                right, wrong = (
                    right + (truth == (lot.visit.id, each.task)),
                    wrong + (truth[0] != lot.visit.id),
                )
            door.imports.file(lot)
    share(
        "Our sheets filed rightly, with no question",
        [True] * right + [False] * (len(pages) - right),
    )
    print(f"| Our sheets filed under the wrong person | {wrong} |")
    filed = {visit: store.visits.get(visit).drawings() for visit in expected}
    near = [
        len(filed[v]) == 3 and abs(chance(scorer, filed[v]) - p) <= 0.05
        for v, p in expected.items()
    ]
    share("Our sheets: probability within 0.05", near)
    print(f"| Seconds a page, our sheets | {seconds / len(pages):.2f} |")
    early, late = (max(memory[start:][:20]) for start in (0, -20))
    print(f"| MB held, first and last 20 of {len(memory) - 1} pages | {early:.0f}, {late:.0f} |")


def is_that_drawing(ink, clean):
    """The right one, whole and upright, with under 15% of its line missing or added."""
    return bool(ink.strokes) and paper.mismatch(ink, clean, tolerance_px=10) < 0.15


def development_pages(people):
    """Everyone scanned, and then everyone photographed."""
    for turn, way in enumerate(WAYS):
        for number in range(len(people)):
            yield number, way, DEVELOPMENT[(number + turn) % len(DEVELOPMENT)]


def held_out_pages(people):
    """Everyone once."""
    for number in range(len(people)):
        yield number, WAYS[number // 2 % 2], HELD_OUT[number % 2]


def other_forms(scorer, people, folder, pages):
    print(f"| **{pages.__name__}** | |")
    rng = np.random.default_rng(1)
    split, unasked, wrongly, near, seconds = [], [], [], [], []
    for number, way, form in pages(people):
        clean = people[number]
        picture = way(form({t: d.ink for t, d in clean.items()}, rng), rng, rng.integers(4))
        (folder / "form.pdf").write_bytes(printing.as_pdf([picture]))
        began = time.process_time()
        try:
            found = drawings_on(scorer.readers, [folder / "form.pdf"])
        except Refusal:
            found = {}
        seconds.append(time.process_time() - began)
        proposed = list(found.values())
        if not found:
            cutting = Cutting.of(picture)
            proposed = [each for _, each in from_form(scorer.readers, cutting, cutting.page())]
        named = [each for each in proposed if each.task]
        right = [each.task for each in named] == list(SCREEN) and all(
            is_that_drawing(
                each.drawing.ink, scorer.readers.isolated(each.task, clean[each.task].ink)
            )
            or is_that_drawing(each.drawing.ink, clean[each.task].ink)
            for each in named
        )
        split.append(right)
        unasked.append(right and bool(found))
        wrongly.append(bool(found) and not right)
        drawings = {task: each.drawing for task, each in found.items()}
        near.append(bool(found) and abs(chance(scorer, drawings) - chance(scorer, clean)) <= 0.05)
        if not (unasked[-1] and near[-1]):
            said = [(each.task, each.doubt) for each in proposed]
            print(number, way.__name__, form.__name__, right, near[-1], said, file=sys.stderr)
    share("Other forms split rightly", split)
    share("Other forms split rightly, with no question", unasked)
    share("Other forms split wrongly, with no question", wrongly)
    share("Other forms: probability within 0.05, counting a decline as a miss", near)
    scored = np.array(unasked) | wrongly
    share("Other forms: probability within 0.05, of those scored", np.array(near)[scored])
    print(f"| Seconds a page, other forms | {np.mean(seconds):.2f}, at most {max(seconds):.2f} |")


if __name__ == "__main__":
    cv2.setNumThreads(1)
    scorer = scorer_with()
    folders = people_in(Path(sys.argv[1]))[: int(sys.argv[2]) if sys.argv[2:] else None]
    people = [drawings_of(person) for person in folders]
    print("| Measure | Result |\n|---|---|")
    with TemporaryDirectory() as scratch:
        own_sheets(scorer, people, Path(scratch))
        for pages in (development_pages, held_out_pages):
            other_forms(scorer, people, Path(scratch), pages)
