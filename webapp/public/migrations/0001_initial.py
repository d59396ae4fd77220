from itertools import product

import django.db.models.deletion
from django.apps.registry import Apps
from django.db import migrations, models
from django.db.backends.base.schema import BaseDatabaseSchemaEditor

KINDS = ("footnote", "table", "illustration")
# By table: its column that names the document, and the others that a record is made from.
# On SQLite, a migration that rebuilds one of these tables drops its triggers, and must add them.
WATCHED = {
    "documents_document": "id uuid name format sha256 page_count created_at catalogue_id other_ids group",
    "records_documentrecord": "document_id suggested reviewed imported model run_id",
    "genre_documentgenre": "document_id genre origin needs_review confidence model run_id",
    "pages_pageresult": "document_id number origin model "
    + " ".join(f"{kind} {kind}_given {kind}_confidence" for kind in KINDS),
}
ROWS = {"INSERT": ["new"], "UPDATE": ["old", "new"], "DELETE": ["old"]}
TOUCH = "INSERT INTO public_touch (collection_id, document_id)"


def trigger(table: str, event: str, is_sqlite: bool) -> list[str]:
    name, rows, columns = f"{table}_touch_{event}", ROWS[event], WATCHED[table].split()
    conditions = ["TRUE"]
    if event == "UPDATE":
        old, new = (
            ", ".join(f'{row}."{one}"' for one in ["collection_id", *columns]) for row in rows
        )
        conditions.append(f"({old}) {'IS NOT' if is_sqlite else 'IS DISTINCT FROM'} ({new})")
    if table == "pages_pageresult":
        # Most pages have nothing that a record mentions.
        conditions.append(" OR ".join(f'{row}."{kind}"' for row in rows for kind in KINDS))
    when = " AND ".join(f"({one})" for one in conditions)
    head = f"CREATE TRIGGER {name} AFTER {event} ON {table} FOR EACH ROW WHEN ({when})"
    touched = " UNION ".join(f"SELECT {row}.collection_id, {row}.{columns[0]}" for row in rows)
    if is_sqlite:
        return [f"{head} BEGIN {TOUCH} {touched}; END"]
    return [
        f"CREATE FUNCTION {name}() RETURNS trigger LANGUAGE plpgsql AS $$ BEGIN {TOUCH} {touched}; RETURN NULL; END $$",
        f"{head} EXECUTE FUNCTION {name}()",
    ]


def add_touches(apps: Apps, schema_editor: BaseDatabaseSchemaEditor) -> None:
    is_sqlite = schema_editor.connection.vendor == "sqlite"
    schema_editor.create_model(apps.get_model("public", "Touch"))
    schema_editor.execute(
        "CREATE INDEX public_touch_index ON public_touch (collection_id, document_id)"
    )
    schema_editor.execute(f"{TOUCH} SELECT collection_id, id FROM documents_document")
    for table, event in product(WATCHED, ROWS):
        for statement in trigger(table, event, is_sqlite):
            schema_editor.execute(statement)


def remove_touches(apps: Apps, schema_editor: BaseDatabaseSchemaEditor) -> None:
    is_sqlite = schema_editor.connection.vendor == "sqlite"
    for table, event in product(WATCHED, ROWS):
        name = f"{table}_touch_{event}"
        schema_editor.execute(
            f"DROP TRIGGER {name}" if is_sqlite else f"DROP FUNCTION {name} CASCADE"
        )
    schema_editor.delete_model(apps.get_model("public", "Touch"))


class Migration(migrations.Migration):
    initial = True

    dependencies = [
        ("collections", "0006_requirements"),
        ("documents", "0013_packages"),
        ("genre", "0008_phrases_digest"),
        ("pages", "0004_illustrations"),
        ("records", "0010_shown_words"),
    ]

    operations = [
        migrations.CreateModel(
            name="Touch",
            fields=[
                (
                    "id",
                    models.BigAutoField(
                        auto_created=True, primary_key=True, serialize=False, verbose_name="ID"
                    ),
                ),
                ("collection_id", models.BigIntegerField()),
                ("document_id", models.BigIntegerField()),
            ],
            options={
                "managed": False,
            },
        ),
        migrations.CreateModel(
            name="Repository",
            fields=[
                (
                    "collection",
                    models.OneToOneField(
                        on_delete=django.db.models.deletion.CASCADE,
                        primary_key=True,
                        related_name="+",
                        serialize=False,
                        to="collections.collection",
                    ),
                ),
                ("edition", models.CharField(blank=True, max_length=32)),
            ],
        ),
        migrations.CreateModel(
            name="Entry",
            fields=[
                (
                    "id",
                    models.BigAutoField(
                        auto_created=True, primary_key=True, serialize=False, verbose_name="ID"
                    ),
                ),
                ("uuid", models.UUIDField()),
                ("set_spec", models.CharField(blank=True, max_length=64)),
                ("has_left", models.BooleanField(default=False)),
                ("changed_at", models.DateTimeField()),
                ("document_id", models.BigIntegerField(db_index=True, null=True)),
                ("digest", models.CharField(blank=True, max_length=32)),
                (
                    "repository",
                    models.ForeignKey(
                        db_index=False,
                        on_delete=django.db.models.deletion.CASCADE,
                        related_name="entries",
                        to="public.repository",
                    ),
                ),
            ],
            options={
                "indexes": [
                    models.Index(
                        fields=["repository", "set_spec", "changed_at", "id"],
                        name="entries_by_time",
                    )
                ],
                "constraints": [
                    models.UniqueConstraint(
                        fields=("repository", "uuid", "set_spec"), name="one_entry"
                    )
                ],
            },
        ),
        migrations.RunPython(add_touches, remove_touches),
    ]
