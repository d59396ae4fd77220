from collections.abc import Iterator

from django.http import QueryDict
from django.urls import reverse

from webapp.collections.headlines import Headline, Topic, to_review
from webapp.collections.models import Collection
from webapp.collections.sections import Group, Section, Tab
from webapp.documents.models import Document
from webapp.fields import actions, binning, lines_in_bin, summaries, traces
from webapp.fields.experiments.comparison import FeatureComparison
from webapp.fields.experiments.sampling import SamplingAccuracy
from webapp.fields.experiments.scaling import Scaling
from webapp.fields.labelling import LineLabelling
from webapp.fields.tasks.reading import ReadDocuments, ReadFile
from webapp.parts import Analysis


def headlines(collection: Collection) -> Iterator[Headline]:
    count, url = collection.fragment_sets.count(), reverse("fields:index", args=[collection.pk])
    yield Headline(Topic.HOLDS, "fragment_sets", count, "set of lines,sets of lines", url)
    waiting = LineLabelling().queue(collection, QueryDict())
    advice = "Say which field each line is, where the model is unsure."
    yield to_review(
        collection, "fields", waiting.count(), "line for fields,lines for fields", advice
    )


FIELDS = Analysis(
    key="fields",
    needs=["text"],
    section=Section(
        "fields",
        "Fields",
        Group.CONTENTS,
        [
            Tab("Sets and models", "fields:index", also=["fields"]),
            Tab("Labels", "labels:history", "fields"),
            Tab("Experiments", "experiments:index", "fields", also=["experiments"]),
        ],
        position=40,
        overview=summaries.overview,
        headlines=headlines,
    ),
    tasks=[ReadFile, ReadDocuments, *actions.TRAINING],
    labelling=LineLabelling(),
    experiments=[FeatureComparison(), Scaling(), SamplingAccuracy()],
    binnables=[binning.FragmentSets, binning.FieldModels],
    references=[binning.SUGGESTED_BY],
    put_away={Document: lines_in_bin.hold_lines},
    brought_back={Document: lines_in_bin.return_lines},
    pupil_finders={Document: binning.find_pupils},
    work_on=lines_in_bin.lines_of,
    trace_clearers=[traces.clear_experiments, traces.clear_sets, traces.clear_labels],
)
