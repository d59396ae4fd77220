import django.db.models.deletion
from django.db import migrations, models


class Migration(migrations.Migration):
    initial = True

    dependencies = [
        ("collections", "0005_ocr_settings"),
        ("documents", "0011_page_text"),
    ]

    operations = [
        migrations.CreateModel(
            name="TextLayer",
            fields=[
                (
                    "id",
                    models.BigAutoField(
                        auto_created=True, primary_key=True, serialize=False, verbose_name="ID"
                    ),
                ),
                ("content", models.BinaryField()),
                (
                    "source",
                    models.CharField(
                        choices=[
                            ("pdf", "pdf"),
                            ("pdf-ocr", "pdf-ocr"),
                            ("file", "file"),
                            ("ocr", "ocr"),
                        ],
                        max_length=10,
                    ),
                ),
                ("language", models.CharField(blank=True, max_length=100)),
                ("file_name", models.TextField(blank=True)),
                ("is_in_use", models.BooleanField(default=False)),
                ("is_chosen", models.BooleanField(default=False)),
                (
                    "original",
                    models.ForeignKey(
                        null=True,
                        on_delete=django.db.models.deletion.PROTECT,
                        related_name="+",
                        to="documents.original",
                    ),
                ),
                (
                    "page",
                    models.ForeignKey(
                        on_delete=django.db.models.deletion.CASCADE,
                        related_name="layers",
                        to="documents.page",
                    ),
                ),
            ],
            options={
                "ordering": ["id"],
            },
        ),
        migrations.CreateModel(
            name="UnreadPage",
            fields=[
                (
                    "page",
                    models.OneToOneField(
                        on_delete=django.db.models.deletion.CASCADE,
                        primary_key=True,
                        related_name="unread",
                        serialize=False,
                        to="documents.page",
                    ),
                ),
                ("missing_language", models.CharField(blank=True, max_length=100)),
                ("given_to", models.BigIntegerField(null=True)),
                (
                    "collection",
                    models.ForeignKey(
                        on_delete=django.db.models.deletion.CASCADE,
                        related_name="+",
                        to="collections.collection",
                    ),
                ),
            ],
        ),
    ]
