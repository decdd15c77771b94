"""The clock reader against real clocks, and the bands that clocks get beside sound drawings.

python -m tests.benchmarks.clocks DATA_FOLDER [--kept-back] [--model BUNDLE]

DATA_FOLDER holds triplets/, clocks-faulty/ and digits/.
"""

import argparse
from collections import Counter
from pathlib import Path

import numpy as np
from scipy.stats import binomtest

from mcidesk.errors import Refusal
from mcidesk.paper.pictures import read_page
from mcidesk.paper.reading import trace_page
from mcidesk.scoring import library
from mcidesk.scoring.scorer import Scorer
from mcidesk.tasks.beads import places
from mcidesk.tasks.paper import read_task
from mcidesk.tasks.spec import Drawing
from mcidesk.workflow.file_screening import files_of, people_in
from tests.support.clock_labels import FAULTY, KEPT_BACK, NOT_WRITTEN, POINTS_LOST
from tests.support.clocks import FAULTS, HOURS, STYLES, Clock, digilets_writers, several_styles
from tests.support.clutter import scanned
from trainer.readers.handwriting import read_handwriting

_EACH, _THAI_WRITERS = 20, 60


def share(hits):
    low, high = binomtest(sum(hits), len(hits)).proportion_ci(method="wilson")
    return f"{sum(hits)} of {len(hits)}, {np.mean(hits):.1%} ({low:.1%} to {high:.1%})"


def numerals_in(reading):
    """Each one's value, and its middle on the page."""
    parts = (part for part in reading.parts if part.kind == "numeral")
    return [(int(part.value), places(np.array(part.points_mm[:4])).mean()) for part in parts]


def on_real_clocks(scorer, people):
    """Everyone wrote their numerals in order, so one is right if it is read once, in its turn."""
    found = {"numerals": [], **{item: [] for item in POINTS_LOST}}
    for number, person in enumerate(people):
        reading = scorer.read("clock", read_task(files_of(person)["clock"], "clock")).reading
        ring = [value for value, _ in numerals_in(reading)]
        written = [hour for hour in HOURS if hour not in NOT_WRITTEN.get(number, ())]
        found["numerals"] += [_in_turn(hour, ring, written) for hour in written]
        for item, lost in POINTS_LOST.items():
            found[item].append(reading.suggested.get(item) == (number not in lost))
    return found


def _in_turn(hour, ring, written):
    if ring.count(hour) != 1:
        return False
    here, there = ring.index(hour), written.index(hour)
    return any(
        ring[(here + step) % len(ring)] == written[(there + step) % len(written)]
        for step in (-1, 1)
    )


def on_shuffled_clocks(scorer, writers):
    """Two clocks by each writer: one from the pen, and one printed and traced."""
    rng, right = np.random.default_rng(0), []
    for writer in writers:
        for saved in (lambda ink: ink, scanned):
            clock = Clock(tuple(rng.permutation(HOURS)), height=rng.uniform(0.13, 0.24))
            drawn = clock.ink(rng, writer)
            ink = saved(drawn)
            read = numerals_in(scorer.read("clock", Drawing(ink)).reading)
            middle, radius = _dial(ink)
            for hour, value in enumerate(clock.values, 1):
                at = middle + radius * clock.at(hour, clock.reach)
                right.append([v for v, place in read if abs(place - at) < 0.18 * radius] == [value])
    return right


def _dial(ink):
    left, top, right, bottom = ink.box_mm
    return complex(left + right, top + bottom) / 2, (right - left) / 2


def sound_partners(scorer, people):
    """The cube and trail of the person with a faultless reading and the lowest estimate."""
    best = (1, None)
    for person in people:
        drawings = {task: read_task(path, task) for task, path in files_of(person).items()}
        del drawings["clock"]
        assessment = scorer.assess(drawings)
        if not any(reading.faults for reading in assessment.readings.values()):
            best = min(best, (assessment.screening.probability, drawings), key=lambda b: b[0])
    return best[1]


def faulty_ink(folder, clock):
    left, top, right, bottom = clock.box_px
    return trace_page(read_page(folder / clock.file)[top:bottom, left:right])


def outcome(scorer, ink, partners):
    """The band, and the codes of the clock's faults."""
    assessment = scorer.assess({"clock": Drawing(ink), **partners})
    if "clock" in assessment.declined:
        return "declined", []
    return assessment.screening.band, [f.code for f in assessment.readings["clock"].faults]


def bands(outcomes):
    counts = Counter(band for band, _ in outcomes)
    return " | ".join(str(counts[b]) for b in ("low", "indeterminate", "elevated", "declined"))


def composed(scorer, make, writers, partners):
    rng = np.random.default_rng(1)
    for number in range(_EACH):
        ink = make(rng).ink(rng, writers[rng.integers(len(writers))])
        yield outcome(scorer, scanned(ink) if number % 2 else ink, partners)


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("data", type=Path)
    parser.add_argument("--kept-back", action="store_true", help="the third kept for a last look")
    parser.add_argument("--model", type=Path, action="append", default=[])
    options = parser.parse_args()
    scorer = Scorer("cpu", library.in_use(options.model))
    people = people_in(options.data / "triplets" / "images")
    writers = digilets_writers(options.data / "digits" / "digilets.ndjson")

    print("| Agreement | Right (95% interval) |\n|---|---|")
    for name, hits in on_real_clocks(scorer, people).items():
        print(f"| {name} | {share(hits)} |")
    print(f"| numerals on shuffled clocks | {share(on_shuffled_clocks(scorer, writers))} |")
    thai = read_handwriting(options.data / "digits").thai[:_THAI_WRITERS]
    print(f"| Thai numerals on shuffled clocks | {share(on_shuffled_clocks(scorer, thai))} |")

    partners = sound_partners(scorer, people)
    heads = "Low | Indeterminate | Elevated | Declined"
    print(f"\n| Clocks from figures | {heads} |\n|---|---|---|---|---|")
    found = {}
    for clock in FAULTY:
        if (clock in KEPT_BACK) == options.kept_back:
            try:
                result = outcome(
                    scorer, faulty_ink(options.data / "clocks-faulty", clock), partners
                )
            except Refusal:
                result = "declined", []
            found.setdefault(clock.verdict, []).append(result)
    for verdict, outcomes in found.items():
        print(f"| {verdict} | {bands(outcomes)} |")

    print(f"\n| Fault | {heads} | Named |\n|---|---|---|---|---|---|")
    for name, (changes, code) in FAULTS.items():
        outcomes = list(composed(scorer, lambda _, c=changes: Clock(**c), writers, partners))
        print(f"| {name} | {bands(outcomes)} | {sum(code in codes for _, codes in outcomes)} |")

    print(f"\n| Style | {heads} | Elevated alone |\n|---|---|---|---|---|---|")
    styles = {name: lambda _, c=changes: Clock(**c) for name, changes in STYLES.items()}
    for name, make in (styles | {"three at once": several_styles}).items():
        alone = sum(band == "elevated" for band, _ in composed(scorer, make, writers, {}))
        print(f"| {name} | {bands(composed(scorer, make, writers, partners))} | {alone} |")


if __name__ == "__main__":
    main()
