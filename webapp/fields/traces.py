"""What erased documents and sets leave in labels, patterns, folds and experiments."""

from django.db.models import Exists, OuterRef, Q

from engine.patterns.own_regexes import first_span
from webapp.collections.traces import Scope
from webapp.experiments.kinds import kind_of
from webapp.experiments.models import Experiment
from webapp.fields.lines_in_bin import quoting
from webapp.fields.models import Fold, Fragment, FragmentSet, SetDocument
from webapp.labels.models import Label
from webapp.runs.models import Run


def clear_labels(scope: Scope) -> None:
    labels = Label.objects.filter(change__collection__in=scope.collection_ids).exclude(line_id=None)
    labels.exclude(Exists(Fragment.objects.filter(pk=OuterRef("line_id")))).delete()


def clear_sets(scope: Scope) -> None:
    sets = FragmentSet.objects.filter(collection__in=scope.collection_ids)
    for fragment_set in sets.exclude(first_pages=None):
        # Read before the documents, so that none that is added meanwhile is taken for erased.
        quotes = [row for rows in quoting(fragment_set).values() for row in rows.only("examples")]
        folds = list(Fold.objects.filter(model__run__options__set=fragment_set.pk))
        own = Q(fragment_set=fragment_set) | Q(fragment_set__stands_in_for=fragment_set)
        names = set(SetDocument.objects.filter(own).values_list("name", flat=True))
        for row in quotes:
            kept = [example for example in row.examples if example["document"] in names]
            if kept != row.examples:
                type(row).objects.filter(pk=row.pk).update(examples=kept)
        for fold in folds:
            kept = [name for name in fold.held_out["documents"] if name in names]
            if kept != fold.held_out["documents"]:
                Fold.objects.filter(pk=fold.pk).update(held_out=fold.held_out | {"documents": kept})
        _drop_unmatched_patterns(fragment_set, own)


def _drop_unmatched_patterns(fragment_set: FragmentSet, own: Q) -> None:
    """A pattern quotes words, which may have been those of erased documents alone."""
    if doubtful := list(fragment_set.patterns.filter(examples=[])):
        texts = set(Fragment.objects.filter(own).values_list("text", flat=True))
        for pattern in doubtful:
            if not any(first_span(pattern.regex, text) for text in texts):
                pattern.delete()


def clear_experiments(scope: Scope) -> None:
    """They are named after their sets."""
    experiments = Experiment.objects.filter(collection__in=scope.collection_ids, analysis="fields")
    for experiment in experiments.defer("sample", "result"):
        if not FragmentSet.objects.filter(pk=experiment.options["fragment_set"]).exists():
            name = kind_of(experiment).label
            experiments.filter(pk=experiment.pk).update(name=name)
            Run.objects.filter(pk=experiment.run_id).update(title=f"Experiment: {name}")
