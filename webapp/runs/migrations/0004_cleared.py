from django.db import migrations, models


class Migration(migrations.Migration):
    dependencies = [
        ("runs", "0003_background"),
    ]

    operations = [
        migrations.AddField(
            model_name="run",
            name="is_cleared",
            field=models.BooleanField(db_default=False, default=False),
        ),
    ]
