"""0.1.0 kept an empty suggestion when Tesseract ran out of time or failed."""

from django.apps.registry import Apps
from django.db import migrations
from django.db.backends.base.schema import BaseDatabaseSchemaEditor


def make_due(apps: Apps, schema_editor: BaseDatabaseSchemaEditor) -> None:
    for fault in ("Tesseract took too long", "Tesseract failed"):
        records = apps.get_model("records", "DocumentRecord").objects
        records.filter(note__contains=fault).update(model="")


class Migration(migrations.Migration):
    dependencies = [("records", "0005_one_year")]

    operations = [migrations.RunPython(make_due, migrations.RunPython.noop)]
