from django.db import migrations, models


class Migration(migrations.Migration):
    dependencies = [("documents", "0013_packages")]

    operations = [
        migrations.AddField(
            model_name="document",
            name="revised_at",
            field=models.DateTimeField(editable=False, null=True),
        ),
    ]
