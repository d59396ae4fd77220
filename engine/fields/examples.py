"""Real fragments that show what a pattern or a feature matches."""

from collections.abc import Iterable, Sequence
from dataclasses import dataclass

from engine.fields.features import Feature, feature_matrix, neighbour_rows
from engine.fields.matches import true_rows
from engine.fields.own_regexes import first_span
from engine.fields.patterns import Pattern, as_regex
from engine.reading.fragments import Fragment

EXAMPLE_COUNT = 3
CONTEXT_CHARS = 60


@dataclass(frozen=True)
class Example:
    """A fragment's text, cut at the ends of the match and shortened around it."""

    document: str
    before: str
    match: str
    after: str


def pattern_examples(pattern: Pattern, matching: Iterable[Fragment]) -> list[Example]:
    """The first few of the fragments that a pattern matches, no two alike."""
    source = as_regex(pattern)
    examples: list[Example] = []
    documents, texts = set(), set()
    for fragment in matching:
        if fragment.document not in documents and fragment.text not in texts:
            documents.add(fragment.document)
            texts.add(fragment.text)
            examples.append(_example(fragment, *first_span(source, fragment.text) or (0, 0)))
            if len(examples) == EXAMPLE_COUNT:
                break
    return examples


def feature_examples(
    features: Sequence[Feature], fragments: Sequence[Fragment]
) -> list[list[Example]]:
    """For each feature, places where it points the right way. Each shows the text that matched."""
    matrix = feature_matrix(features, fragments)
    neighbours = {one: neighbour_rows(fragments, one) for one in {f.offset for f in features}}
    examples = []
    for column, feature in enumerate(features):
        matching = (
            fragments[neighbours[feature.offset][row]]
            for row in true_rows(matrix, column)
            if fragments[row].label and (fragments[row].label == feature.label) == feature.favours
        )
        examples.append(pattern_examples(feature.pattern, matching))
    return examples


def _example(fragment: Fragment, start: int, end: int) -> Example:
    before, after = fragment.text[:start], fragment.text[end:]
    return Example(
        fragment.document,
        before if len(before) <= CONTEXT_CHARS else f"…{before[-CONTEXT_CHARS:]}",
        fragment.text[start:end],
        after if len(after) <= CONTEXT_CHARS else f"{after[:CONTEXT_CHARS]}…",
    )
