"""Build the self-contained desktop folder, dist/mcidesk, and check its size."""

import sys
import tomllib
from importlib import metadata
from pathlib import Path

import PyInstaller.__main__
from packaging.requirements import Requirement

from mcidesk import __version__, paths

ROOT = Path(__file__).resolve().parents[1]
BUILD = ROOT / "build" / "desktop"
LARGEST_MB = 550
_LICENCE_NAMES = ("licen", "copying", "notice", "thirdpartynotices")


def shipped_packages() -> list[metadata.Distribution]:
    """The app's requirements, and theirs."""
    waiting = tomllib.loads((ROOT / "pyproject.toml").read_text())["project"]["dependencies"]
    found: dict[str, metadata.Distribution] = {}
    while waiting:
        requirement = Requirement(waiting.pop())
        if requirement.marker is None or requirement.marker.evaluate({"extra": ""}):
            package = metadata.distribution(requirement.name)
            if package.name not in found:
                found[package.name] = package
                waiting += package.requires or []
    return [found[name] for name in sorted(found, key=str.lower)]


def licences() -> str:
    parts = [(ROOT / "packaging" / "notices.txt").read_text(encoding="utf-8")]
    texts = [path for path in paths.resource("fonts").iterdir() if path.suffix == ".txt"]
    parts += [f"Noto fonts\n\n{path.read_text(encoding='utf-8')}" for path in texts]
    for package in shipped_packages():
        fields = package.metadata.json
        terms = str(fields.get("license_expression") or fields.get("license", ""))
        files = [
            Path(str(file.locate())).read_text(encoding="utf-8", errors="replace")
            for file in package.files or ()
            if file.suffix not in (".py", ".pyc")
            and ("licenses" in file.parts or file.name.lower().startswith(_LICENCE_NAMES))
        ]
        parts.append("\n\n".join([f"{package.name} {package.version}", terms, *files]))
    return f"\n\n{'=' * 80}\n".join(parts)


def main() -> None:
    BUILD.mkdir(parents=True, exist_ok=True)
    (BUILD / "THIRD-PARTY-LICENCES.txt").write_text(licences(), encoding="utf-8")
    (BUILD / "VERSION.txt").write_text(f"{__version__}\n")
    spec, dist = ROOT / "packaging" / "mcidesk.spec", ROOT / "dist"
    PyInstaller.__main__.run(
        [str(spec), "--noconfirm", "--log-level=WARN", f"--workpath={BUILD}", f"--distpath={dist}"]
    )
    files = [path for path in (dist / "mcidesk").rglob("*") if not path.is_symlink()]
    size_mb = sum(path.stat().st_size for path in files) / 1e6
    print(f"{dist / 'mcidesk'}: MCI Desk {__version__}, {size_mb:.0f} MB")
    if size_mb > LARGEST_MB:
        sys.exit(f"The build is over its limit of {LARGEST_MB} MB.")


if __name__ == "__main__":
    main()
