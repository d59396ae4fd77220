"""The index gains each document's words as a link's holder sees them."""

from django.apps.registry import Apps
from django.db import migrations
from django.db.backends.base.schema import BaseDatabaseSchemaEditor

from webapp.records.shown import index_shown


def index(apps: Apps, schema_editor: BaseDatabaseSchemaEditor) -> None:
    documents = apps.get_model("documents", "Document").objects
    index_shown(list(documents.values_list("pk", flat=True)), apps)


class Migration(migrations.Migration):
    dependencies = [
        ("documents", "0013_packages"),
        ("records", "0009_searched_fields"),
        ("search", "0001_initial"),
    ]

    operations = [migrations.RunPython(index, migrations.RunPython.noop)]
