"""Marks what 0.1.0 read, and tells its engine runs and checklists apart by language and set-up."""

from collections import defaultdict
from typing import Any

from django.db import migrations

from engine.ocr.languages import options_label


def mark_first_readers(apps: Any, _: Any) -> None:
    for name in ("TextUpload", "TestRun"):
        apps.get_model("ocr", name).objects.update(reading=1)


def add_options(apps: Any, _: Any) -> None:
    outputs = apps.get_model("ocr", "EngineOutput").objects
    runs = apps.get_model("ocr", "TestRun").objects.select_related("truth__test_set")
    # A set in the bin lies in a holder, and its checklists have stayed behind.
    homes = dict(
        apps.get_model("collections", "Deletion").objects.values_list("holder", "collection")
    )
    set_ups: dict[tuple, dict[str, int]] = defaultdict(dict)
    options: dict[tuple, list[str]] = defaultdict(list)
    tried_last = {}
    for run in runs.order_by("output", "id"):
        home = homes.get(holder := run.truth.test_set.collection_id, holder)
        subject = home, run.ran.get("engine", run.engine), run.ran.get("version", run.version)
        if run.ran:
            keys = set_ups[subject[:2]]
            set_up = keys.setdefault(run.ran["key"], len(keys) + 1)
            read_in = outputs.filter(test_run__output=run.output_id).values_list(
                "language", flat=True
            )
            languages = [run.ran["language"]] if run.ran["language"] else set(read_in)
            run.options = options_label(languages, set_up)
            run.ran |= {"options": run.options, "set_up": set_up}
            run.save(update_fields=["options", "ran"])
            if read_in.exclude(seconds=None).exists():
                tried_last[subject] = run.options
        options[subject].append(run.options)

    for answer in list(apps.get_model("ocr", "ChecklistAnswer").objects.all()):
        subject = answer.collection_id, answer.engine, answer.version
        # Each trial overwrote the last. A tester's answer was shown on every report, and stays so.
        sharing = [tried_last.get(subject, "")] if answer.is_automatic else options[subject] or [""]
        for place, own in enumerate(dict.fromkeys(sharing)):
            answer.pk, answer.options = None if place else answer.pk, own
            # Raw, so that it keeps its date.
            answer.save_base(raw=True)


class Migration(migrations.Migration):
    dependencies = [("ocr", "0005_identity_and_readers"), ("collections", "0002_bin")]

    operations = [
        migrations.RunPython(mark_first_readers, migrations.RunPython.noop),
        migrations.RunPython(add_options, migrations.RunPython.noop),
    ]
