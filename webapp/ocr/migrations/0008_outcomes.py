from django.db import migrations, models


class Migration(migrations.Migration):
    dependencies = [
        ("ocr", "0007_failed_files"),
    ]

    operations = [
        migrations.AlterField(
            model_name="textfile",
            name="outcome",
            field=models.CharField(
                choices=[
                    ("pending", "Waiting"),
                    ("added", "Added"),
                    ("attached", "Attached"),
                    ("duplicate", "Duplicate"),
                    ("skipped", "Skipped"),
                    ("refused", "Refused"),
                    ("failed", "Failed"),
                    ("unpacked", "Unpacked"),
                ],
                max_length=10,
            ),
        ),
    ]
