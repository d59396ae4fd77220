"""Any part of a page at any size, from pyramids of tiles in the cache of pictures.

A page has up to three: its thumbnail, its overview and all its detail, so that leafing through
a book does not decode it in full. Nothing else is kept, whatever is asked for.
"""

import errno
import math
import os
from collections.abc import Callable, Hashable
from concurrent.futures import Future
from contextlib import AbstractContextManager, nullcontext, suppress
from dataclasses import dataclass
from pathlib import Path
from threading import Lock
from typing import Any
from zipfile import BadZipFile, ZipFile

from django.conf import settings

from engine.files import write_atomically
from engine.limits import GIB
from engine.reading.pyramids import cutout_jpeg, uncached_cutout_jpeg, write_pyramid
from engine.reading.tiling import TILE_PX, Cutout, Tile, level_within, reduced
from engine.sandbox import Limits
from webapp.documents.images import HOLDERS_SUFFIX, cache_path, prune_cache, renderers
from webapp.documents.models import Page, original_path
from webapp.room import is_data_disk_full
from webapp.runs.soundness import check_stored_files

# Few scans are finer. The size of a page that was made from one often means nothing, though.
PDF_DETAIL_DPI = 600
PDF_LEAST_PX = 4000
PDF_MOST_PIXELS = 200_000_000
OVERVIEW_PX = 2048
MEMBERS_SUFFIX = ".tiles"
# A huge JPEG 2000 needs far more than any other picture.
DECODING_LIMITS = Limits(time_s=180, memory_bytes=4 * GIB)
# Pyramids come too fast to wait for housekeeping, so each such part of the cache prunes it.
PRUNE_CACHE_AFTER = 0.03

_under_way: dict[Hashable, Future[Path]] = {}
_unpruned_bytes = 0


@dataclass(frozen=True)
class Share:
    """Someone's part of the cache, and what they hold while they use a renderer."""

    suffix: str
    quick_turn: AbstractContextManager[Any]
    # For whole pages in full detail, so that these hold up no thumbnail.
    long_turn: AbstractContextManager[Any]


MEMBERS = Share(MEMBERS_SUFFIX, nullcontext(), nullcontext())
# Together they leave members one of the three renderers.
HOLDERS = Share(HOLDERS_SUFFIX, Lock(), Lock())


def full_size(page: Page) -> tuple[int, int]:
    """The upright page in pixels. Select `page.document` beforehand."""
    longest_px = max(page.size)
    if page.document.format == "PDF":
        most_px = math.sqrt(PDF_MOST_PIXELS * max(page.size) / min(page.size))
        longest_px = min(max(longest_px * PDF_DETAIL_DPI / 72, PDF_LEAST_PX), most_px)
    return page.size.fitted(longest_px)


def thumbnail_size(page: Page) -> tuple[int, int]:
    """That at which the whole page is one tile."""
    full = full_size(page)
    return reduced(full, level_within(full, TILE_PX))


def overview_size(page: Page) -> tuple[int, int]:
    """The largest that is drawn without all the page's detail being decoded."""
    full = full_size(page)
    return reduced(full, level_within(full, OVERVIEW_PX))


def page_cutout(page: Page, cutout: Cutout, share: Share) -> bytes:
    """As a JPEG. The page has a picture, and the caller has checked access."""
    full = full_size(page)
    tile = cutout.as_tile(full)
    pyramid = _Pyramid(page, tile.level if tile else cutout.level(full))
    if jpeg := pyramid.read(tile):
        return jpeg
    if not pyramid.find() and is_data_disk_full():
        return pyramid.without_cache(cutout, share)
    path = pyramid.find() or pyramid.make(share)
    if jpeg := pyramid.read(tile):
        return jpeg
    with share.quick_turn:
        return renderers.call(cutout_jpeg, path, full, cutout)


class _Pyramid:
    """The smallest of a page's pyramids that has this level."""

    def __init__(self, page: Page, level: int) -> None:
        self._sha256, self._index, self._full = str(page.original_id), page.index, full_size(page)
        starts = {level_within(self._full, TILE_PX), level_within(self._full, OVERVIEW_PX), 0}
        # The finest levels of those that would do.
        self._starts = sorted(start for start in starts if start <= level)
        self._finest = self._starts[-1]
        self._is_long = max(reduced(self._full, self._finest)) > OVERVIEW_PX

    def _path(self, finest: int, suffix: str) -> Path:
        width, height = self._full
        return cache_path(self._sha256, f"{self._index}-{width}x{height}-{finest}{suffix}")

    def find(self) -> Path | None:
        for finest in reversed(self._starts):
            for suffix in (MEMBERS_SUFFIX, HOLDERS_SUFFIX):
                with suppress(FileNotFoundError):
                    os.utime(path := self._path(finest, suffix))
                    return path
        return None

    def read(self, tile: Tile | None) -> bytes | None:
        """It is sent as we wrote it, and so needs no renderer."""
        if tile and (path := self.find()):
            try:
                with suppress(KeyError, FileNotFoundError), ZipFile(path) as pyramid:
                    return pyramid.read(tile.name)
            except BadZipFile:
                path.unlink(missing_ok=True)
        return None

    def make(self, share: Share) -> Path:
        """Once for all who ask meanwhile, though a member never waits for a holder's turn."""
        key = self._sha256, self._index, self._finest
        target = self._path(self._finest, share.suffix)

        def in_turn() -> Path:
            with share.long_turn if self._is_long else share.quick_turn:
                return _once(key, lambda: self.find() or self._write(target))

        return _once(target, in_turn)

    def without_cache(self, cutout: Cutout, share: Share) -> bytes:
        """A full disk should not hide the pages, but their detail is too dear to draw each time."""
        if self._is_long:
            raise OSError(errno.ENOSPC, os.strerror(errno.ENOSPC))
        with share.quick_turn:
            return renderers.call(uncached_cutout_jpeg, *self._source(), cutout)

    def _source(self) -> tuple[Path, int, tuple[int, int], int]:
        stored = original_path(self._sha256)
        check_stored_files([stored])
        return stored, self._index, self._full, self._finest

    def _write(self, target: Path) -> Path:
        # The folder that is written in goes away even if the renderer is killed.
        with write_atomically(target) as file:
            partial = Path(file.name)
            renderers.call(write_pyramid, *self._source(), partial, limits=DECODING_LIMITS)
            _make_room(partial.stat().st_size)
        return target


def _once(key: Hashable, work: Callable[[], Path]) -> Path:
    """Those who come while it is under way share its outcome, also if it fails."""
    ours: Future[Path] = Future()
    if (first := _under_way.setdefault(key, ours)) is ours:
        try:
            ours.set_result(work())
        except Exception as error:
            ours.set_exception(error)
        finally:
            del _under_way[key]
    return first.result()


def _make_room(new_bytes: int) -> None:
    global _unpruned_bytes
    _unpruned_bytes += new_bytes
    if _unpruned_bytes > PRUNE_CACHE_AFTER * settings.IMAGE_CACHE_BYTES:
        _unpruned_bytes = 0
        prune_cache()
