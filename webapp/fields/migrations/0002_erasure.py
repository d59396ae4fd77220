import django.db.models.deletion
from django.db import migrations, models


class Migration(migrations.Migration):
    dependencies = [
        ("documents", "0008_uuid"),
        ("fields", "0001_initial"),
    ]

    operations = [
        migrations.AddField(
            model_name="fieldmodel",
            name="learned_from",
            field=models.ManyToManyField(related_name="+", to="documents.document"),
        ),
        migrations.AddField(
            model_name="fragmentset",
            name="stands_in_for",
            field=models.ForeignKey(
                null=True,
                on_delete=django.db.models.deletion.CASCADE,
                related_name="+",
                to="fields.fragmentset",
            ),
        ),
        migrations.AlterField(
            model_name="setdocument",
            name="source",
            field=models.ForeignKey(
                null=True,
                on_delete=django.db.models.deletion.CASCADE,
                related_name="+",
                to="documents.document",
            ),
        ),
    ]
