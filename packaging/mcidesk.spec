# PyInstaller's recipe for the desktop folder. Run it through `python packaging/run.py build`.

import subprocess
import sys
from pathlib import Path

from PyInstaller.utils.hooks import collect_dynamic_libs, collect_submodules

from mcidesk import __version__, paths
from mcidesk.language import LANGUAGES

root = Path(SPECPATH).parent
notes = root / "build" / "desktop"
icon = str(paths.resource("icons", "mcidesk.png"))
# Qt plug-ins that the app never loads, and the large libraries that they would pull in.
unwanted = ("libqgtk3", "libqeglfs", "egldeviceintegrations", "libqvnc", "libqlinuxfb", "libqpdf")
unwanted += ("virtualkeyboard", "Qt6Qml", "Qt6Quick", "opengl32sw", "_ffmpeg")
unwanted += ("plugins/tls", "networkinformation", "tuiotouch")


def is_wanted(name):
    """Of Qt's translations and Babel's locales, only those of the app's languages."""
    path = Path(name)
    if path.parent.name in ("translations", "locale-data"):
        return path.stem.removeprefix("qtbase_") in ("root", *LANGUAGES)
    return not any(word in path.as_posix() for word in unwanted)


analysis = Analysis(
    [str(root / "packaging" / "desktop_entry.py")],
    pathex=[str(root)],
    binaries=collect_dynamic_libs("onnxruntime_ep_webgpu"),
    datas=[
        (str(paths.resource()), "mcidesk_resources"),
        (str(notes / "THIRD-PARTY-LICENCES.txt"), "."),
        (str(notes / "VERSION.txt"), "."),
    ],
    hiddenimports=[*collect_submodules("mcidesk"), "onnxruntime_ep_webgpu"],
    excludes=[
        *("trainer", "torch", "torchvision", "timm", "transformers", "triton", "sympy"),
        *("scipy", "skimage", "sklearn", "pandas", "matplotlib", "tkinter", "IPython", "lxml"),
        *("pytest", "hypothesis", "mypy", "setuptools", "hf_xet", "onnx.reference"),
        *("PySide6.QtNetwork", "sqlite3", "readline", "psutil", "jinja2"),
    ],
)
for files in (analysis.binaries, analysis.datas):
    files[:] = [f for f in files if is_wanted(f[0])]
if sys.platform == "linux":
    # Of the system's libraries, carry only what a desktop may lack; the rest must match its drivers.
    analysis.exclude_system_libraries(
        ["libxcb-*", "libxkbcommon*", "libssl*", "libcrypto*", "libffi*", "libbz2*", "liblzma*"]
    )
    # Python's own libraries and SQLCipher come with debugging symbols. Stripping a library that
    # auditwheel has patched breaks it, so the others are left alone.
    for index, (name, source, kind) in enumerate(analysis.binaries):
        if kind != "SYMLINK" and any(word in name for word in ("libpython", "lib-dynload", "sqlcipher")):
            stripped = notes / Path(name).name
            subprocess.run(["strip", "-o", stripped, source], check=True)
            analysis.binaries[index] = (name, str(stripped), kind)

version = None
if sys.platform == "win32":
    from PyInstaller.utils.win32 import versioninfo as info

    numbers = (*map(int, __version__.split(".")), 0)
    names = {"ProductName": "MCI Desk", "FileDescription": "MCI Desk", "ProductVersion": __version__}
    table = info.StringTable("040904B0", [info.StringStruct(*pair) for pair in names.items()])
    version = info.VSVersionInfo(info.FixedFileInfo(numbers, numbers), [info.StringFileInfo([table])])

archive = PYZ(analysis.pure)
# Windows and macOS need one program that opens no console, and another for the command line.
consoles = {"mcidesk": True} if sys.platform == "linux" else {"MCI Desk": False, "mcidesk": True}
programs = [
    EXE(
        archive,
        analysis.scripts,
        exclude_binaries=True,
        name=name,
        console=console,
        icon=None if sys.platform == "linux" else icon,
        version=version,
    )
    for name, console in consoles.items()
]
folder = COLLECT(*programs, analysis.binaries, analysis.datas, name="mcidesk")

if sys.platform == "darwin":
    BUNDLE(
        folder,
        name="MCI Desk.app",
        icon=icon,
        version=__version__,
        bundle_identifier="org.mcidesk.app",
        info_plist={
            "CFBundleExecutable": "MCI Desk",
            "LSApplicationCategoryType": "public.app-category.medical",
            "LSBackgroundOnly": False,
            "LSMinimumSystemVersion": "14.0",
            "NSHighResolutionCapable": True,
        },
    )
