"""Guards against a storage folder that is not the database's, in which every file is missing.

The folder holds a mark, and the database knows what it says.
"""

import uuid
from pathlib import Path

from django.conf import settings

from engine.errors import InputError, ServerError
from engine.files import write_atomically
from webapp.runs.models import StorageMark

MARK = ".pressmark-storage"


class StorageLostError(ServerError):
    """The fault is this machine's, and not an item's."""


def mark_path() -> Path:
    return Path(settings.MEDIA_ROOT, MARK)


def expected_mark() -> str:
    """Empty until the site has a storage folder."""
    return StorageMark.objects.values_list("text", flat=True).first() or ""


def found_mark() -> str:
    try:
        return mark_path().read_text(errors="replace").strip()
    except OSError:
        return ""


def mark_storage() -> None:
    """Make this machine's storage folder the site's."""
    mark, _ = StorageMark.objects.get_or_create(pk=1, defaults={"text": uuid.uuid4().hex})
    try:
        # A folder that is not mounted must not be made anew on the local disk.
        Path(settings.MEDIA_ROOT).stat()
        with write_atomically(mark_path()) as stream:
            stream.write(f"{mark.text}\n".encode())
    except OSError as error:
        raise InputError(
            f"The storage folder {settings.MEDIA_ROOT} cannot be used: {error.strerror}. "
            "Make or mount it, or set PRESSMARK_FILES to another."
        ) from None


def require_storage() -> None:
    if (expected := expected_mark()) and found_mark() != expected:
        raise StorageLostError(
            "The folder that this machine has is not the site's storage folder. "
            "An administrator must mount that, or name it in PRESSMARK_FILES."
        )
