"""Says where Samewise keeps things. This module loads before Django does."""

import os
import secrets
from pathlib import Path

import platformdirs
from filelock import FileLock

_PACKAGE = Path(__file__).resolve().parents[1]
_IS_CHECKOUT = not (_PACKAGE / "templates").is_dir()

ASSETS = _PACKAGE.parent if _IS_CHECKOUT else _PACKAGE
"""This folder holds `templates` and `static`, which a wheel carries inside the package."""


def home() -> Path:
    default = ASSETS / ".samewise" if _IS_CHECKOUT else platformdirs.user_data_path("samewise")
    return Path(os.environ.get("SAMEWISE_HOME") or default).expanduser().resolve()


def open_home() -> Path:
    """Creates the home if need be, and names it and its secret key to Django and to workers."""
    folder = home()
    folder.mkdir(mode=0o700, parents=True, exist_ok=True)
    os.environ["SAMEWISE_HOME"] = str(folder)
    if not os.environ.get("SAMEWISE_SECRET_KEY"):
        os.environ["SAMEWISE_SECRET_KEY"] = _secret_key(folder / "secret-key")
    return folder


def _secret_key(path: Path) -> str:
    with FileLock(path.with_suffix(".lock")):
        path.touch(mode=0o600)
        if not path.read_text():
            path.write_text(secrets.token_urlsafe(50))
        return path.read_text()
