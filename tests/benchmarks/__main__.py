"""Every speed figure beside its baseline from the same run. Use an otherwise idle computer.

python -m tests.benchmarks [--data TRIPLETS] [--people N] [ROW ...]

Without data it times generated drawings. Each row runs in a process of its own.
"""

import argparse
import multiprocessing
from pathlib import Path
from tempfile import TemporaryDirectory

from mcidesk.workflow.file_screening import people_in
from tests.benchmarks.rows import ROWS
from tests.support.training import write_triplets


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("rows", nargs="*", metavar="ROW", help=", ".join(ROWS))
    parser.add_argument("--data", type=Path, help="a set in the public three-drawing layout")
    parser.add_argument("--people", type=int, default=10_000, help="in the large folder")
    parser.add_argument("--released", type=Path, help="a checkout of version 0.1, for `cold`")
    options = parser.parse_args()
    with TemporaryDirectory() as scratch:
        data = options.data or write_triplets(Path(scratch), 32, ".png")
        options.persons = people_in(data / "images")
        print("| Work | Measured | Baseline | Target |\n|---|---|---|---|", flush=True)
        for name in options.rows or ROWS:
            process = multiprocessing.get_context("spawn").Process(
                target=ROWS[name], args=(options,)
            )
            process.start()
            process.join()
            if process.exitcode:
                raise SystemExit(f"the row `{name}` failed")


if __name__ == "__main__":
    main()
