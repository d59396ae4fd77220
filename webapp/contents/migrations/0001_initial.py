import django.db.models.deletion
from django.apps.registry import Apps
from django.db import migrations, models
from django.db.backends.base.schema import BaseDatabaseSchemaEditor

# Indexed as search's migration 0001 indexes pages.
TABLE = "contents_passagewords"
INDEX = f"{TABLE}_index"
ADD = f"INSERT INTO {INDEX} (rowid, words) VALUES (new.id, new.words);"
REMOVE = f"INSERT INTO {INDEX} ({INDEX}, rowid, words) VALUES ('delete', old.id, old.words);"
ON_SQLITE = [
    f"CREATE VIRTUAL TABLE {INDEX} USING fts5(words, content='', tokenize='ascii', detail=none, columnsize=0)",
    f"CREATE TRIGGER {TABLE}_added AFTER INSERT ON {TABLE} BEGIN {ADD} END",
    f"CREATE TRIGGER {TABLE}_changed AFTER UPDATE OF words ON {TABLE} BEGIN {REMOVE} {ADD} END",
    f"CREATE TRIGGER {TABLE}_removed AFTER DELETE ON {TABLE} BEGIN {REMOVE} END",
]
ON_POSTGRESQL = [
    f"ALTER TABLE {TABLE} ADD vector tsvector GENERATED ALWAYS AS (array_to_tsvector(array_remove(string_to_array(left(words, 240000), ' '), ''))) STORED",
    f"CREATE INDEX {INDEX} ON {TABLE} USING gin (vector)",
]


def add_index(apps: Apps, schema_editor: BaseDatabaseSchemaEditor) -> None:
    for statement in ON_SQLITE if schema_editor.connection.vendor == "sqlite" else ON_POSTGRESQL:
        schema_editor.execute(statement)


def remove_index(apps: Apps, schema_editor: BaseDatabaseSchemaEditor) -> None:
    # All else goes with the table.
    if schema_editor.connection.vendor == "sqlite":
        schema_editor.execute(f"DROP TABLE {INDEX}")


class Migration(migrations.Migration):
    initial = True

    dependencies = [
        ("collections", "0006_requirements"),
        ("documents", "0013_packages"),
    ]

    operations = [
        migrations.CreateModel(
            name="Passage",
            fields=[
                (
                    "id",
                    models.BigAutoField(
                        auto_created=True, primary_key=True, serialize=False, verbose_name="ID"
                    ),
                ),
                ("kind", models.CharField(max_length=20)),
                ("number", models.PositiveIntegerField()),
                ("position", models.PositiveIntegerField()),
                ("last_number", models.PositiveIntegerField()),
                ("marker", models.TextField(blank=True)),
                ("text", models.TextField(blank=True)),
                ("anchor", models.TextField(blank=True)),
                ("caption", models.TextField(blank=True)),
                ("row_count", models.PositiveIntegerField(default=0)),
                ("column_count", models.PositiveIntegerField(default=0)),
                ("is_corrected", models.BooleanField(default=False)),
                (
                    "collection",
                    models.ForeignKey(
                        db_index=False,
                        on_delete=django.db.models.deletion.CASCADE,
                        related_name="+",
                        to="collections.collection",
                    ),
                ),
                (
                    "document",
                    models.ForeignKey(
                        db_index=False,
                        on_delete=django.db.models.deletion.CASCADE,
                        related_name="+",
                        to="documents.document",
                    ),
                ),
                (
                    "page",
                    models.ForeignKey(
                        on_delete=django.db.models.deletion.CASCADE,
                        related_name="+",
                        to="documents.page",
                    ),
                ),
            ],
            options={
                "ordering": ["document_id", "number", "position", "kind"],
            },
        ),
        migrations.CreateModel(
            name="PassageWords",
            fields=[
                (
                    "id",
                    models.BigAutoField(
                        auto_created=True, primary_key=True, serialize=False, verbose_name="ID"
                    ),
                ),
                ("number", models.PositiveIntegerField()),
                ("words", models.TextField()),
                (
                    "passage",
                    models.ForeignKey(
                        on_delete=django.db.models.deletion.CASCADE,
                        related_name="words",
                        to="contents.passage",
                    ),
                ),
            ],
        ),
        migrations.CreateModel(
            name="PageContents",
            fields=[
                (
                    "page",
                    models.OneToOneField(
                        on_delete=django.db.models.deletion.CASCADE,
                        primary_key=True,
                        related_name="contents",
                        serialize=False,
                        to="documents.page",
                    ),
                ),
                ("number", models.PositiveIntegerField()),
                ("regions", models.JSONField(default=dict)),
                ("version", models.PositiveSmallIntegerField()),
                ("read", models.JSONField()),
                (
                    "lack",
                    models.CharField(
                        blank=True,
                        choices=[
                            ("text", "This page has no text"),
                            ("places", "This page's text does not say where its words stand"),
                        ],
                        max_length=10,
                    ),
                ),
                ("corrected", models.JSONField(null=True)),
                ("set_aside", models.PositiveIntegerField(default=0)),
                (
                    "collection",
                    models.ForeignKey(
                        db_index=False,
                        on_delete=django.db.models.deletion.CASCADE,
                        related_name="+",
                        to="collections.collection",
                    ),
                ),
                (
                    "document",
                    models.ForeignKey(
                        db_index=False,
                        on_delete=django.db.models.deletion.CASCADE,
                        related_name="+",
                        to="documents.document",
                    ),
                ),
            ],
            options={
                "ordering": ["document_id", "number"],
                "indexes": [
                    models.Index(fields=["document", "number"], name="contents_in_order"),
                    models.Index(
                        fields=["collection", "lack", "set_aside"], name="contents_in_need"
                    ),
                ],
            },
        ),
        migrations.AddIndex(
            model_name="passage",
            index=models.Index(
                fields=[
                    "collection",
                    "kind",
                    "document",
                    "number",
                    "position",
                    "last_number",
                    "row_count",
                    "is_corrected",
                ],
                name="passages_in_order",
            ),
        ),
        migrations.AddIndex(
            model_name="passage",
            index=models.Index(fields=["document", "last_number"], name="passages_by_end"),
        ),
        migrations.RunPython(add_index, remove_index),
    ]
