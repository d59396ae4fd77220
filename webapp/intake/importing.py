"""Takes a folder or ZIP on the server into a collection, as one upload."""

from collections.abc import Sequence

from engine.errors import InputError
from engine.packages.unpacking import LocalFile
from webapp.accounts.models import User
from webapp.batching import BATCH
from webapp.collections.access import collections_owned_by
from webapp.collections.models import Collection, Membership, Role
from webapp.collections.sharing import create_collection
from webapp.documents.models import Upload
from webapp.intake import uploads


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


def _find(name: str, owner: User | None) -> Collection | None:
    owned = Membership.objects.filter(role=Role.OWNER).values("collection")
    ownerless = Collection.objects.filter(is_hidden=False).exclude(pk__in=owned)
    found = list((collections_owned_by(owner) if owner else ownerless).filter(name=name)[:2])
    if len(found) > 1:
        raise InputError(f"Several collections are named “{name}”. Give the id of one.")
    return found[0] if found else None


class FolderImport:
    """Copies files into an upload. Run again after an interruption, it skips what it has."""

    def __init__(self, collection: Collection, owner: User | None, name: str, volumes: str) -> None:
        self._owner = owner
        self.upload: Upload = uploads.resume_or_open(collection, owner, name, volumes)
        self._received = set(self.upload.files.values_list("path", "stamp"))

    def announce(self, files: Sequence[LocalFile]) -> None:
        for start in range(0, len(files), BATCH):
            paths = [one.path for one in files[start : start + BATCH]]
            uploads.expect(self.upload, paths, more=start + BATCH < len(files))

    def take(self, local: LocalFile) -> None:
        path, file, refusal = local
        if refusal:
            uploads.refuse_unread(self.upload, path, refusal)
            return
        try:
            stream = file.open("rb")
        except OSError as error:
            uploads.refuse_unread(self.upload, path, f"This cannot be read: {error.strerror}.")
            return
        with stream:
            stat = file.stat()
            stamp = f"{stat.st_size}:{stat.st_mtime_ns}"
            if (path, stamp) not in self._received:
                collection = self.upload.collection
                uploads.receive(
                    collection, self._owner, stream, path, upload=self.upload, stamp=stamp
                )
