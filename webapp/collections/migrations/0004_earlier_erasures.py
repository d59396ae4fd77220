"""Release 0.1.0 left traces of what it erased, and kept no note of where."""

from django.apps.registry import Apps
from django.contrib.sessions.backends.db import SessionStore
from django.db import migrations
from django.db.backends.base.schema import BaseDatabaseSchemaEditor
from django.utils import timezone


def note_erasures(apps: Apps, schema_editor: BaseDatabaseSchemaEditor) -> None:
    """Housekeeping then looks through every collection."""
    erasure = apps.get_model("collections", "Erasure")
    ids = list(apps.get_model("collections", "Collection").objects.values_list("pk", flat=True))
    if ids or apps.get_model("accounts", "User").objects.exists():
        now = timezone.now()
        erasure.objects.bulk_create(
            erasure(collection_id=pk, given_up_at=now) for pk in [None, *ids]
        )


def drop_unread_messages(apps: Apps, schema_editor: BaseDatabaseSchemaEditor) -> None:
    store = SessionStore()
    for session in list(apps.get_model("sessions", "Session").objects.all()):
        data = store.decode(session.session_data)
        if data.pop("_messages", None):
            session.session_data = store.encode(data)
            session.save()


def drop_free_pages(apps: Apps, schema_editor: BaseDatabaseSchemaEditor) -> None:
    """Housekeeping does not rewrite a large file, but now nobody is waiting for it."""
    connection = schema_editor.connection
    # In a transaction, an empty database is being prepared for a backup's rows.
    if connection.vendor == "sqlite" and not connection.in_atomic_block:
        schema_editor.execute("VACUUM")


class Migration(migrations.Migration):
    atomic = False

    dependencies = [("collections", "0003_erasure"), ("sessions", "0001_initial")]

    operations = [
        migrations.RunPython(note_erasures, migrations.RunPython.noop, atomic=True),
        migrations.RunPython(drop_unread_messages, migrations.RunPython.noop, atomic=True),
        migrations.RunPython(drop_free_pages, migrations.RunPython.noop),
    ]
