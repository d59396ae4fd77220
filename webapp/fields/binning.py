from collections.abc import Iterator, Sequence

from django.db.models import Q

from webapp.collections.binnable import Binnable, Pupil, Reference
from webapp.collections.models import Collection, Deletion
from webapp.fields.lines_in_bin import labels_of
from webapp.fields.models import FieldModel, Fragment, FragmentSet, SetDocument
from webapp.labels.binning import changes_made_of
from webapp.runs.binning import stop_runs
from webapp.runs.models import ACTIVE, Run

SUGGESTED_BY = Reference("suggestions", SetDocument, "suggested_by")


class FragmentSets(Binnable[FragmentSet]):
    key = "fragment-set"
    label = "Fragment set"
    model = FragmentSet

    def put_away(self, thing: FragmentSet, deletion: Deletion) -> None:
        super().put_away(thing, deletion)
        own = Q(fragment_set=thing) | Q(fragment_set__stands_in_for=thing)
        changes = changes_made_of(labels_of(Fragment.objects.filter(own)))
        deletion.hold(
            thing.collection.runs.filter(options__set=thing.pk),
            thing.collection.deletions.filter(kind=FieldModels.key, notes__set=thing.pk),
            # Those of a document in the bin stay with that.
            changes.filter(collection=deletion.collection),
        )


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


def find_pupils(collection_ids: Sequence[int], document_ids: Sequence[int]) -> Iterator[Pupil]:
    return map(Pupil.of, FieldModel.objects.filter(learned_from__in=document_ids).distinct())
