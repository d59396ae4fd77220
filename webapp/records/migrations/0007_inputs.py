from django.db import migrations, models


class Migration(migrations.Migration):
    dependencies = [
        ("records", "0006_unread_scans_are_due"),
    ]

    operations = [
        migrations.AddField(
            model_name="documentrecord",
            name="inputs",
            field=models.TextField(blank=True, db_default="", default=""),
        ),
    ]
