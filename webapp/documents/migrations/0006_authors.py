from django.db import migrations, models


class Migration(migrations.Migration):
    dependencies = [("documents", "0005_volumes_in_order")]

    operations = [migrations.AddField("document", "authors", models.TextField(blank=True))]
