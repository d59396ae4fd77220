"""Indexes what outsiders are shown of a record, so that their search finds nothing else."""

from collections.abc import Sequence
from typing import Any

from django.apps import apps as current_apps
from django.apps.registry import Apps

from engine.catalogue.description import persistent_among
from engine.catalogue.titles import full_title
from webapp.batching import batches
from webapp.documents.models import OWN_NAMES
from webapp.records.models import DocumentRecord
from webapp.search.indexing import store_names
from webapp.search.models import Words

SOURCES = ("suggested", "imported", "reviewed")


def index_shown(document_ids: Sequence[int], apps: Apps = current_apps) -> None:
    """A change to what needs review needs a migration that calls this, with its own `apps`."""
    documents = apps.get_model("documents", "Document")._base_manager
    columns = ["pk", *sorted(OWN_NAMES), *(f"record__{one}" for one in SOURCES)]
    for batch in batches(document_ids):
        rows = documents.filter(pk__in=batch).values(*columns)
        store_names(Words.SHOWN, {row["pk"]: _shown(row) for row in rows}, apps)


def _shown(row: dict[str, Any]) -> dict[str, str]:
    record = DocumentRecord(**{one: row[f"record__{one}"] or {} for one in SOURCES})
    sure = {name: one.for_reading for name, one in record.entries.items() if not one.needs_review}
    title = full_title(sure.pop("title", ""), sure.pop("subtitle", ""))
    own = {name: row[name] for name in sorted(OWN_NAMES)}
    # A package's other identifiers may be paths.
    own["other_ids"] = " ".join(one for _, one in persistent_among(row["other_ids"].splitlines()))
    # The name only stands in for a title. That of a volume is its folder's.
    return own | sure | {"title": title, "name": "" if title else row["name"]}
