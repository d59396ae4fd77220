"""Takes a folder or ZIP on the server into a collection, as one upload."""

import os
from collections.abc import Iterable, Sequence
from contextlib import ExitStack
from typing import IO

from engine.errors import InputError
from engine.packages.unpacking import LocalFile
from webapp.accounts.models import User
from webapp.batching import BATCH
from webapp.collections.access import collections_owned_by
from webapp.collections.models import Collection, Membership, Role
from webapp.collections.sharing import create_collection
from webapp.documents.models import Upload, UploadedFile
from webapp.documents.originals import in_lots
from webapp.intake import uploads
from webapp.intake.ingest import new_file, store_contents


def collection_named(name: str, owner: User | None) -> Collection:
    """The owner's collection of this name, or one that has no owner. It is made if need be."""
    return _find(name, owner) or create_collection(name, owner)


def collection_given(name_or_id: str, owner: User | None) -> Collection:
    """An id says which is meant, so it needs no owner."""
    if not name_or_id.isdecimal():
        return collection_named(name_or_id, owner)
    among = collections_owned_by(owner) if owner else Collection.objects.filter(is_hidden=False)
    if found := _find(name_or_id, owner) or among.filter(pk=int(name_or_id)).first():
        return found
    whose = f" of {owner}" if owner else ""
    raise InputError(f"No collection{whose} has the id {name_or_id}.")


def namesakes_of(collection: Collection) -> list[int]:
    others = Collection.objects.filter(is_hidden=False, name=collection.name).order_by("pk")
    return list(others.exclude(pk=collection.pk).values_list("pk", flat=True))


def _find(name: str, owner: User | None) -> Collection | None:
    owned = Membership.objects.filter(role=Role.OWNER).values("collection")
    ownerless = Collection.objects.filter(is_hidden=False).exclude(pk__in=owned)
    named = (collections_owned_by(owner) if owner else ownerless).filter(name=name).order_by("pk")
    # An administrator's own comes before those that are theirs only for want of an owner.
    found = list(named.filter(pk__in=owned)) or list(named)
    if len(found) > 1:
        ids = ", ".join(str(one.pk) for one in found)
        raise InputError(f"Several collections are named “{name}”. Give the id of one: {ids}.")
    return found[0] if found else None


class FolderImport:
    """Copies files into an upload. Run again after an interruption, it skips what it has."""

    def __init__(self, collection: Collection, owner: User | None, name: str, volumes: str) -> None:
        self.upload: Upload = uploads.resume_or_open(collection, owner, name, volumes)
        # A file that could not be opened has no stamp, and so is taken once it can be.
        self._listed = set(self.upload.files.values_list("path", "stamp"))

    def announce(self, files: Sequence[LocalFile]) -> None:
        for start in range(0, len(files), BATCH):
            paths = [one.path for one in files[start : start + BATCH]]
            uploads.expect(self.upload, paths, more=start + BATCH < len(files))

    def take(self, files: Iterable[LocalFile]) -> None:
        for lot in in_lots(files, _size_of):
            with ExitStack() as streams:
                opened = [_opened(local, streams) for local in lot]
                new = [(f, stream) for f, stream in opened if (f.path, f.stamp) not in self._listed]
                store_contents([(file, stream) for file, stream in new if stream])
            if new:
                uploads.take_files(self.upload, [file for file, _ in new])


def _size_of(local: LocalFile) -> int:
    try:
        return local.file.stat().st_size
    except OSError:
        return 0


def _opened(local: LocalFile, streams: ExitStack) -> tuple[UploadedFile, IO[bytes] | None]:
    path, source, refusal = local
    if refusal:
        return new_file(path, 0, refusal), None
    try:
        stream = streams.enter_context(source.open("rb"))
    except OSError as error:
        return new_file(path, 0, f"This cannot be read: {error.strerror}."), None
    stat = os.fstat(stream.fileno())
    file = new_file(path, stat.st_size)
    file.stamp = f"{stat.st_size}:{stat.st_mtime_ns}"
    return file, stream
