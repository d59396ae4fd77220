"""Real fragments that show what a pattern or a feature matches."""

from collections.abc import Iterable, Sequence
from dataclasses import dataclass

from engine.patterns.features import Feature, feature_matrix, neighbour_rows
from engine.patterns.matches import true_rows
from engine.patterns.own_regexes import first_span
from engine.patterns.patterns import Pattern, as_regex
from engine.text.fragments import Fragment

EXAMPLE_COUNT = 3
CONTEXT_CHARS = 60


@dataclass(frozen=True)
class Example:
    """A fragment's text, cut at the ends of the match and shortened around it."""

    document: str
    before: str
    match: str
    after: str
    # Where the match is in a neighbour: the line that the feature speaks about.
    labelled_line: str = ""


def pattern_examples(pattern: Pattern, matching: Iterable[Fragment]) -> list[Example]:
    """The first few of the fragments that a pattern matches, no two alike."""
    return _first_few(pattern, ((fragment, "") for fragment in matching))


def feature_examples(
    features: Sequence[Feature], fragments: Sequence[Fragment]
) -> list[list[Example]]:
    """For each feature, places where it points the right way. Each shows the text that matched."""
    matrix = feature_matrix(features, fragments)
    neighbours = {one: neighbour_rows(fragments, one) for one in {f.offset for f in features}}
    examples = []
    for column, feature in enumerate(features):
        places = (
            (
                fragments[neighbours[feature.offset][row]],
                fragments[row].text if feature.offset else "",
            )
            for row in true_rows(matrix, column)
            if fragments[row].label and (fragments[row].label == feature.label) == feature.favours
        )
        examples.append(_first_few(feature.pattern, places))
    return examples


def _first_few(pattern: Pattern, places: Iterable[tuple[Fragment, str]]) -> list[Example]:
    """A place is a fragment that matches, and the text of the one that it speaks about."""
    source = as_regex(pattern)
    examples: list[Example] = []
    documents, texts = set(), set()
    for fragment, labelled_line in places:
        if fragment.document not in documents and (fragment.text, labelled_line) not in texts:
            documents.add(fragment.document)
            texts.add((fragment.text, labelled_line))
            examples.append(_example(source, fragment, labelled_line))
            if len(examples) == EXAMPLE_COUNT:
                break
    return examples


def _example(source: str, fragment: Fragment, labelled_line: str) -> Example:
    start, end = first_span(source, fragment.text) or (0, 0)
    before = fragment.text[:start]
    return Example(
        fragment.document,
        before if len(before) <= CONTEXT_CHARS else f"…{before[-CONTEXT_CHARS:]}",
        fragment.text[start:end],
        _opening(fragment.text[end:]),
        _opening(labelled_line),
    )


def _opening(text: str) -> str:
    return text if len(text) <= CONTEXT_CHARS else f"{text[:CONTEXT_CHARS]}…"
