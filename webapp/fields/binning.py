from django.db.models import QuerySet

from webapp.collections.binnable import (
    Binnable,
    Reference,
    register_binnable,
    register_reference,
)
from webapp.collections.models import Collection, Deletion
from webapp.fields.models import FieldModel, FragmentSet, SetDocument
from webapp.labels.binning import changes_made_of
from webapp.labels.models import Label
from webapp.runs.binning import stop_runs
from webapp.runs.models import ACTIVE, Run

register_reference(Reference("set-documents", SetDocument, "source"))
register_reference(Reference("suggestions", SetDocument, "suggested_by"))


@register_binnable
class FragmentSets(Binnable[FragmentSet]):
    key = "fragment-set"
    label = "Fragment set"
    model = FragmentSet

    def put_away(self, thing: FragmentSet, deletion: Deletion) -> None:
        super().put_away(thing, deletion)
        deletion.hold(
            thing.collection.runs.filter(options__set=thing.pk),
            thing.collection.deletions.filter(kind=FieldModels.key, notes__set=thing.pk),
            changes_made_of(_labels_of(thing)),
        )

    def erase(self, thing: FragmentSet, deletion: Deletion) -> None:
        _labels_of(thing).delete()


def _labels_of(fragment_set: FragmentSet) -> QuerySet[Label]:
    return Label.objects.filter(line_id__in=fragment_set.fragments.values("pk"))


@register_binnable
class FieldModels(Binnable[FieldModel]):
    """It waits in an empty set in the holder. Its run stays, as that also worked on the lines."""

    key = "field-model"
    label = "Field model"
    model = FieldModel

    def collection_of(self, thing: FieldModel) -> Collection:
        return thing.fragment_set.collection

    def name_of(self, thing: FieldModel) -> str:
        return f"{thing} of {thing.fragment_set}"

    def put_away(self, thing: FieldModel, deletion: Deletion) -> None:
        run = Run.objects.filter(pk=thing.run_id)
        stop_runs(run.filter(state__in=ACTIVE), deletion)
        run.update(result_url=thing.fragment_set.get_absolute_url())
        deletion.notes["set"] = thing.fragment_set_id
        thing.fragment_set = deletion.holder.fragment_sets.create(name=thing.fragment_set.name)
        thing.save(update_fields=["fragment_set"])

    def bring_back(self, thing: FieldModel, deletion: Deletion) -> None:
        thing.fragment_set = FragmentSet.objects.get(pk=deletion.notes["set"])
        thing.save(update_fields=["fragment_set"])
        Run.objects.filter(pk=thing.run_id).update(result_url=thing.get_absolute_url())
        deletion.holder.fragment_sets.all().delete()
