"""Simulates acceptance checks on the shared pairs, with good, bad and no estimates.

    .venv/bin/python -m benchmarks.audit_proof ../shared/data/audit/pages.jsonl.gz

The exit status is 1 if a target is missed.
"""

from collections import defaultdict
from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass, field
from pathlib import Path
from typing import NamedTuple

import click
import numpy as np
import regex

from engine.audit.counting import Count, fold
from engine.audit.estimates import Estimate, Forecast
from engine.audit.estimating.evaluation import book_folds, out_of_fold
from engine.audit.estimating.examples import Example, read_examples
from engine.audit.estimating.training import Course
from engine.audit.sampling import draw_lines, total_of
from engine.audit.verdicts import Checked, Evidence, Verdict
from engine.text.alignment import align

MOST_WRONG, MOST_LINES = 0.05, 0.6
# The error rate that is allowed, as multiples of the true one.
CLEAR_LEVELS, CLOSE_LEVELS = (1 / 2, 2 / 3, 3 / 2, 2), (0.95, 1.05)
LEAST_LINES, LONGEST_LINE, LEAST_LOST = 500, 150, 20
# A page whose lines are out of order has a higher rate here than its label, and is left out.
LABEL_TOLERANCE = 0.01


class Line(NamedTuple):
    forecast: Forecast
    counted: Count


Page = list[Line]


def lines_of(example: Example, estimate: Estimate) -> Page:
    """With the errors of the page's alignment, each given to the line that it falls in."""
    texts = [line.text for line in example.layer.lines]
    right, read = (regex.findall(r"\X", fold(text)) for text in (example.truth, example.output))
    lengths = np.cumsum([len(regex.findall(r"\X", fold(text))) + 1 for text in texts])
    ends = np.rint(lengths * len(read) / lengths[-1])
    characters, errors, lost = np.diff(ends, prepend=0), np.zeros(len(texts)), []
    for one in align(right, read).differences:
        if one.truth_length >= LEAST_LOST and not one.output_length:
            # There are no pictures here, so nothing warns of it.
            lost.append(Line(Forecast(one.truth_length, 0), Count(*[one.truth_length] * 2)))
            continue
        places = np.arange(one.output_start, max(one.output_end, one.output_start + 1))
        lines = np.searchsorted(ends, places, side="right").clip(0, len(texts) - 1)
        np.add.at(errors, lines, max(one.truth_length, one.output_length) / len(lines))
        np.add.at(characters, lines, (one.truth_length - one.output_length) / len(lines))
    return lost + [
        Line(Forecast(max(one.characters, 1), one.errors), Count(round(max(n, 0)), round(wrong)))
        for one, n, wrong in zip(estimate.lines, characters, errors, strict=True)
    ]


def rate_of(pages: Sequence[Page]) -> float:
    characters, errors = np.sum([line.counted for page in pages for line in page], axis=0)
    return errors / characters


def estimates_of(examples: Sequence[Example]) -> dict[str, Estimate]:
    """By a model that has not learned from the page's book."""
    course, setting = Course(examples), "in its volume"
    views = {setting: {lesson.example.id: lesson.in_volume for lesson in course.lessons}}
    return out_of_fold(course, book_folds(examples, seed=0), views)[setting]


def deliveries(examples: Sequence[Example]) -> dict[str, list[Page]]:
    """Each source's pages by one engine, and all of them together."""
    estimates, found = estimates_of(examples), defaultdict(list)
    for one in examples:
        if one.clean or len(one.output) > LONGEST_LINE * one.output.count("\n"):
            continue
        page = lines_of(one, estimates[one.id])
        if abs(rate_of([page]) - one.cer) <= LABEL_TOLERANCE:
            found[f"{one.source}, {one.engine}"].append(page)
            found["all together"].append(page)
    return {name: pages for name, pages in found.items() if sum(map(len, pages)) >= LEAST_LINES}


def ours(line: Line, rate: float) -> Forecast:
    return line.forecast


def plain(line: Line, rate: float) -> Forecast:
    """Every line is as likely as any other."""
    return Forecast(0, 0)


def inverted(line: Line, rate: float) -> Forecast:
    """It calls every line with an error flawless, and the others three times worse than all."""
    characters = line.forecast.characters
    return Forecast(characters, 0 if line.counted.errors else 3 * rate * characters)


