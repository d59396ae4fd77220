import django.db.models.deletion
from django.apps.registry import Apps
from django.db import migrations, models
from django.db.backends.base.schema import BaseDatabaseSchemaEditor

from webapp.documents.search.indexing import fill

# A row's number gives its document and part, so that a search never reads the table.
ADD = (
    "INSERT INTO documents_search (rowid, words) "
    "VALUES (new.document_id * 256 + new.part, new.words);"
)
REMOVE = (
    "INSERT INTO documents_search (documents_search, rowid, words) "
    "VALUES ('delete', old.document_id * 256 + old.part, old.words);"
)
# The words are folded and parted already, so neither database is left to tell what a word is.
INDEX = {
    "sqlite": [
        "CREATE VIRTUAL TABLE documents_search "
        "USING fts5(words, content='', tokenize='ascii', detail=none, columnsize=0)",
        f"CREATE TRIGGER words_added AFTER INSERT ON documents_words BEGIN {ADD} END",
        f"CREATE TRIGGER words_changed AFTER UPDATE ON documents_words BEGIN {REMOVE} {ADD} END",
        f"CREATE TRIGGER words_removed AFTER DELETE ON documents_words BEGIN {REMOVE} END",
    ],
    "postgresql": [
        "ALTER TABLE documents_words ADD vector tsvector GENERATED ALWAYS AS (array_to_tsvector("
        "array_remove(string_to_array(replace(words, chr(10), ''), ' '), ''))) STORED",
        "CREATE INDEX documents_search ON documents_words USING gin (vector)",
    ],
}


def add_index(apps: Apps, schema_editor: BaseDatabaseSchemaEditor) -> None:
    for statement in INDEX[schema_editor.connection.vendor]:
        schema_editor.execute(statement)


def remove_index(apps: Apps, schema_editor: BaseDatabaseSchemaEditor) -> None:
    # All else goes with the table of words.
    if schema_editor.connection.vendor == "sqlite":
        schema_editor.execute("DROP TABLE documents_search")


def index_documents(apps: Apps, schema_editor: BaseDatabaseSchemaEditor) -> None:
    fill(apps)


class Migration(migrations.Migration):
    dependencies = [("documents", "0006_authors")]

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
                ("first_page", models.PositiveIntegerField(default=1)),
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
                "constraints": [
                    models.UniqueConstraint(fields=("document", "part"), name="one_part")
                ],
            },
        ),
        migrations.RunPython(add_index, remove_index),
        migrations.RunPython(index_documents, migrations.RunPython.noop),
    ]
