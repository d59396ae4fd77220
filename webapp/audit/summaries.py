"""A collection's estimated quality, as its overview and its tab show it."""

from typing import Any

from django.db.models import Sum

from webapp.audit.models import VolumeQuality
from webapp.audit.tallies import total_of
from webapp.collections.models import Collection


def overview(collection: Collection) -> dict[str, Any]:
    volumes = VolumeQuality.objects.filter(collection=collection)
    return {
        "total": total_of(volumes),
        "waiting": volumes.aggregate(pages=Sum("waiting", default=0))["pages"],
        "missing": collection.documents.count() - volumes.count(),
    }
