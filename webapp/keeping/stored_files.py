"""Which stored files matter, and whether a folder is the one that holds them."""

from pathlib import Path

from django.conf import settings
from django.core.files.storage import default_storage
from django.db import connection
from django.db.models import Model, QuerySet

from engine.errors import InputError
from webapp.documents.models import Original, original_path
from webapp.documents.references import is_referred_to
from webapp.runs.site_storage import expected_mark, found_mark, mark_storage

# In the order of their checksums, which is as good as at random.
FILES_LOOKED_FOR = 100


def storage_folder() -> Path:
    folder = Path(default_storage.path(""))
    if not folder.is_dir():
        raise InputError(f"The storage folder {folder} is not there. Make or mount it.")
    return folder


def in_use(originals: type[Model]) -> QuerySet:
    """The others are no loss: they are still being written, or are waiting for the sweep."""
    return originals._base_manager.filter(is_referred_to(originals))


def folders_of_files(folder: Path) -> list[Path]:
    return list(folder.glob("[0-9a-f][0-9a-f]"))


def claim_storage(*, is_server: bool) -> None:
    """Refuse a storage folder that is not the database's, and mark one that proves to be."""
    expected = expected_mark()
    if expected and found_mark() == expected:
        return
    # Another machine's own empty folder would pass for that of a site with no files yet.
    is_elsewhere = expected and not is_server and connection.vendor != "sqlite"
    if is_elsewhere or is_wrong_storage():
        raise InputError(wrong_storage_message())
    mark_storage()


def is_wrong_storage() -> bool:
    """Marks decide. Without them, as in a folder copied without hidden files, the files do."""
    expected, found = expected_mark(), found_mark()
    if expected and found:
        return found != expected
    if sample := in_use(Original).order_by("pk").values_list("pk", flat=True)[:FILES_LOOKED_FOR]:
        return 2 * sum(original_path(sha256).exists() for sha256 in sample) < len(sample)
    # This database's sweep would remove a file from under the site that the folder belongs to.
    others = (
        path
        for folder in folders_of_files(settings.MEDIA_ROOT)
        for path in folder.glob("*/*")
        if not Original.objects.filter(pk=path.name).exists()
    )
    return bool(found) and any(others)


def wrong_storage_message() -> str:
    return (
        f"{settings.MEDIA_ROOT} is not the site's storage folder: it lacks this database's files, "
        "or holds another's. Put the right one back, mount it or name it in PRESSMARK_FILES. "
        "To use this one all the same, run `pressmark verify --adopt-storage`."
    )
