import uuid

from django.apps.registry import Apps
from django.db import migrations, models
from django.db.backends.base.schema import BaseDatabaseSchemaEditor

# Django has no function for these. SQLite's sets the version and variant digits by hand.
RANDOM_UUID = {
    "postgresql": "gen_random_uuid()",
    "sqlite": "lower(hex(randomblob(6)) || '4' || substr(hex(randomblob(2)), 2) || "
    "substr('89ab', 1 + (random() & 3), 1) || substr(hex(randomblob(8)), 2))",
}


def give_uuids(apps: Apps, schema_editor: BaseDatabaseSchemaEditor) -> None:
    random_uuid = RANDOM_UUID[schema_editor.connection.vendor]
    schema_editor.execute(f"UPDATE documents_document SET uuid = {random_uuid}")


class Migration(migrations.Migration):
    dependencies = [("documents", "0007_search")]

    operations = [
        migrations.AddField("document", "uuid", models.UUIDField(null=True)),
        migrations.RunPython(give_uuids, migrations.RunPython.noop),
        migrations.AlterField(
            "document", "uuid", models.UUIDField(default=uuid.uuid4, editable=False, unique=True)
        ),
    ]
