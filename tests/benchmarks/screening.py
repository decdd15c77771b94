"""Screening from files: one person beside the paper's model, and large folders."""

import os
import statistics
import subprocess
import sys
import time
from itertools import cycle
from pathlib import Path
from tempfile import TemporaryDirectory

import numpy as np
import onnxruntime
import psutil
import torch
from PIL import Image

from mcidesk.scoring.encoder import MEAN, STD
from mcidesk.scoring.manifest import EncoderUse
from mcidesk.scoring.scorer import Scorer
from mcidesk.workflow.file_screening import assess_files, files_of
from trainer.encoder import load_encoder
from trainer.graph import to_onnx
from trainer.prompt_tuning.network import OUTPUTS, BundleGraph, Head


def plain_pixels(files):
    """The least that any alternative must do: open and resize, with no cleaning or checking."""
    greys = [Image.open(path).convert("L").resize((224, 224)) for path in files.values()]
    return (1 - np.array(greys, np.float32)[:, None] / 255 - MEAN) / STD


def one_person_ms(people, rounds=3):
    """Median wall time for a person. The three take turns, so a busy spell hits them alike."""
    # Time does not depend on the head's weights, so it is left untrained.
    network = BundleGraph(Head(), 16, load_encoder(EncoderUse())).eval()
    example = {"pixels": torch.zeros(3, 3, 224, 224)}
    session = onnxruntime.InferenceSession(to_onnx(network, example, OUTPUTS))
    scorer = Scorer("cpu")
    ways = {
        "ours": lambda files: assess_files(scorer, files),
        "pytorch": lambda files: network(torch.from_numpy(plain_pixels(files))),
        "onnx": lambda files: session.run(None, {"pixels": plain_pixels(files)}),
    }
    taken = {name: [] for name in ways}
    for turn in range(rounds):
        for name, way in ways.items():
            time.sleep(0.3)  # the last one's threads stop spinning
            for index, person in enumerate(people[turn::rounds]):
                files = files_of(person)
                started = time.perf_counter()
                with torch.inference_mode():
                    way(files)
                if index:
                    taken[name].append(1000 * (time.perf_counter() - started))
    return {name: statistics.median(times) for name, times in taken.items()}


def cold_s(people, released, rounds=7):
    """Median wall time of the whole command, in this checkout and another, turn about."""
    taken = {}
    with TemporaryDirectory() as scratch:
        if released:
            Path(scratch, "mcidesk_resources").symlink_to(released.resolve() / "resources")
        ways = {
            "ours": {},
            "released": {"cwd": released, "env": os.environ | {"PYTHONPATH": scratch}},
        }
        for person in people[:rounds]:
            files = [f"--{task}={path.resolve()}" for task, path in files_of(person).items()]
            for name in list(ways)[: 2 if released else 1]:
                started = time.perf_counter()
                subprocess.check_output(
                    [sys.executable, "-m", "mcidesk", "screen", *files], **ways[name]
                )
                taken.setdefault(name, []).append(time.perf_counter() - started)
    return {name: statistics.median(times) for name, times in taken.items()}


def folder_cost(people, count):
    """Seconds, and the most megabytes held, for the command on a folder of this many people."""
    with TemporaryDirectory() as scratch:
        folder = Path(scratch, "people")
        folder.mkdir()
        for number, person in zip(range(count), cycle(people)):
            (folder / str(number)).symlink_to(person.resolve())
        command = [sys.executable, "-m", "mcidesk", "screen", folder, "--csv", f"{scratch}/out.csv"]
        started, most_mb = time.perf_counter(), 0
        process = psutil.Popen(command, stderr=subprocess.DEVNULL)
        while process.poll() is None:
            most_mb = max(most_mb, process.memory_info().rss / 1e6)
            time.sleep(0.05)
        assert process.returncode == 0
        return time.perf_counter() - started, most_mb
