import json
import os
import shutil
import subprocess
import sys
from pathlib import Path

ROOT = Path(__file__).parents[2]


def test_the_wheel_screens_a_person_away_from_the_checkout(tmp_path):
    source, site = tmp_path / "source", tmp_path / "site"
    for name in ("mcidesk", "trainer", "resources"):
        shutil.copytree(ROOT / name, source / name, ignore=shutil.ignore_patterns("__pycache__"))
    for name in ("pyproject.toml", "README.md"):
        shutil.copy(ROOT / name, source)
    install = ["install", "--quiet", "--no-deps", "--no-build-isolation", "--no-compile"]
    subprocess.run([sys.executable, "-m", "pip", *install, "--target", site, source], check=True)
    shutil.rmtree(source)

    def run(*arguments):
        env = os.environ | {"PYTHONPATH": str(site)}
        return subprocess.check_output([sys.executable, *arguments], cwd=site, env=env, text=True)

    assert run("-c", "from mcidesk import paths; print(paths.resource())").startswith(str(site))
    clock = site / "mcidesk_resources/samples/typical/clock.png"
    result = run("-m", "mcidesk", "screen", "--clock", clock, "--json", "--pdf", tmp_path / "r.pdf")
    assert json.loads(result)["weights"] == {"clock": 1}
    assert (tmp_path / "r.pdf").read_bytes().startswith(b"%PDF")
    assert (site / "trainer/recipes/screening.toml").is_file()
