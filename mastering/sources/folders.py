"""The administrator lists the server's folders in which managers may name files."""

import os
from collections.abc import Iterable
from pathlib import Path

from mastering.engine.core.errors import InputError, quoted


def allowed_path(path: Path, folders: Iterable[str], setting: str) -> Path:
    """Gives the path with its links followed, so that none of them leads out of the folders."""
    real = Path(os.path.realpath(path))
    if not any(real.is_relative_to(os.path.realpath(each)) for each in folders):
        raise InputError(
            f"{quoted(str(path), 200)} is not in an allowed folder. "
            f"An administrator can add one to {setting}."
        )
    return real
