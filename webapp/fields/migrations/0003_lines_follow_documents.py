"""In release 0.1.0 a deleted document's lines stayed in their sets, with no `source`."""

from typing import Any

from django.apps.registry import Apps
from django.db import migrations
from django.db.backends.base.schema import BaseDatabaseSchemaEditor
from django.db.models import Exists, OuterRef


def settle_lines(apps: Apps, schema_editor: BaseDatabaseSchemaEditor) -> None:
    documents = apps.get_model("fields", "SetDocument").objects
    for deletion in apps.get_model("collections", "Deletion").objects.filter(kind="document"):
        for document in documents.filter(pk__in=deletion.notes.pop("set-documents", [])):
            _put_away(apps, document, deletion)
        deletion.save(update_fields=["notes"])
    for own in apps.get_model("fields", "FragmentSet").objects.exclude(first_pages=None):
        # Those that are left with no source have been erased.
        own.documents.filter(source=None).delete()
        own.document_count = own.documents.filter(problem="").count()
        own.fragment_count = own.fragments.count()
        own.save(update_fields=["document_count", "fragment_count"])


def _put_away(apps: Apps, document: Any, deletion: Any) -> None:
    document.source_id = deletion.thing_id
    document.fragment_set = apps.get_model("fields", "FragmentSet").objects.create(
        collection_id=deletion.holder_id, stands_in_for_id=document.fragment_set_id
    )
    document.save()
    document.fragments.update(fragment_set=document.fragment_set)
    labels = apps.get_model("labels", "Label").objects
    own = labels.filter(line_id__in=document.fragments.values("pk"))
    others = labels.filter(change=OuterRef("pk")).exclude(pk__in=own)
    changes = apps.get_model("labels", "Change").objects.filter(pk__in=own.values("change"))
    changes.exclude(Exists(others)).update(collection=deletion.holder_id)


def note_sources(apps: Apps, schema_editor: BaseDatabaseSchemaEditor) -> None:
    """A model learned from what earlier runs had read into its set."""
    items = apps.get_model("runs", "Item").objects
    documents = apps.get_model("documents", "Document").objects.only("pk")
    for model in apps.get_model("fields", "FieldModel").objects.exclude(file=None):
        read = items.filter(
            stage__task_name="fields.read_documents",
            stage__run__options__set=model.run.options["set"],
            stage__run__lt=model.run_id,
            state="done",
        )
        ids = [data["document"] for data in read.values_list("data", flat=True)]
        model.learned_from.set(list(documents.in_bulk(ids)))


class Migration(migrations.Migration):
    dependencies = [
        ("collections", "0002_bin"),
        ("fields", "0002_erasure"),
        ("labels", "0002_label_line_id"),
    ]

    operations = [
        migrations.RunPython(settle_lines, migrations.RunPython.noop),
        migrations.RunPython(note_sources, migrations.RunPython.noop),
    ]
