"""A record's or a page's label used to replace the one before it whole, and so held a copy of it.

Now each field stands by itself. The copies are taken out, and every current value stays.
"""

from itertools import groupby
from operator import attrgetter
from typing import Any

from django.apps.registry import Apps
from django.db import migrations
from django.db.backends.base.schema import BaseDatabaseSchemaEditor

WITHDRAWN = False


def keep_own_fields(apps: Apps, schema_editor: BaseDatabaseSchemaEditor) -> None:
    stored = apps.get_model("labels", "Label").objects
    # A page's review never copied another: it says what the reviewer saw.
    for analysis, subject, copying in (
        ("records", "document_id", "reviewed"),
        ("pages", "page_id", "imported"),
    ):
        standing = stored.filter(change__analysis=analysis, change__is_undone=False)
        labels = standing.select_related("change").order_by(subject, "pk").iterator()
        changed = []
        for _, of_subject in groupby(labels, attrgetter(subject)):
            if len(own := list(of_subject)) > 1:
                _separate(own, copying)
                changed += own
        stored.bulk_update(changed, ["value"], batch_size=200)


def _separate(labels: list[Any], copying: str) -> None:
    current = max(labels, key=lambda label: (label.change.origin == "reviewed", label.pk))
    hidden = {field for label in labels for field in label.value} - current.value.keys()
    before: dict[str, Any] = {}
    for label in labels:
        if label.change.origin == copying:
            whole = label.value
            new = {name: one for name, one in whole.items() if before.get(name, WITHDRAWN) != one}
            # One that changed nothing was made to confirm it all.
            label.value, before = new or whole, before | whole
            if label.document_id and label.value != whole and label.change.labels.count() == 1:
                # It gave the title, which may have been one of the copies.
                label.change.summary = f"{label.document.name}: {', '.join(label.value)}"
                label.change.save(update_fields=["summary"])
    labels[-1].value = labels[-1].value | dict.fromkeys(hidden, WITHDRAWN)


class Migration(migrations.Migration):
    dependencies = [("labels", "0003_details_and_cards")]

    operations = [migrations.RunPython(keep_own_fields, migrations.RunPython.noop)]
