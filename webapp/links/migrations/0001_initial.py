import django.db.models.deletion
from django.conf import settings
from django.db import migrations, models

import webapp.accounts.secrets


class Migration(migrations.Migration):
    initial = True

    dependencies = [
        ("collections", "0006_requirements"),
        ("documents", "0013_packages"),
        ("ocr", "0010_drafts"),
        migrations.swappable_dependency(settings.AUTH_USER_MODEL),
    ]

    operations = [
        migrations.CreateModel(
            name="Link",
            fields=[
                (
                    "id",
                    models.BigAutoField(
                        auto_created=True, primary_key=True, serialize=False, verbose_name="ID"
                    ),
                ),
                (
                    "kind",
                    models.CharField(
                        choices=[
                            ("collection", "Collection"),
                            ("document", "Document"),
                            ("ocr-report", "OCR report"),
                            ("audit-report", "Audit report"),
                            ("delivery-report", "Delivery report"),
                        ],
                        default="collection",
                        max_length=20,
                    ),
                ),
                (
                    "shows",
                    models.CharField(
                        choices=[("records", "Records only"), ("pages", "Records and pages")],
                        max_length=10,
                    ),
                ),
                (
                    "name",
                    models.CharField(blank=True, max_length=200, verbose_name="who it is for"),
                ),
                (
                    "seed",
                    models.CharField(
                        default=webapp.accounts.secrets.new_secret, editable=False, max_length=64
                    ),
                ),
                ("digest", models.CharField(editable=False, max_length=64, unique=True)),
                ("created_at", models.DateTimeField(auto_now_add=True)),
                ("expires_at", models.DateTimeField(blank=True, null=True)),
                ("last_used_at", models.DateTimeField(null=True)),
                (
                    "collection",
                    models.ForeignKey(
                        on_delete=django.db.models.deletion.CASCADE,
                        related_name="links",
                        to="collections.collection",
                    ),
                ),
                (
                    "created_by",
                    models.ForeignKey(
                        null=True,
                        on_delete=django.db.models.deletion.SET_NULL,
                        related_name="+",
                        to=settings.AUTH_USER_MODEL,
                    ),
                ),
                (
                    "document",
                    models.ForeignKey(
                        null=True,
                        on_delete=django.db.models.deletion.CASCADE,
                        related_name="+",
                        to="documents.document",
                    ),
                ),
                (
                    "test_run",
                    models.ForeignKey(
                        null=True,
                        on_delete=django.db.models.deletion.CASCADE,
                        related_name="+",
                        to="ocr.testrun",
                    ),
                ),
                (
                    "upload",
                    models.ForeignKey(
                        null=True,
                        on_delete=django.db.models.deletion.CASCADE,
                        related_name="+",
                        to="documents.upload",
                    ),
                ),
            ],
            options={
                "ordering": ["-id"],
                "constraints": [
                    models.CheckConstraint(
                        condition=models.Q(
                            models.Q(
                                ("document__isnull", True),
                                ("kind", "collection"),
                                ("test_run__isnull", True),
                                ("upload__isnull", True),
                            ),
                            models.Q(
                                ("document__isnull", False),
                                ("kind", "document"),
                                ("test_run__isnull", True),
                                ("upload__isnull", True),
                            ),
                            models.Q(
                                ("document__isnull", True),
                                ("kind", "ocr-report"),
                                ("test_run__isnull", False),
                                ("upload__isnull", True),
                            ),
                            models.Q(
                                ("document__isnull", True),
                                ("kind", "audit-report"),
                                ("test_run__isnull", True),
                                ("upload__isnull", True),
                            ),
                            models.Q(
                                ("document__isnull", True),
                                ("kind", "audit-report"),
                                ("test_run__isnull", True),
                                ("upload__isnull", False),
                            ),
                            models.Q(
                                ("document__isnull", True),
                                ("kind", "delivery-report"),
                                ("test_run__isnull", True),
                                ("upload__isnull", False),
                            ),
                            _connector="OR",
                        ),
                        name="link_has_its_target",
                    )
                ],
            },
        ),
    ]
