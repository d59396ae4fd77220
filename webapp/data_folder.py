"""Finds and makes the folder that holds all of a site's state."""

import os
import secrets
from pathlib import Path

from filelock import FileLock
from platformdirs import user_data_path

from engine.errors import InputError
from engine.files import write_atomically

# Of the folder's layout. The database's own version is its list of migrations.
FORMAT_VERSION = 1


def open_data_folder() -> Path:
    folder = Path(os.environ.get("PRESSMARK_DATA") or user_data_path("pressmark"))
    folder = folder.expanduser().resolve()
    folder.mkdir(mode=0o700, parents=True, exist_ok=True)
    _check_format(folder)
    # A folder made by someone else may be open to all, so its parts are closed too.
    for part in ("database", "cache", "scratch"):
        (folder / part).mkdir(mode=0o700, exist_ok=True)
    # Beside a database, an empty one would only be in the way of the one that has gone missing.
    if not any((folder / "database").glob("*.sqlite3")):
        (folder / "files").mkdir(mode=0o700, exist_ok=True)
    return folder


def _check_format(folder: Path) -> None:
    path = folder / "format"
    if not path.exists():
        with write_atomically(path) as file:
            file.write(f"{FORMAT_VERSION}\n".encode())
    stated = path.read_bytes().strip()
    if not stated.isdigit():
        raise InputError(f"{path} is damaged: it should hold the number of the folder's format.")
    if int(stated) > FORMAT_VERSION:
        raise InputError(f"{folder} was written by a later Pressmark. Upgrade Pressmark to use it.")


def stored_secret_key(folder: Path) -> str:
    path = folder / "secret-key"
    with FileLock(folder / "secret-key.lock"):
        if not path.exists():
            store_secret_key(folder, secrets.token_urlsafe(64))
    return path.read_text().strip()


def store_secret_key(folder: Path, key: str) -> None:
    with write_atomically(folder / "secret-key") as file:
        os.fchmod(file.fileno(), 0o600)
        file.write(key.encode())
