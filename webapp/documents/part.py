import shutil
import time
from collections.abc import Iterator
from typing import Any

from django.conf import settings
from django.db.models import Count, Q, Sum
from django.urls import reverse

from webapp.collections.headlines import Headline, Topic
from webapp.collections.models import Collection
from webapp.collections.sections import Group, Section, Tab
from webapp.collections.traces import Scope
from webapp.documents.binning import Documents
from webapp.documents.deleting import DeleteDocuments, RestoreDocuments
from webapp.documents.freshness import recheck_everything, refresh_stale
from webapp.documents.images import forget_strays, prune_cache
from webapp.documents.models import Outcome, UploadedFile
from webapp.documents.originals import clear_disk, sweep_originals
from webapp.documents.outstanding import IN_CANCELLED, IN_UNFINISHED, UNMENDED
from webapp.parts import Part
from webapp.search.indexing import drop_deleted_words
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
    files, is_refused = (
        UploadedFile.objects.filter(upload__collection=collection),
        Q(outcome=Outcome.REFUSED),
    )
    url = reverse("intake:files", args=[collection.pk], query={"outcome": Outcome.REFUSED})
    yield Headline(
        Topic.FAILED, "files", files.filter(UNMENDED, is_refused).count(), "refused file", url
    )
    for topic, key, show, condition, what in [
        (
            Topic.FAILED,
            "lacking",
            "problems",
            UNMENDED & ~is_refused,
            "that failed or never arrived",
        ),
        (Topic.FAILED, "waiting", "cancelled", IN_CANCELLED, "waiting in a cancelled upload"),
        (Topic.RUNNING, "waiting", "unfinished", IN_UNFINISHED, "waiting in an unfinished upload"),
    ]:
        url = reverse("intake:files", args=[collection.pk], query={"show": show})
        count = files.filter(condition).count()
        yield Headline(topic, key, count, f"file {what},files {what}", url)


def free_disk_space() -> None:
    sweep_originals()
    forget_strays()
    prune_cache()
    # Only a killed process leaves anything here.
    for path in settings.SCRATCH_FOLDER.iterdir():
        if time.time() - path.stat().st_mtime > STALE_SCRATCH_S:
            shutil.rmtree(path) if path.is_dir() else path.unlink()


def clear_search_index(scope: Scope) -> None:
    drop_deleted_words()


DOCUMENTS = Part(
    section=Section(
        "documents",
        "Documents",
        Group.DOCUMENTS,
        [
            Tab("All documents", "documents:index", also=["documents", "intake:join"]),
            Tab("Uploaded files", "intake:files", also=["intake"]),
            Tab("Findings", "findings:index", also=["findings"]),
        ],
        position=10,
        overview=overview,
        headlines=headlines,
    ),
    tasks=[DeleteDocuments, RestoreDocuments],
    binnables=[Documents],
    trace_clearers=[clear_disk, clear_search_index],
    checks=[refresh_stale],
    chores=[refresh_statistics, free_disk_space],
    starters=[recheck_everything],
)
