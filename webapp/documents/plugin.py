import shutil
import time
from collections.abc import Iterator
from typing import Any

from django.conf import settings
from django.db.models import Count, Sum
from django.dispatch import receiver
from django.urls import reverse

from webapp.collections.headlines import Headline, Topic
from webapp.collections.models import Collection
from webapp.collections.sections import Section, register_section
from webapp.documents.images import forget_strays, prune_cache
from webapp.documents.models import Outcome, UploadedFile, names_written
from webapp.documents.originals import sweep_originals
from webapp.documents.search.indexing import index_names
from webapp.documents.uploads import close_idle_uploads
from webapp.runs.supervisor import housekeeping, tick
from webapp.ui.statistics import refresh_statistics

COVERS_SHOWN = 4
STALE_SCRATCH_S = 86_400


def overview(collection: Collection) -> dict[str, Any]:
    totals = collection.documents.aggregate(size_bytes=Sum("size_bytes"))
    return totals | {"newest": collection.documents.order_by("-id")[:COVERS_SHOWN]}


def headlines(collection: Collection) -> Iterator[Headline]:
    totals = collection.documents.aggregate(count=Count("id"), pages=Sum("page_count", default=0))
    url = reverse("documents:index", args=[collection.pk])
    yield Headline(Topic.HOLDS, "documents", totals["count"], "document", url)
    yield Headline(Topic.HOLDS, "pages", totals["pages"], "page", f"{url}?sort=-pages")
    refused = UploadedFile.objects.filter(upload__collection=collection, outcome=Outcome.REFUSED)
    url = reverse("documents:files", args=[collection.pk], query={"outcome": Outcome.REFUSED})
    yield Headline(Topic.FAILED, "files", refused.count(), "refused file", url)


register_section(
    Section("documents", "Documents", position=10, overview=overview, headlines=headlines)
)


@receiver(names_written)
def keep_names_searchable(ids: list[int], **_: object) -> None:
    index_names(ids)


@receiver(tick)
def close_uploads(**_: object) -> None:
    close_idle_uploads()


@receiver(housekeeping)
def keep_lists_quick(**_: object) -> None:
    refresh_statistics()


@receiver(housekeeping)
def free_disk_space(**_: object) -> None:
    sweep_originals()
    forget_strays()
    prune_cache()
    # Only a killed process leaves anything here.
    for path in settings.SCRATCH_FOLDER.iterdir():
        if time.time() - path.stat().st_mtime > STALE_SCRATCH_S:
            shutil.rmtree(path) if path.is_dir() else path.unlink()
