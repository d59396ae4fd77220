from django.apps.registry import Apps
from django.db import migrations
from django.db.backends.base.schema import BaseDatabaseSchemaEditor

from webapp.documents.search.indexing import index_names


def index_ids_and_years(apps: Apps, schema_editor: BaseDatabaseSchemaEditor) -> None:
    documents = apps.get_model("documents", "Document").objects.exclude(catalogue_id="", year=None)
    index_names(list(documents.values_list("pk", flat=True)), apps)


class Migration(migrations.Migration):
    dependencies = [("documents", "0008_uuid")]

    operations = [migrations.RunPython(index_ids_and_years, migrations.RunPython.noop)]