def blind(line: Line, rate: float) -> Forecast:
    """It is ours, but calls the worst lines flawless, so that nothing gives it away."""
    is_ruined = 4 * line.counted.errors > line.counted.characters
    return Forecast(line.forecast.characters, 0 if is_ruined else line.forecast.errors)


def flattering(line: Line, rate: float) -> Forecast:
    """It is blind, and sees a tenth of the other errors."""
    return Forecast(line.forecast.characters, blind(line, rate).errors / 10)


Estimator = Callable[[Line, float], Forecast]


@dataclass
class Outcomes:
    # For each clear level, and each check: the draws that it took.
    draws: dict[float, list[int]] = field(default_factory=lambda: defaultdict(list))
    are_wrong: dict[float, list[bool]] = field(default_factory=lambda: defaultdict(list))
    # Of the rate after all draws, over the true one.
    ratios: list[float] = field(default_factory=list)

    def mean_draws(self, levels: Sequence[float] = CLEAR_LEVELS) -> float:
        return float(np.mean([self.draws[level] for level in levels]))

    @property
    def most_wrong(self) -> float:
        return max(float(np.mean(wrong)) for wrong in self.are_wrong.values())


def samples(pages: Sequence[Page], estimator: Estimator, checks: int) -> Iterator[Evidence]:
    rate = rate_of(pages)
    if estimator is plain:
        length = float(np.mean([line.forecast.characters for page in pages for line in page]))
        forecasts = [[Forecast(length, 0)] * len(page) for page in pages]
    else:
        forecasts = [[estimator(line, rate) for line in page] for page in pages]
    of_pages = list(map(total_of, forecasts))
    for seed in range(checks):
        checked = [
            Checked(one.probability, one.forecast, pages[one.page][one.line].counted)
            for one in draw_lines(of_pages, forecasts.__getitem__, seed)
        ]
        yield Evidence.of(checked, total_of(of_pages))


def simulate(pages: Sequence[Page], estimator: Estimator, checks: int) -> Outcomes:
    rate, outcomes = rate_of(pages), Outcomes()
    for evidence in samples(pages, estimator, checks):
        outcomes.ratios.append(evidence.errors.sum() / evidence.characters.sum() / rate)
        for level in (*CLEAR_LEVELS, *CLOSE_LEVELS):
            verdict, draws = evidence.decide(level * rate)
            outcomes.draws[level].append(draws)
            outcomes.are_wrong[level].append(
                verdict == (Verdict.FAIL if level > 1 else Verdict.PASS)
            )
    return outcomes


@click.command()
@click.argument("pairs", type=click.Path(exists=True, dir_okay=False, path_type=Path))
@click.option("--checks", default=100, help="For each delivery and estimator.")
def main(pairs: Path, checks: int) -> None:
    estimators: list[Estimator] = [plain, ours, inverted, flattering, blind]
    results: dict[Estimator, list[Outcomes]] = defaultdict(list)
    click.echo(f"{'Draws (most wrong)':42}" + "".join(f"{one.__name__:>13}" for one in estimators))
    for name, pages in deliveries(read_examples(pairs)).items():
        row = f"{name:35}{rate_of(pages):7.1%}"
        for estimator in estimators:
            results[estimator].append(outcomes := simulate(pages, estimator, checks))
            row += f"{outcomes.mean_draws():6.0f} ({outcomes.most_wrong:4.0%})"
        click.echo(row)

    def draws(estimator: Estimator, levels: Sequence[float] = CLEAR_LEVELS) -> float:
        return float(np.mean([one.mean_draws(levels) for one in results[estimator]]))

    wrong = {}
    for estimator, found in results.items():
        wrong[estimator] = max(
            np.mean([one.are_wrong[level] for one in found]) for level in found[0].are_wrong
        )
        by_level = ", ".join(f"{draws(estimator, [level]):.0f}" for level in CLEAR_LEVELS)
        click.echo(
            f"{estimator.__name__}: {draws(estimator):.0f} draws ({by_level}), "
            f"{draws(estimator) / draws(plain):.0%} of plain sampling's; "
            f"{wrong[estimator]:.1%} wrong at the worst level; "
            f"bias {np.mean([one.ratios for one in found]) - 1:+.2%} of the rate"
        )
    if max(wrong.values()) >= MOST_WRONG or draws(ours) > MOST_LINES * draws(plain):
        raise SystemExit(1)


if __name__ == "__main__":
    main()
