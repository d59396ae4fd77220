"""Which stored files matter, and whether each is what the database says it is."""

import hashlib
from pathlib import Path

from django.core.files.storage import default_storage
from django.db.models import Model, QuerySet

from engine.errors import InputError
from webapp.documents.models import original_path
from webapp.documents.references import is_referred_to

DAMAGED = "does not match its checksum"


def storage_folder() -> Path:
    folder = Path(default_storage.path(""))
    if not folder.is_dir():
        raise InputError(f"The storage folder {folder} is not there. Make or mount it.")
    return folder


def in_use(originals: type[Model]) -> QuerySet:
    """The others are no loss: they are still being written, or are waiting for the sweep."""
    return originals._base_manager.filter(is_referred_to(originals))


def fault_of(sha256: str) -> str:
    """Empty if the file is sound."""
    try:
        with original_path(sha256).open("rb") as stream:
            is_sound = hashlib.file_digest(stream, "sha256").hexdigest() == sha256
    except FileNotFoundError:
        return "is missing"
    except OSError as error:
        return f"cannot be read ({error.strerror})"
    return "" if is_sound else DAMAGED
