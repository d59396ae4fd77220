"""Builds a record model from labelled documents and fragments, with its scores."""

import zlib
from collections import Counter
from collections.abc import Sequence
from dataclasses import asdict, dataclass, replace
from typing import Any

from engine.learning.folds import FOLD_SEEDS
from engine.learning.model_file import ModelFile
from engine.learning.scores import Spread
from engine.records.evaluation import (
    HEADER_LABELS,
    THESIS_LABELS,
    Outcome,
    calibrate,
    calibrated_apart,
    cross_validate,
    outcomes_of,
    score_confidence,
    score_rules,
    score_values,
    without_language,
)
from engine.records.examples import Example, LabelledPage, labelled_pages, universities
from engine.records.training import common_words, learn_wording, lesson_from, train
from engine.text.fragments import Fragment

# A language with so many documents is also left out of training whole.
LARGER_LANGUAGE = 7


@dataclass(frozen=True)
class Sources:
    examples: Sequence[Example]
    # The lines of scanned theses' title pages, and of papers' first pages.
    theses: Sequence[Fragment]
    headers: Sequence[Fragment]
    # One text for each group that has no example. They only show which words are common.
    other_texts: Sequence[str]


def build(sources: Sources, seeds: Sequence[int] = FOLD_SEEDS) -> ModelFile:
    """The wording is learned from no example, so the folds can share it."""
    examples = sources.examples
    pages, set_aside = split_theses(
        sources.theses, common_words(sources.headers, sources.other_texts)
    )
    fragments = [*(one for one in sources.theses if one.document in pages), *sources.headers]
    wording = learn_wording(fragments, common_words(fragments, sources.other_texts))
    lessons = [lesson_from(example, wording) for example in examples]
    scans = [lesson_from(page.as_thesis(name), wording) for name, page in pages.items()]
    # All of them would teach that a date always stands alone, as theirs do.
    scans = [
        one.only("authors", "scanned_title") if row % 4 else one for row, one in enumerate(scans)
    ]

    runs = [cross_validate(lessons, scans, wording, seed) for seed in seeds]
    curves = calibrate([outcome for run in runs for outcome in run])
    model = replace(train([*lessons, *scans], wording), calibrations=curves)

    scores = _by_source(calibrated_apart(runs))
    languages = Counter(example.language for example in examples)
    for language, count in languages.most_common():
        # Most of the examples that name no language are in English.
        if language not in ("", "en") and count >= LARGER_LANGUAGE:
            outcomes = without_language(lessons, scans, wording, language)
            scores[f"without {language}"] = score_values(outcomes)
    theses = (lesson_from(page.as_thesis(name), wording) for name, page in set_aside.items())
    unseen = [outcome.calibrated(curves) for outcome in outcomes_of(model, theses)]
    rules = score_rules(list(set_aside.values()), THESIS_LABELS, "thesis")
    scores["theses"] = score_values(unseen) | score_confidence(unseen) | rules
    headers = list(labelled_pages(sources.headers).values())
    scores["headers"] = score_rules(headers, HEADER_LABELS, "scientific-article")
    training = {
        "documents": len(examples),
        "groups": len({example.group for example in examples}),
        "theses": len(pages),
        "headers": len(headers),
        "patterns": len(wording.patterns),
        "common_words": len(wording.common_words),
    }
    return model.to_file(training, scores)


def split_theses(
    fragments: Sequence[Fragment], words: frozenset[str]
) -> tuple[dict[str, LabelledPage], dict[str, LabelledPage]]:
    """Those to learn from, and those of every second university, which are set aside."""
    pages = labelled_pages(fragments)
    university = universities(pages, words)
    aside = [name for name, _ in Counter(university.values()).most_common()[1::2]]
    kept = {name: page for name, page in pages.items() if university[name] not in aside}
    return kept, {name: page for name, page in pages.items() if name not in kept}


def _by_source(runs: Sequence[Sequence[Outcome]]) -> dict[str, Any]:
    scores = {}
    for source in dict.fromkeys(sorted(outcome.example.source for outcome in runs[0])):
        own = [[one for one in run if one.example.source == source] for run in runs]
        scores[source] = _spreads(own)
        third = [[one for one in run if _is_kept_out_of_view(one.example)] for run in own]
        if third[0]:
            scores[f"{source}, the third out of view"] = _spreads(third)
    return scores


def _is_kept_out_of_view(example: Example) -> bool:
    """These were not read while the phrases and signs, which no fold holds out, were written."""
    return example.source == "genres-more" and zlib.crc32(example.group.encode()) % 3 == 0


def _spreads(runs: Sequence[Sequence[Outcome]]) -> dict[str, dict[str, float]]:
    scored = [score_values(run) | score_confidence(run) for run in runs]
    names = dict.fromkeys(name for scores in scored for name in scores)
    return {name: asdict(Spread.of(one[name] for one in scored if name in one)) for name in names}
