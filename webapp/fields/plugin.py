from collections.abc import Iterator

from django.http import QueryDict
from django.urls import reverse

from webapp.collections.headlines import Headline, Topic, to_review
from webapp.collections.models import Collection
from webapp.collections.sections import Section, register_section
from webapp.fields import actions, experiments, summaries  # noqa: F401 (they register themselves)
from webapp.fields.labelling import LineLabelling
from webapp.labels.labellings import register_labelling


def headlines(collection: Collection) -> Iterator[Headline]:
    count, url = collection.fragment_sets.count(), reverse("fields:index", args=[collection.pk])
    yield Headline(Topic.HOLDS, "fragment_sets", count, "set of lines,sets of lines", url)
    waiting = LineLabelling().queue(collection, QueryDict())
    yield to_review(collection, "fields", waiting.count(), "line for fields,lines for fields")


register_section(
    Section("fields", "Fields", position=40, overview=summaries.overview, headlines=headlines)
)
register_labelling(LineLabelling())
