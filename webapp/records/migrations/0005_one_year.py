"""A document's own year becomes an imported label, and the document repeats its record's year."""

from collections import defaultdict
from typing import Any

from django.apps.registry import Apps
from django.db import migrations
from django.db.backends.base.schema import BaseDatabaseSchemaEditor

from webapp.search.indexing import index_names

BATCH = 500
FIELD_COUNT = 10
SURE = 0.8


def label_years(apps: Apps, schema_editor: BaseDatabaseSchemaEditor) -> None:
    dated = apps.get_model("documents", "Document").objects.filter(year__gt=0).order_by()
    changes, labels = (apps.get_model("labels", name) for name in ("Change", "Label"))
    records = apps.get_model("records", "DocumentRecord")
    for collection_id in list(dated.values_list("collection", flat=True).distinct()):
        years = list(dated.filter(collection=collection_id).values_list("pk", "year"))
        change = changes.objects.create(
            collection_id=collection_id,
            analysis="records",
            origin="imported",
            summary="The years that documents had before the upgrade",
        )
        labels.objects.bulk_create(
            (
                labels(change=change, document_id=pk, value={"year": str(year)})
                for pk, year in years
            ),
            BATCH,
        )
        records.objects.bulk_create(
            (records(document_id=pk, collection_id=collection_id) for pk, _ in years),
            BATCH,
            ignore_conflicts=True,
        )


def settle_records(apps: Apps, schema_editor: BaseDatabaseSchemaEditor) -> None:
    records = apps.get_model("records", "DocumentRecord").objects
    documents = apps.get_model("documents", "Document").objects
    ids = list(records.values_list("pk", flat=True))
    for start in range(0, len(ids), BATCH):
        batch = list(records.filter(pk__in=ids[start : start + BATCH]).select_related("document"))
        by_year = defaultdict(list)
        for record in batch:
            if record.document.year:
                record.imported = {"year": str(record.document.year)}
                _drop_unmeant_blank(record, apps)
            by_year[_settle(record)].append(record.pk)
        records.bulk_create(
            batch,
            update_conflicts=True,
            unique_fields=["document"],
            update_fields=[
                "reviewed",
                "imported",
                "is_confirmed",
                "needs_review",
                "doubtful_values",
            ],
        )
        for (year, origin), alike in by_year.items():
            documents.filter(pk__in=alike).update(year=year, year_origin=origin)
        index_names([record.pk for record in batch], apps)


def _drop_unmeant_blank(record: Any, apps: Apps) -> None:
    """Saving the form confirmed every box, so an empty year hid one that was imported later."""
    if record.reviewed.get("year") != "" or "year" in record.suggested:
        return
    reviews = apps.get_model("labels", "Label").objects.filter(
        document=record.pk,
        change__analysis="records",
        change__origin="reviewed",
        change__is_undone=False,
    )
    with_year = [label for label in reviews if "year" in label.value]
    if all(len(one.value) > 1 and not one.value["year"] for one in with_year):
        del record.reviewed["year"]
        for label in with_year:
            del label.value["year"]
            label.save(update_fields=["value"])


def _settle(record: Any) -> tuple[int | None, str]:
    """Gives its year, and whose that is."""
    given = record.imported | record.reviewed
    guessed = {name: one for name, one in record.suggested.items() if name not in given}
    record.is_confirmed = len(record.reviewed) == FIELD_COUNT
    record.doubtful_values = sum(one["confidence"] < SURE for one in guessed.values())
    lacks_title = bool(record.model or record.reviewed) and "title" not in given | guessed
    record.needs_review = lacks_title or record.doubtful_values > 0
    year, origin = guessed.get("year", {}).get("text"), "predicted"
    if "year" in given:
        year, origin = given["year"], "reviewed" if "year" in record.reviewed else "imported"
    return (int(year), origin) if year else (None, "")


class Migration(migrations.Migration):
    dependencies = [
        ("documents", "0009_year_origin"),
        ("labels", "0004_own_fields_only"),
        ("records", "0004_imported_and_doubtful"),
        ("search", "0001_initial"),
    ]

    operations = [
        migrations.RunPython(label_years, migrations.RunPython.noop),
        migrations.RunPython(settle_records, migrations.RunPython.noop),
    ]
