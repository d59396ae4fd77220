"""0.1.0 kept a guess from the image alone when Tesseract ran out of time or failed."""

from django.apps.registry import Apps
from django.db import migrations
from django.db.backends.base.schema import BaseDatabaseSchemaEditor


def make_due(apps: Apps, schema_editor: BaseDatabaseSchemaEditor) -> None:
    for fault in ("Tesseract took too long", "Tesseract failed"):
        apps.get_model("genre", "StoredFeatures").objects.filter(record__ocr_fault=fault).delete()
        results = apps.get_model("genre", "DocumentGenre").objects
        results.filter(note__contains=fault).update(model="")


class Migration(migrations.Migration):
    dependencies = [("genre", "0003_keys_and_renaming")]

    operations = [migrations.RunPython(make_due, migrations.RunPython.noop)]
