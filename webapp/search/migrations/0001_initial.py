import django.db.models.deletion
from django.apps.registry import Apps
from django.db import migrations, models
from django.db.backends.base.schema import BaseDatabaseSchemaEditor

from webapp.search.indexing import fill

# The words are folded and parted already, so neither database is left to tell what a word is.
# By table, the number of a row in SQLite's index, which spares a search from reading the table.
ROW_NUMBERS = {"search_words": "{0}.document_id * 256 + {0}.part", "search_pagewords": "{0}.key"}


def on_sqlite(table: str) -> list[str]:
    index, new, old = f"{table}_index", *map(ROW_NUMBERS[table].format, ("new", "old"))
    add = f"INSERT INTO {index} (rowid, words) VALUES ({new}, new.words);"
    remove = f"INSERT INTO {index} ({index}, rowid, words) VALUES ('delete', {old}, old.words);"
    return [
        f"CREATE VIRTUAL TABLE {index} USING fts5(words, content='', tokenize='ascii', detail=none, columnsize=0)",
        f"INSERT INTO {index} (rowid, words) SELECT {ROW_NUMBERS[table].format(table)}, words FROM {table} ORDER BY 1",
        f"CREATE TRIGGER {table}_added AFTER INSERT ON {table} BEGIN {add} END",
        f"CREATE TRIGGER {table}_changed AFTER UPDATE ON {table} BEGIN {remove} {add} END",
        f"CREATE TRIGGER {table}_removed AFTER DELETE ON {table} BEGIN {remove} END",
    ]


def on_postgresql(table: str) -> list[str]:
    # A vector holds less than a megabyte. Only a page can have more.
    words = "left(words, 240000)" if table == "search_pagewords" else "words"
    return [
        # Long values lie outside the table, so that listing many rows reads little.
        f"ALTER TABLE {table} SET (toast_tuple_target = 128)",
        f"ALTER TABLE {table} ADD vector tsvector GENERATED ALWAYS AS (array_to_tsvector(array_remove(string_to_array({words}, ' '), ''))) STORED",
        # Unpacking them would take longer than looking for a phrase in them.
        f"ALTER TABLE {table} ALTER words SET STORAGE EXTERNAL, ALTER vector SET STORAGE EXTERNAL",
        f"CREATE INDEX {table}_index ON {table} USING gin (vector)",
    ]


def add_index(apps: Apps, schema_editor: BaseDatabaseSchemaEditor) -> None:
    is_sqlite = schema_editor.connection.vendor == "sqlite"
    fill(apps)
    if not is_sqlite:
        # A table cannot be altered while checks of its keys are put off.
        schema_editor.execute("SET CONSTRAINTS ALL IMMEDIATE")
    for table in ROW_NUMBERS:
        for statement in on_sqlite(table) if is_sqlite else on_postgresql(table):
            schema_editor.execute(statement)


def remove_index(apps: Apps, schema_editor: BaseDatabaseSchemaEditor) -> None:
    # All else goes with the tables.
    if schema_editor.connection.vendor == "sqlite":
        for table in ROW_NUMBERS:
            schema_editor.execute(f"DROP TABLE {table}_index")


def document(**options: bool) -> models.ForeignKey:
    return models.ForeignKey(
        on_delete=django.db.models.deletion.CASCADE,
        related_name="+",
        to="documents.document",
        **options,
    )


class Migration(migrations.Migration):
    dependencies = [("documents", "0010_failed_files")]

    operations = [
        migrations.CreateModel(
            name="Words",
            fields=[
                (
                    "id",
                    models.BigAutoField(
                        auto_created=True, primary_key=True, serialize=False, verbose_name="ID"
                    ),
                ),
                ("part", models.PositiveSmallIntegerField()),
                ("words", models.TextField()),
                ("document", document(db_index=False)),
            ],
            options={
                "constraints": [
                    models.UniqueConstraint(fields=("document", "part"), name="one_of_each_part")
                ]
            },
        ),
        migrations.CreateModel(
            name="PageWords",
            fields=[
                ("key", models.BigIntegerField(primary_key=True, serialize=False)),
                ("words", models.TextField()),
                ("document", document()),
            ],
        ),
        migrations.RunPython(add_index, remove_index),
    ]
