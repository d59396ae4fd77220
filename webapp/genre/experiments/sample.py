"""The labelled documents of an experiment, as they were when it began."""

from collections.abc import Sequence

from engine.genre.features import Features
from engine.genre.lexicon import Example
from webapp.collections.models import Collection
from webapp.genre.examples import examples_of, fresh_features, labelled, with_features

# A document's id, its class and its group. A list keeps its order in every database.
Sample = Sequence[Sequence[str]]


def present_examples(collection: Collection) -> dict[str, Example]:
    rows = list(with_features(labelled(collection)))
    return {str(row.pk): one for row, one in zip(rows, examples_of(rows), strict=True)}


def sample_of(examples: dict[str, Example]) -> Sample:
    return [(document, one.genre, one.group) for document, one in examples.items()]


def examples_in(sample: Sample) -> dict[str, Example]:
    """Documents that have been deleted since are left out."""
    stored = fresh_features().in_bulk([int(document) for document, _, _ in sample])
    return {
        document: Example(Features.from_record(stored[int(document)].record), genre, group)
        for document, genre, group in sample
        if int(document) in stored
    }
