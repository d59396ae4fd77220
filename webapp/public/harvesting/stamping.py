"""Gives a new datestamp to each document whose public record has changed.

A transaction cannot stamp its own change, since a harvest may pass that time before it commits.
It only leaves a `Touch`. The stamp is given afterwards, by the database's clock, and only if the
record then differs. So no stamp that is still to come is earlier than `settled_time`.
"""

import hashlib
import time
from collections import defaultdict
from collections.abc import Iterable, Iterator, Mapping, Sequence
from dataclasses import replace
from datetime import UTC, datetime
from uuid import UUID

from django.conf import settings
from django.db import transaction
from django.db.models import Exists, OuterRef, QuerySet
from django.db.models.functions import Now
from django.utils import timezone

from engine.catalogue.description import Description
from webapp import room
from webapp.batching import BATCH, batches
from webapp.collections.models import Collection
from webapp.public.harvesting.sets import set_spec
from webapp.public.models import EVERYTHING, Entry, Repository, Touch
from webapp.records.descriptions import describe
from webapp.runs.site_storage import expected_mark

# The most that one request, or one tick of the supervisor, does for a collection.
DOCUMENTS_A_STEP = 200


def repository_of(collection: Collection) -> Repository:
    repository, _ = Repository.objects.get_or_create(collection=collection)
    repository.collection = collection
    return repository


def open_to_harvesters(collection: Collection) -> Repository:
    """A new release, a setting or a restored backup may have changed every record."""
    repository = repository_of(collection)
    # Taken where records are written out, since a worker's machine may lack these settings.
    common = settings.VERSION, settings.PUBLIC_URL, settings.ORGANISATION_CODE, settings.TIME_ZONE
    if repository.edition != (edition := _digest((*common, expected_mark()))):
        with transaction.atomic():
            _lock(repository)
            if repository.edition not in ("", edition):
                repository.entries.update(changed_at=_now(repository))
                _touch_the_departed(repository)
            repository.edition = edition
            repository.save()
    return repository


def _touch_the_departed(repository: Repository) -> None:
    """A backup has no touches, and its rows set off none for a document that had just gone."""
    listed = repository.entries.filter(set_spec=EVERYTHING).exclude(document_id=None)
    gone = listed.exclude(document_id__in=repository.collection.documents.values("pk"))
    ids = filter(None, gone.values_list("document_id", flat=True))
    Touch.objects.bulk_create(
        (Touch(collection_id=repository.pk, document_id=pk) for pk in ids), batch_size=BATCH
    )


def settled_time(repository: Repository) -> datetime:
    """All that is stamped earlier than this has been committed."""
    now = _now(repository)
    # Whoever is stamping has touches, which others see until the commit.
    if not _touches(repository).exists():
        return now
    with transaction.atomic():
        _lock(repository)
        return _now(repository)


def let_the_second_end(repository: Repository) -> None:
    """If anything is stamped with it, which a harvest from that second would repeat."""
    now = _now(repository)
    since = repository.entries.filter(changed_at__gte=now.replace(microsecond=0))
    if since.filter(set_spec=EVERYTHING).exists():
        time.sleep(1 - now.microsecond / 1e6)


def stamp_some(repository: Repository) -> bool:
    """Whether more are waiting."""
    touched = _touches(repository).order_by("document_id").values_list("document_id", flat=True)
    ids = list(touched.distinct()[: DOCUMENTS_A_STEP + 1])
    stamp(repository, ids[:DOCUMENTS_A_STEP])
    return len(ids) > DOCUMENTS_A_STEP


def stamp(repository: Repository, document_ids: Sequence[int]) -> None:
    touches = _touches(repository).filter(document_id__in=document_ids)
    # Before the records are read, so that a change in between keeps its touch.
    while taken := list(touches.values_list("pk", flat=True)):
        if _stamp(repository, document_ids, taken):
            break


