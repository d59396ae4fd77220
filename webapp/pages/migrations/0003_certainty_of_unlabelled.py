"""A label of one kind no longer keeps a doubtful guess at the other out of the review queue."""

from django.apps.registry import Apps
from django.db import migrations
from django.db.backends.base.schema import BaseDatabaseSchemaEditor
from django.db.models import Count, F, OuterRef, Subquery
from django.db.models.functions import Coalesce, Greatest

SURE = 0.8


def settle_certainty(apps: Apps, schema_editor: BaseDatabaseSchemaEditor) -> None:
    results = apps.get_model("pages", "PageResult").objects.order_by()
    labelled = results.exclude(origin="predicted")
    labelled.update(certainty=1)
    for kind in ("footnote", "table"):
        chance = F(f"{kind}_confidence")
        labelled.filter(**{f"{kind}_given": None}).update(certainty=Greatest(chance, 1.0 - chance))
    doubtful = results.filter(document=OuterRef("pk"), certainty__lt=SURE).values("document")
    tallies = apps.get_model("pages", "Tally").objects
    tallies.filter(pk__in=labelled.values("document")).update(
        doubtful=Coalesce(Subquery(doubtful.annotate(count=Count("pk")).values("count")), 0)
    )


class Migration(migrations.Migration):
    dependencies = [("pages", "0002_long_lists")]

    operations = [migrations.RunPython(settle_certainty, migrations.RunPython.noop)]
