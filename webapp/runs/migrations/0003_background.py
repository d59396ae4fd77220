from django.db import migrations, models


class Migration(migrations.Migration):
    dependencies = [
        ("runs", "0002_storage_mark"),
    ]

    operations = [
        migrations.AddField(
            model_name="run",
            name="is_background",
            field=models.BooleanField(db_default=False, default=False),
        ),
        migrations.AddField(
            model_name="run",
            name="is_paused",
            field=models.BooleanField(db_default=False, default=False),
        ),
        migrations.AddField(
            model_name="stage",
            name="worked_s",
            field=models.FloatField(db_default=0, default=0),
        ),
    ]
