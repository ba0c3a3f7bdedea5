"""Finds the files of a watched folder, which must lie within one that the administrator allows."""

import time
from fnmatch import fnmatchcase
from pathlib import Path

from django.conf import settings

from mastering.engine.core.errors import InputError, quoted
from mastering.sources.folders import allowed_path

_SETTLED_SECONDS = 10


def watched_files(files: str) -> list[tuple[str, Path]]:
    """Lists the files with their times, the oldest first.

    One that may still be being written is left for later.
    """
    folder, pattern = Path(files).parent, Path(files).name
    if Path(files).is_dir():
        folder, pattern = Path(files), "*"
    check_allowed(folder)
    try:
        named = (x for x in folder.iterdir() if fnmatchcase(x.name, pattern) and x.name[0] != ".")
        times = {each: each.stat().st_mtime for each in named if each.is_file()}
    except OSError as error:
        raise InputError(f"{quoted(str(folder), 200)} cannot be read: {error.strerror}.") from error
    settled = time.time() - _SETTLED_SECONDS
    return sorted((f"{at:017.6f}", each) for each, at in times.items() if at <= settled)


def check_allowed(path: Path) -> None:
    allowed_path(path, settings.WATCHED_FOLDERS, "SAMEWISE_WATCHED_FOLDERS")
