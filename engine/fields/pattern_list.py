"""The frequent patterns of some fragments, for people to read. Labels add their relevance."""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np

from engine.fields.examples import Example, pattern_examples
from engine.patterns.matches import true_rows
from engine.patterns.mining import MinedPatterns, mine
from engine.patterns.patterns import as_regex, in_words
from engine.patterns.selection import Correlations
from engine.patterns.settings import Settings
from engine.text.fragments import Fragment


@dataclass(frozen=True)
class ListedPattern:
    description: str
    regex: str
    support: int
    examples: list[Example]
    # The label that it says most about, if there are labels.
    label: str = ""
    relevance: float | None = None
    favours: bool | None = None


@dataclass(frozen=True)
class PatternList:
    frequent_count: int
    patterns: list[ListedPattern]


def list_patterns(fragments: Sequence[Fragment], settings: Settings, most: int) -> PatternList:
    """The `most` most relevant patterns or, with fewer than two labels, the commonest."""
    frequent = mine(fragments, settings)
    mined = frequent.distinct()
    verdicts = _verdicts(mined, fragments)
    merit = np.array([relevance for _, relevance, _ in verdicts]) if verdicts else mined.support
    # What matches every fragment, as their start does, tells nothing.
    telling = np.flatnonzero(np.diff(mined.matched.indptr) < len(fragments))
    listed = []
    for column in telling[np.argsort(-merit[telling], kind="stable")[:most]]:
        pattern, verdict = mined.patterns[column], verdicts[column] if verdicts else ()
        matching = (fragments[row] for row in true_rows(mined.matched, column))
        examples = pattern_examples(pattern, matching)
        support = int(mined.support[column])
        listed.append(
            ListedPattern(in_words(pattern), as_regex(pattern), support, examples, *verdict)
        )
    return PatternList(len(frequent.patterns), listed)


def _verdicts(mined: MinedPatterns, fragments: Sequence[Fragment]) -> list[tuple[str, float, bool]]:
    rows = [row for row, fragment in enumerate(fragments) if fragment.label]
    labels, targets = np.unique([fragments[row].label for row in rows], return_inverse=True)
    if len(labels) < 2:
        return []
    correlations = Correlations(mined.matched[rows], targets)
    best, relevance, favours = correlations.speaks_for(np.arange(len(mined.patterns)))
    return list(zip(labels[best].tolist(), relevance.tolist(), favours.tolist(), strict=True))
