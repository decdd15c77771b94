"""Shipped data files, each of which a site can replace with one of its own."""

import json
from pathlib import Path
from typing import TypeVar

from pydantic import ValidationError

from mcidesk import paths
from mcidesk.errors import Refusal
from mcidesk.frozen import Frozen
from mcidesk.language import tr

Value = TypeVar("Value", bound=Frozen)
_LARGEST_FILE_BYTES = 2_000_000


def site_file(folder: str, name: str) -> Path:
    return paths.home() / folder / f"{name}.json"


def shipped_file(folder: str, name: str) -> Path:
    return paths.resource(folder, f"{name}.json")


def names(folder: str) -> list[str]:
    """Every name that is shipped or that the site has added, shipped ones first."""
    files = [
        *sorted(paths.resource(folder).glob("*.json")),
        *sorted((paths.home() / folder).glob("[!.]*.json")),
    ]
    return list(dict.fromkeys(file.stem for file in files))


def read(path: Path, kind: type[Value]) -> Value:
    try:
        if path.stat().st_size > _LARGEST_FILE_BYTES:
            raise Refusal(
                tr("{path}: larger than {most} MB", path=path, most=_LARGEST_FILE_BYTES // 10**6)
            )
        # Given bytes, json copes with the byte order marks and UTF-16 that Notepad writes.
        return kind.model_validate(json.loads(path.read_bytes()))
    except OSError as error:
        raise Refusal(
            tr("{path}: cannot be read ({cause})", path=path, cause=error.strerror)
        ) from error
    except ValidationError as error:
        first = error.errors()[0]
        where = ".".join(map(str, first["loc"])) or "content"
        raise Refusal(f"{path}: {where}: {first['msg']}") from error
    except UnicodeDecodeError as error:
        raise Refusal(tr("{path}: not saved as UTF-8", path=path)) from error
    except (ValueError, RecursionError) as error:
        raise Refusal(tr("{path}: not valid JSON ({error})", path=path, error=error)) from error