def _stamp(repository: Repository, document_ids: Sequence[int], taken: Sequence[int]) -> bool:
    """False if someone else has taken any of these touches, perhaps for a later reading."""
    documents = repository.collection.documents.filter(pk__in=document_ids)
    ids = dict(documents.values_list("uuid", "pk"))
    with timezone.override(UTC):
        records = {one.uuid: one for one in describe(repository.collection, ids.values())}
    digests = {uuid: _record_digest(record) for uuid, record in records.items()}
    with transaction.atomic():
        _lock(repository)
        deleted = sum(Touch.objects.filter(pk__in=batch).delete()[0] for batch in batches(taken))
        if deleted < len(taken):
            transaction.set_rollback(True)
            return False
        now, changed = _now(repository), []
        for uuid, entries in _entries(repository, document_ids, records).items():
            whole, record = entries[EVERYTHING], records.get(uuid)
            state = (ids[uuid], digests[uuid]) if record else (None, "")
            if (whole.document_id, whole.digest) != state:
                for entry in _in_their_sets(entries, record):
                    entry.changed_at, (entry.document_id, entry.digest) = now, state
                    changed.append(entry)
        _store(repository, changed)
    return True


def _entries(
    repository: Repository, document_ids: Sequence[int], present: Iterable[UUID]
) -> Mapping[UUID, dict[str, Entry]]:
    """Each document's, by set. A bag may bring back an erased UUID under a new id."""
    found: dict[UUID, dict[str, Entry]] = defaultdict(dict)
    for uuid in present:
        found[uuid][EVERYTHING] = Entry(repository=repository, uuid=uuid)
    known = Entry.objects.filter(document_id__in=document_ids).values_list("uuid", flat=True)
    for entry in repository.entries.filter(uuid__in={*found, *known}):
        found[entry.uuid][entry.set_spec] = entry
    return found


def _in_their_sets(entries: dict[str, Entry], record: Description | None) -> Iterator[Entry]:
    """A deleted document stays in the sets that it was in."""
    whole = entries[EVERYTHING]
    own = set_spec(record.genre) if record and record.genre else EVERYTHING
    entries.setdefault(own, Entry(repository_id=whole.repository_id, uuid=whole.uuid, set_spec=own))
    for spec, entry in entries.items():
        if record:
            entry.has_left = spec not in (EVERYTHING, own)
        yield entry


def _store(repository: Repository, entries: Sequence[Entry]) -> None:
    # What a document was before anyone could harvest it is nobody's business.
    past = {
        one.pk
        for one in entries
        if not repository.edition and one.set_spec and (one.has_left or not one.digest)
    }
    Entry.objects.filter(pk__in=past).delete()
    Entry.objects.bulk_create(
        [one for one in entries if one.pk not in past],
        batch_size=BATCH,
        update_conflicts=True,
        unique_fields=["id"],
        update_fields=["has_left", "changed_at", "document_id", "digest"],
    )


def _record_digest(record: Description) -> str:
    """Of what a holder sees, and the same on every machine."""
    made = {
        name: replace(one, confidence=one.confidence and round(one.confidence, 2))
        for name, one in record.machine_made.items()
    }
    return _digest(replace(record, path="", organisation_code="", machine_made=made))


def _digest(value: object) -> str:
    return hashlib.blake2b(repr(value).encode(), digest_size=16).hexdigest()


def _touches(repository: Repository) -> QuerySet[Touch]:
    return Touch.objects.filter(collection_id=repository.pk)


def _lock(repository: Repository) -> None:
    locked = Repository.objects.select_for_update(no_key=True).get(pk=repository.pk)
    repository.edition = locked.edition


def _now(repository: Repository) -> datetime:
    return Repository.objects.filter(pk=repository.pk).values_list(Now(), flat=True).get()


def stamp_what_is_touched() -> None:
    touched = Exists(Touch.objects.filter(collection_id=OuterRef("pk")))
    for collection in Collection.objects.filter(touched, is_hidden=False):
        if not room.is_data_disk_full():
            stamp_some(repository_of(collection))


def forget_stray_touches() -> None:
    """Those of the bin's holders and of erased collections, once these are gone."""
    Touch.objects.exclude(collection_id__in=Collection.objects.values("pk")).delete()
