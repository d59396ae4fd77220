"""Scores page models on books that they have not seen."""

from collections.abc import Sequence
from dataclasses import asdict
from statistics import fmean

from engine.geometry import Box
from engine.learning.folds import FOLD_SEEDS, grouped_folds
from engine.learning.scores import Spread, score
from engine.pages.model import Finding, Kind, PageModel
from engine.pages.training import Example, check_enough_books, fit_svm

GOOD_OVERLAP = 0.5


def train(examples: Sequence[Example]) -> PageModel:
    """A model of all the examples, which carries the scores of their cross-validation."""
    scores = {name: asdict(spread) for name, spread in cross_validate(examples).items()}
    return PageModel(fit_svm(examples), count_examples(examples), scores)


def count_examples(examples: Sequence[Example]) -> dict[str, int]:
    return {
        "pages": len(examples),
        "footnote_pages": sum(example.page.footnote for example in examples),
        "books": len({example.page.book for example in examples}),
    }


def cross_validate(examples: Sequence[Example]) -> dict[str, Spread]:
    check_enough_books(examples)
    by_seed = [score_findings(examples, _held_out(examples, seed)) for seed in FOLD_SEEDS]
    names = [name for name in by_seed[0] if all(name in scores for scores in by_seed)]
    return {name: Spread.of(scores[name] for scores in by_seed) for name in names}


def _held_out(examples: Sequence[Example], seed: int) -> list[Finding]:
    answers = [example.page.footnote for example in examples]
    findings: dict[int, Finding] = {}
    for fold in grouped_folds(answers, [example.page.book for example in examples], seed=seed):
        model = PageModel(fit_svm([examples[index] for index in fold.train], seed))
        findings |= {index: model.find(examples[index].features) for index in fold.test.tolist()}
    return [findings[index] for index in range(len(examples))]


def score_findings(examples: Sequence[Example], findings: Sequence[Finding]) -> dict[str, float]:
    """Scores of whole pages, leaving out any that these examples cannot define."""
    pairs = [(one.page, finding) for one, finding in zip(examples, findings, strict=True)]
    by_answer = score(
        ["yes" if page.footnote else "no" for page, _ in pairs],
        ["yes" if finding.has(Kind.FOOTNOTE) else "no" for finding in findings],
    ).by_label
    scores: dict[str, float] = {}
    if notes := by_answer.get("yes"):
        scores |= {"precision": notes.precision, "recall": notes.recall, "f1": notes.f1}
    if others := by_answer.get("no"):
        scores["false_alarms"] = 1 - others.recall
    overlaps = [
        overlap(page.box, finding.regions[0].box)
        for page, finding in pairs
        if page.box and finding.regions
    ]
    if overlaps:
        scores["good_boxes"] = fmean(share >= GOOD_OVERLAP for share in overlaps)
    scores["brier"] = fmean(
        (finding.footnote_confidence - page.footnote) ** 2 for page, finding in pairs
    )
    return scores


def overlap(one: Box, other: Box) -> float:
    """The area that two boxes share, over the area that they cover."""
    width = max(0, min(one.x1, other.x1) - max(one.x0, other.x0))
    height = max(0, min(one.y1, other.y1) - max(one.y0, other.y0))
    shared = width * height
    return shared and shared / (one.width * one.height + other.width * other.height - shared)
