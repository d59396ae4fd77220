from django.db import migrations, models


class Migration(migrations.Migration):
    dependencies = [
        ("genre", "0004_unread_scans_are_due"),
    ]

    operations = [
        migrations.AddField(
            model_name="documentgenre",
            name="inputs",
            field=models.TextField(blank=True, db_default="", default=""),
        ),
        migrations.AddField(
            model_name="storedfeatures",
            name="text_digest",
            field=models.CharField(blank=True, db_default="", default="", max_length=16),
        ),
    ]
