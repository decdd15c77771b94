"""The files that the first release wrote, and what it showed of them."""

import json
from pathlib import Path

FOLDER = Path(__file__).parents[1] / "fixtures" / "release_1"
BACKUP = FOLDER / "earlier.mcibackup"
SHOWN = json.loads((FOLDER / "shown.json").read_text(encoding="utf-8"))
