"""A collection's list of manifests, which is divided into parts when it is long."""

from django.http import Http404

from webapp.links.access import Holder
from webapp.public.iiif.resources import Json, as_label, in_english, manifest_reference
from webapp.public.records import public_records

MANIFESTS_A_PART = 500


def collection_reference(holder: Holder) -> Json:
    return {
        "id": holder.url("iiif-collection"),
        "type": "Collection",
        "label": as_label(holder.link.collection.name),
    }


def whole_collection(holder: Holder) -> Json:
    count = holder.documents().count()
    starts = range(0, count, MANIFESTS_A_PART)
    parts = [_part_reference(holder, start, count) for start in starts]
    items = parts if len(parts) > 1 else _manifests(holder, 0)
    return collection_reference(holder) | {"items": items}


def collection_part(holder: Holder, number: int) -> Json:
    count, start = holder.documents().count(), (number - 1) * MANIFESTS_A_PART
    if not 0 <= start < count:
        raise Http404
    return _part_reference(holder, start, count) | {
        "partOf": [collection_reference(holder)],
        "items": _manifests(holder, start),
    }


def _part_reference(holder: Holder, start: int, count: int) -> Json:
    last = min(start + MANIFESTS_A_PART, count)
    return {
        "id": holder.url("iiif-collection-part", start // MANIFESTS_A_PART + 1),
        "type": "Collection",
        "label": in_english(f"Documents {start + 1:,} to {last:,}"),
    }


def _manifests(holder: Holder, start: int) -> list[Json]:
    """In the order in which they came, so that a new one moves no other to another part."""
    ids = holder.documents().order_by("pk").values_list("pk", flat=True)
    records = public_records(holder, ids[start : start + MANIFESTS_A_PART])
    return [manifest_reference(holder, described) for described in records]
