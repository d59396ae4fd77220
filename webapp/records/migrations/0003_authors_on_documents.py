from django.db import migrations


class Migration(migrations.Migration):
    dependencies = [("documents", "0006_authors"), ("records", "0002_long_lists")]
    run_before = [("documents", "0007_search")]

    operations = [
        migrations.RunSQL(
            "UPDATE documents_document SET authors = record.authors "
            "FROM records_documentrecord record "
            "WHERE record.document_id = documents_document.id AND record.authors <> ''",
            migrations.RunSQL.noop,
        ),
        migrations.RemoveField("documentrecord", "authors"),
    ]
