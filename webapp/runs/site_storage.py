"""Guards against a worker that lacks the site's files, which would refuse every one as missing.

The site leaves a mark in its storage folder. A wrong folder or an empty mount point has none.
"""

from pathlib import Path

from django.conf import settings

from engine.errors import InputError

MARK = ".pressmark-storage"


class StorageLostError(InputError):
    """The fault is this machine's, and not an item's."""


def declare_storage() -> None:
    try:
        Path(settings.MEDIA_ROOT, MARK).touch()
    except OSError as error:
        raise InputError(
            f"The storage folder {settings.MEDIA_ROOT} cannot be used: {error.strerror}. "
            "Make or mount it, or set PRESSMARK_FILES to another."
        ) from None


def require_storage() -> None:
    try:
        Path(settings.MEDIA_ROOT, MARK).stat()
    except OSError:
        raise StorageLostError(
            f"{settings.MEDIA_ROOT} is not the site's storage folder. Mount the one that "
            "`pressmark serve` uses, and set PRESSMARK_FILES to it."
        ) from None
