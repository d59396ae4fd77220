from importlib import import_module

import django.db.models.deletion
from django.db import migrations, models

# The search app has its own tables now.
OLD_SEARCH = import_module("webapp.documents.migrations.0007_search")


class Migration(migrations.Migration):
    dependencies = [
        ("documents", "0010_failed_files"),
    ]

    operations = [
        migrations.AddField(
            model_name="document",
            name="awaits_opening",
            field=models.BooleanField(db_default=False, default=False),
        ),
        migrations.AddField(
            model_name="document",
            name="text_digest",
            field=models.CharField(blank=True, db_default="", default="", max_length=16),
        ),
        migrations.AddField(
            model_name="upload",
            name="text_of",
            field=models.BigIntegerField(null=True),
        ),
        migrations.AlterField(
            model_name="uploadedfile",
            name="outcome",
            field=models.CharField(
                choices=[
                    ("pending", "Waiting"),
                    ("added", "Added"),
                    ("attached", "Attached"),
                    ("duplicate", "Duplicate"),
                    ("skipped", "Skipped"),
                    ("refused", "Refused"),
                    ("failed", "Failed"),
                    ("unpacked", "Unpacked"),
                ],
                default="pending",
                max_length=10,
            ),
        ),
        migrations.CreateModel(
            name="Recheck",
            fields=[
                (
                    "id",
                    models.BigAutoField(
                        auto_created=True, primary_key=True, serialize=False, verbose_name="ID"
                    ),
                ),
                ("is_urgent", models.BooleanField()),
                (
                    "document",
                    models.ForeignKey(
                        on_delete=django.db.models.deletion.CASCADE,
                        related_name="+",
                        to="documents.document",
                    ),
                ),
            ],
        ),
        migrations.RunPython(OLD_SEARCH.remove_index, OLD_SEARCH.add_index),
        migrations.DeleteModel(
            name="Words",
        ),
    ]
