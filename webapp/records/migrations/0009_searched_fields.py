"""Documents repeat their records' institution, DOI and ISBN, so that a search finds them."""

from django.apps.registry import Apps
from django.db import migrations
from django.db.backends.base.schema import BaseDatabaseSchemaEditor

from webapp.batching import batches
from webapp.search.indexing import index_names


def repeat(apps: Apps, schema_editor: BaseDatabaseSchemaEditor) -> None:
    records = apps.get_model("records", "DocumentRecord").objects
    documents = apps.get_model("documents", "Document").objects
    for batch in batches(list(records.values_list("pk", flat=True))):
        changed = []
        for record in records.filter(pk__in=batch):
            texts = {name: value["text"] for name, value in record.suggested.items()}
            texts |= record.imported | record.reviewed
            imprint = texts.get("institution", "")
            numbers = " | ".join(filter(None, map(texts.get, ("doi", "isbn"))))
            if imprint or numbers:
                documents.filter(pk=record.pk).update(imprint=imprint, identifiers=numbers)
                changed.append(record.pk)
        index_names(changed, apps)


class Migration(migrations.Migration):
    dependencies = [("documents", "0012_searched_fields"), ("records", "0008_disputed")]

    operations = [migrations.RunPython(repeat, migrations.RunPython.noop)]
