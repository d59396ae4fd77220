"""Finds and makes the folder that holds all of a site's state."""

import os
import secrets
from pathlib import Path

from filelock import FileLock
from platformdirs import user_data_path

from engine.files import write_atomically


def open_data_folder() -> Path:
    folder = Path(os.environ.get("PRESSMARK_DATA") or user_data_path("pressmark"))
    folder = folder.expanduser().resolve()
    folder.mkdir(mode=0o700, parents=True, exist_ok=True)
    # A folder made by someone else may be open to all, so its parts are closed too.
    for part in ("database", "files", "cache", "scratch"):
        (folder / part).mkdir(mode=0o700, exist_ok=True)
    return folder


def stored_secret_key(folder: Path) -> str:
    path = folder / "secret-key"
    with FileLock(folder / "secret-key.lock"):
        if not path.exists():
            with write_atomically(path) as file:
                os.fchmod(file.fileno(), 0o600)
                file.write(secrets.token_urlsafe(64).encode())
    return path.read_text().strip()
