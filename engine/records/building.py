"""Builds a record model from labelled documents and fragments, with its scores."""

from collections.abc import Sequence
from dataclasses import asdict, dataclass, replace

from engine.learning.folds import FOLD_SEEDS
from engine.learning.model_file import ModelFile
from engine.learning.scores import Spread
from engine.records.evaluation import (
    HEADER_LABELS,
    THESIS_LABELS,
    answers_of,
    calibrate,
    cross_validate,
    score_answers,
    score_confidence,
    score_rules,
)
from engine.records.examples import Example, labelled_pages
from engine.records.training import (
    common_words,
    learn_wording,
    lesson_from,
    lessons_from,
    train,
)
from engine.text.fragments import Fragment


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
    examples, pages = sources.examples, labelled_pages(sources.theses)
    # Every second thesis is set aside, to measure scans. Both halves have the same universities.
    set_aside = {name: pages.pop(name) for name in list(pages)[1::2]}
    fragments = [*(one for one in sources.theses if one.document in pages), *sources.headers]
    wording = learn_wording(fragments, common_words(fragments, sources.other_texts))
    lessons = [lesson_from(example, wording) for example in examples]
    scans = lessons_from((page.as_thesis(name) for name, page in pages.items()), wording)
    model = train([*filter(None, lessons), *scans], wording)

    held_out = {seed: cross_validate(examples, lessons, scans, wording, seed) for seed in seeds}
    runs = [score_answers(run) | score_confidence(run, seed) for seed, run in held_out.items()]
    model = replace(model, calibration=calibrate([one for run in held_out.values() for one in run]))
    unseen = answers_of(model, (page.as_thesis(name) for name, page in set_aside.items()))
    headers = list(labelled_pages(sources.headers).values())
    scores = {
        "records": {name: asdict(Spread.of(run[name] for run in runs)) for name in runs[0]},
        "theses": score_answers(unseen)
        | score_rules(list(set_aside.values()), THESIS_LABELS, "thesis"),
        "headers": score_rules(headers, HEADER_LABELS, "scientific-article"),
    }
    training = {
        "documents": len(examples),
        "groups": len({example.group for example in examples}),
        "theses": len(pages),
        "headers": len(headers),
        "patterns": len(wording.patterns),
        "common_words": len(wording.common_words),
    }
    return model.to_file(training, scores)
