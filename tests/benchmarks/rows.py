"""The rows of the speed table. Each imports what it needs, so that none weighs on another."""

import statistics
import timeit


def screening(options):
    from tests.benchmarks.screening import one_person_ms

    ms = one_person_ms(options.persons)
    for name, title, target in (("pytorch", "PyTorch", 6), ("onnx", "plain ONNX", 2)):
        row(
            "One person from files, warm, CPU",
            f"{ms['ours']:.0f} ms, {ms[name] / ms['ours']:.1f} times as fast",
            f"the paper's model in {title} fp32: {ms[name]:.0f} ms",
            f"{target} times",
        )


def cold(options):
    from tests.benchmarks.screening import cold_s

    s = cold_s(options.persons, options.released)
    released = f"version 0.1: {s['released']:.2f} s" if options.released else ""
    row("One person from files, from a cold start", f"{s['ours']:.2f} s", released, "half")


def training(options):
    from tests.benchmarks.training import time_training

    found = time_training(options.data)
    row(
        "Five-fold `prompt-tuning` on 918 people, extrapolated",
        "{:.0f} min, {times:.0f} times as fast, {peak_gb:.1f} GB".format(
            found["cached"] / 60, **found
        ),
        f"`--exact` in fp32: {found['exact'] / 3600:.1f} h",
        "25 times, 6 GB",
    )


def result(options):
    from PySide6.QtWidgets import QApplication

    from tests.benchmarks.window import finish_to_result_ms

    QApplication([])
    row("Last Finish to result on screen", f"{finish_to_result_ms():.0f} ms", "", "100 ms")


def pen(options):
    from PySide6.QtWidgets import QApplication

    from tests.benchmarks.pen import pen_to_ink_ms

    QApplication([])
    for scoring, doing in ((False, "saving"), (True, "saving and scoring")):
        ms = pen_to_ink_ms(scoring=scoring)
        row(
            f"Pen event to painted ink while {doing}, 99th percentile",
            f"samples 90,001–100,000: {ms['last']:.2f} ms",
            f"the first 10,000: {ms['first']:.2f} ms",
            "4 ms",
        )


def launch(options):
    from tests.benchmarks.window import launch_s, loaded_mb

    s = launch_s()
    row(
        "Launch", f"{s['ours']:.2f} s", f"an empty PySide6 window: {s['empty']:.2f} s", "0.7 s more"
    )
    row("Memory with the models loaded and used", f"{loaded_mb():.0f} MB", "", "500 MB")


def report(options):
    from mcidesk.reports.pdf.document import render_report
    from mcidesk.tasks.catalog import BATTERIES
    from tests.support.visits import make_visit

    visit = make_visit(max(BATTERIES.values(), key=len))
    first, *rest = timeit.repeat(lambda: render_report(visit), number=1, repeat=4)
    row("PDF of a full battery", f"{first:.2f} s, then {statistics.median(rest):.2f} s", "", "1 s")


def records(options):
    from tests.benchmarks.store import time_store

    small, large = time_store(100), time_store(10_000)
    for name in ("search, many found", "open a full battery"):
        row(
            f"{name.capitalize()}, with 10,000 patients and 50,000 visits",
            f"{large[name][1]:.0f} ms",
            f"100 patients: {small[name][1]:.0f} ms",
            "100 ms",
        )


def folder(options):
    from tests.benchmarks.screening import folder_cost

    counts = (options.people, options.people // 10)
    many, few = ("{:.0f} s, {:.0f} MB".format(*folder_cost(options.persons, n)) for n in counts)
    row(f"A folder of {counts[0]:,} people", many, f"{counts[1]:,} people: {few}", "linear, flat")


ROWS = {
    f.__name__: f for f in (screening, cold, training, result, pen, launch, report, records, folder)
}


def row(*cells):
    print("|", " | ".join(cells), "|", flush=True)
