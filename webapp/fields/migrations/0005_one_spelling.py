from django.apps.registry import Apps
from django.db import migrations
from django.db.backends.base.schema import BaseDatabaseSchemaEditor


def respell_suggestions(apps: Apps, schema_editor: BaseDatabaseSchemaEditor) -> None:
    """A model's “title” stood beside its set's “Title” as another field."""
    lines = apps.get_model("fields", "Fragment").objects.order_by()
    labels = lines.values_list("fragment_set", "label").distinct()
    spellings = {(set_id, label.casefold()): label for set_id, label in labels}
    for set_id, name in list(lines.values_list("fragment_set", "suggested").distinct()):
        if (label := spellings.get((set_id, name.casefold()), name)) != name:
            lines.filter(fragment_set=set_id, suggested=name).update(suggested=label)


class Migration(migrations.Migration):
    dependencies = [("fields", "0004_keys_and_unused_columns")]

    operations = [migrations.RunPython(respell_suggestions, migrations.RunPython.noop)]
