from django.db import migrations, models


class Migration(migrations.Migration):
    dependencies = [
        ("collections", "0004_earlier_erasures"),
    ]

    operations = [
        migrations.AddField(
            model_name="collection",
            name="ocr_language",
            field=models.CharField(blank=True, db_default="", default="", max_length=100),
        ),
        migrations.AddField(
            model_name="collection",
            name="ocr_pages",
            field=models.CharField(
                choices=[
                    ("all", "Every page that has no usable text"),
                    ("opening", "Only the opening pages, for the genre and the record"),
                    ("none", "None"),
                ],
                db_default="all",
                default="all",
                max_length=10,
            ),
        ),
    ]
