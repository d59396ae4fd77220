"""A document's lines go into the bin with it, where they wait in a stand-in for their set."""

from collections.abc import Iterator, Sequence

from django.db.models import F, QuerySet

from webapp.collections.models import Deletion
from webapp.documents.models import Document
from webapp.fields.labelling import LineLabelling
from webapp.fields.models import Feature, FragmentSet, Pattern, SetDocument
from webapp.labels.binning import changes_made_of, refresh_results
from webapp.labels.models import Label

# In a deletion's notes, by the id of a set's document: [table, row, place, example] for each.
EXAMPLES = "examples"


def labels_of(lines: QuerySet) -> QuerySet[Label]:
    return Label.objects.filter(line_id__in=lines.values("pk"))


def quoting(fragment_set: FragmentSet) -> dict[str, QuerySet]:
    """The rows whose examples are this set's lines. A model in the bin lies in another set."""
    features = Feature.objects.filter(model__run__options__set=fragment_set.pk)
    return {"patterns": Pattern.objects.filter(fragment_set=fragment_set), "features": features}


def lines_of(document_ids: Sequence[int]) -> Iterator[tuple[int, str]]:
    in_sets = SetDocument.objects.filter(source__in=document_ids, problem="").order_by()
    for document_id in in_sets.values_list("source", flat=True).distinct():
        yield document_id, "lines in a fragment set"


def hold_lines(thing: Document, deletion: Deletion) -> None:
    for document in SetDocument.objects.filter(source=thing).select_related("fragment_set"):
        home = document.fragment_set
        _count(document, home, -1)
        _move(document, deletion.holder.fragment_sets.create(stands_in_for=home))
        deletion.hold(changes_made_of(labels_of(document.fragments.all())))
        deletion.notes.setdefault(EXAMPLES, {})[str(document.pk)] = _take_examples(document, home)


def return_lines(thing: Document, deletion: Deletion) -> None:
    for document in SetDocument.objects.filter(source=thing).select_related("fragment_set"):
        stand_in = document.fragment_set
        home = stand_in.stands_in_for
        assert home, "every line of a document in the bin is in a stand-in"
        if not document.problem:
            document.name = home.free_name(document.name, thing)
        _move(document, home)
        _count(document, home, +1)
        stand_in.delete()
        # The set may have gone into the bin meanwhile.
        lines = document.fragments.all()
        changes_made_of(labels_of(lines)).update(collection=home.collection_id)
        refresh_results(LineLabelling(), home.collection, lines.values_list("pk", flat=True))
        _put_examples(document, home, deletion.notes.get(EXAMPLES, {}).get(str(document.pk), []))


def _move(document: SetDocument, fragment_set: FragmentSet) -> None:
    document.fragment_set = fragment_set
    document.save(update_fields=["fragment_set", "name"])
    document.fragments.update(fragment_set=fragment_set)


def _count(document: SetDocument, home: FragmentSet, sign: int) -> None:
    if not document.problem:
        FragmentSet.objects.filter(pk=home.pk).update(
            document_count=F("document_count") + sign,
            fragment_count=F("fragment_count") + sign * document.fragments.count(),
        )


def _take_examples(document: SetDocument, home: FragmentSet) -> list[list]:
    taken = []
    for table, rows in quoting(home).items():
        for pk, examples in list(rows.values_list("pk", "examples")):
            # No two examples of a row are from one document.
            names = [example["document"] for example in examples]
            if document.name in names and not document.problem:
                place = names.index(document.name)
                taken.append([table, pk, place, examples.pop(place)])
                rows.filter(pk=pk).update(examples=examples)
    return taken


def _put_examples(document: SetDocument, home: FragmentSet, taken: list[list]) -> None:
    tables = quoting(home)
    for table, pk, place, example in taken:
        # The patterns may have been mined again, or the model erased.
        if row := tables[table].filter(pk=pk).first():
            row.examples.insert(place, example | {"document": document.name})
            row.save(update_fields=["examples"])
