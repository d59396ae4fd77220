"""The state of the whole site. It names no collection, since everyone may see it."""

import shutil
from dataclasses import dataclass
from datetime import datetime

from django.conf import settings
from django.db import connection

from engine.text.tesseract import Tesseract
from webapp.collections.options import installed_tesseract
from webapp.room import is_any_disk_full
from webapp.runs.leases import current_stages, live_workers
from webapp.runs.models import ACTIVE, Item, ItemState, Run
from webapp.runs.site_storage import require_storage


@dataclass(frozen=True)
class WorkerStatus:
    host: str
    pid: int
    started_at: datetime
    # The label of the stage that it works on, or nothing while it is idle.
    doing: str


@dataclass(frozen=True)
class SiteStatus:
    version: str
    database: str
    workers: list[WorkerStatus]
    active_runs: int
    queued_items: int
    disk_free_bytes: int
    disk_total_bytes: int
    is_disk_full: bool
    tesseract: Tesseract | None

    @property
    def disk_used(self) -> float:
        return 1 - self.disk_free_bytes / self.disk_total_bytes


def site_status() -> SiteStatus:
    require_storage()
    disk = shutil.disk_usage(settings.MEDIA_ROOT)
    # A worker may hold a whole batch.
    workers = (
        live_workers().values_list("host", "pid", "started_at", "items__stage__label").distinct()
    )
    return SiteStatus(
        version=settings.VERSION,
        database=connection.display_name,
        workers=[
            WorkerStatus(host, pid, since, doing or "") for host, pid, since, doing in workers
        ],
        active_runs=Run.objects.filter(state__in=ACTIVE).count(),
        queued_items=Item.objects.filter(
            stage__in=current_stages(), state=ItemState.QUEUED
        ).count(),
        disk_free_bytes=disk.free,
        disk_total_bytes=disk.total,
        is_disk_full=is_any_disk_full(),
        tesseract=installed_tesseract(),
    )
