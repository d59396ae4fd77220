"""Pictures of pages: rendered on demand in subprocesses, and cached up to a size."""

import os
from collections.abc import Callable
from contextlib import suppress
from pathlib import Path
from typing import Any

from django.conf import settings
from django.http import HttpResponse
from django.utils.cache import patch_cache_control

from engine.files import write_atomically
from engine.limits import GIB
from engine.reading.previews import placeholder_jpeg, preview_jpeg
from engine.sandbox import Limits
from engine.sandbox_pool import SandboxPool
from webapp.documents.models import Original, Page, original_path
from webapp.room import is_data_disk_full
from webapp.runs.soundness import check_stored_files

LONGEST_PX = {"thumbnail": 480, "view": 1600, "zoom": 4000}
BROWSER_CACHE_S = 3600
# Pruning goes a little further than it must, so that it is not needed again at once.
PRUNE_TO = 0.9
# What is drawn for links' holders has a part of the cache, and so cannot push out the rest.
HOLDERS_SUFFIX = ".shared"
HOLDERS_PART = 1 / 3
# Not the folder of a file that is being written.
FINISHED = "[!.]*"

renderers = SandboxPool(size=3, limits=Limits(time_s=30, memory_bytes=3 * GIB))


def page_response(page: Page, size: str) -> HttpResponse:
    """The caller has checked access."""
    if page.original_id:
        return image_response(page.original_id, page.index, size)
    return HttpResponse(placeholder_jpeg(page.size, LONGEST_PX[size]), content_type="image/jpeg")


def image_response(sha256: str, index: int, size: str) -> HttpResponse:
    """A page of a stored file. The caller has checked access."""
    return jpeg_response(page_jpeg(sha256, index, LONGEST_PX[size]))


def jpeg_response(jpeg: bytes) -> HttpResponse:
    response = HttpResponse(jpeg, content_type="image/jpeg")
    patch_cache_control(response, private=True, max_age=BROWSER_CACHE_S)
    return response


def page_jpeg(sha256: str, index: int, longest_px: int) -> bytes:
    return cached_jpeg(sha256, f"{index}-{longest_px}", preview_jpeg, index, longest_px)


def cache_path(sha256: str, name: str) -> Path:
    return Path(settings.IMAGE_CACHE_FOLDER, sha256[:2], f"{sha256}-{name}")


def cached_jpeg(sha256: str, name: str, render: Callable[..., bytes], *arguments: Any) -> bytes:
    """What `render` makes of a stored file and these arguments, for which `name` stands."""
    cached = cache_path(sha256, f"{name}.jpg")
    with suppress(FileNotFoundError):
        os.utime(cached)
        return cached.read_bytes()
    stored = original_path(sha256)
    check_stored_files([stored])
    jpeg = renderers.call(render, stored, *arguments)
    if not is_data_disk_full():
        # A failing disk should not hide the pages.
        with suppress(OSError), write_atomically(cached) as file:
            file.write(jpeg)
    return jpeg


def forget_images(sha256: str) -> None:
    for cached in (settings.IMAGE_CACHE_FOLDER / sha256[:2]).glob(f"{sha256}-*"):
        cached.unlink(missing_ok=True)


def forget_strays() -> None:
    """Each machine has a cache of its own, and another may have swept the originals."""
    for folder in settings.IMAGE_CACHE_FOLDER.glob("??"):
        cached = {path.name.partition("-")[0] for path in folder.glob(FINISHED)}
        for sha256 in cached - Original.objects.only("pk").in_bulk(cached).keys():
            forget_images(sha256)


def prune_cache() -> None:
    """Remove the pictures that were used longest ago, if the cache is too large."""
    most_bytes = 0 if is_data_disk_full() else settings.IMAGE_CACHE_BYTES
    _prune(f"*/*{HOLDERS_SUFFIX}", HOLDERS_PART * most_bytes)
    _prune(f"*/{FINISHED}", most_bytes)


def _prune(pattern: str, most_bytes: float) -> None:
    files = []
    for path in settings.IMAGE_CACHE_FOLDER.glob(pattern):
        # The web server prunes too.
        with suppress(FileNotFoundError):
            files.append((path.stat(), path))
    total_bytes = sum(stat.st_size for stat, _ in files)
    if total_bytes <= most_bytes:
        return
    for stat, path in sorted(files, key=lambda file: file[0].st_mtime):
        if total_bytes <= PRUNE_TO * most_bytes:
            break
        path.unlink(missing_ok=True)
        total_bytes -= stat.st_size
