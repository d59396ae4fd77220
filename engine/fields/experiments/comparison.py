"""Table 2: mined against fixed features, by the width of the neighbourhood, in the same folds."""

from collections import defaultdict
from collections.abc import Iterable, Sequence
from dataclasses import dataclass, replace
from statistics import fmean

from engine.fields import training
from engine.fields.evaluation import FoldAnswers, HeldOut, grouped_by_prefix, plan_folds, summarise
from engine.fields.model import FieldModel
from engine.learning.scores import Spread
from engine.patterns.own_regexes import search_all
from engine.patterns.settings import Method, Settings
from engine.text.fragments import Fragment

PAPER_NEIGHBOURS = (0, 1, 2)
PAPER_TOP_N = 200
FEATURE_SETS = {
    "fixed": "Fixed features",
    "mined": "Mined patterns",
    "top": "Mined patterns, top n",
    "fused": "Mined patterns, fused",
    "default": "The default method",
}
USUAL_FEATURE_SETS = ("fixed", "mined", "top")


@dataclass(frozen=True)
class Trial:
    feature_set: str
    neighbours: int
    fold: HeldOut


@dataclass(frozen=True)
class Outcome:
    feature_set: str
    neighbours: int
    features: int
    answers: FoldAnswers


@dataclass(frozen=True)
class Row:
    feature_set: str
    neighbours: int
    # The mean over the folds.
    features: int
    accuracy: Spread
    macro_f1: Spread


def feature_set_name(key: str, settings: Settings) -> str:
    if key == "fixed" and settings.own_regexes:
        return "Your regexes"
    return FEATURE_SETS[key].replace("top n", f"top {settings.top_n or PAPER_TOP_N}")


def plan_comparison(
    fragments: Sequence[Fragment], settings: Settings, group_separator: str, rounds: int
) -> list[HeldOut]:
    """The folds of the first `rounds` seeds. A slow regex is refused here, before any training."""
    search_all(settings.own_regexes, [one.text for one in fragments])
    folds = plan_folds(grouped_by_prefix(fragments, group_separator))
    seeds = sorted({fold.seed for fold in folds})[:rounds]
    return [fold for fold in folds if fold.seed in seeds]


def run_trial(fragments: Sequence[Fragment], settings: Settings, trial: Trial) -> Outcome:
    held_out = set(trial.fold.documents)
    learned = [one for one in fragments if one.document not in held_out]
    tested = [one for one in fragments if one.document in held_out]
    model = _fit(learned, replace(settings, neighbours=trial.neighbours), trial.feature_set)
    pairs = [pair for pair in zip(tested, model.predict(tested), strict=True) if pair[0].label]
    truth, predicted = [one.label for one, _ in pairs], [answer.label for _, answer in pairs]
    answers = FoldAnswers(trial.fold.seed, truth, predicted)
    return Outcome(trial.feature_set, trial.neighbours, len(model.crf.weights), answers)


def _fit(fragments: Sequence[Fragment], settings: Settings, feature_set: str) -> FieldModel:
    paper = replace(settings, method=Method.PAPER, top_n=0, fusion=False, own_regexes=())
    if feature_set == "fixed":
        return training.fit_fixed(fragments, replace(paper, own_regexes=settings.own_regexes))
    variants = {
        "mined": paper,
        "top": replace(paper, top_n=settings.top_n or PAPER_TOP_N),
        "fused": replace(paper, fusion=True),
        "default": replace(paper, method=Method.DEFAULT, own_regexes=settings.own_regexes),
    }
    return training.fit(fragments, variants[feature_set])


def tabulate(outcomes: Iterable[Outcome]) -> list[Row]:
    by_row = defaultdict(list)
    for one in outcomes:
        by_row[one.feature_set, one.neighbours].append(one)
    rows = []
    for (feature_set, neighbours), folds in by_row.items():
        scores = summarise(one.answers for one in folds)
        features = round(fmean(one.features for one in folds))
        rows.append(Row(feature_set, neighbours, features, scores.accuracy, scores.macro_f1))
    return sorted(rows, key=lambda row: (row.neighbours, list(FEATURE_SETS).index(row.feature_set)))
