"""`pressmark fields`: mine patterns from text fragments, train a model on them, and apply it."""

from collections.abc import Callable, Iterator
from contextlib import contextmanager
from dataclasses import asdict, replace
from functools import partial
from pathlib import Path
from typing import Any

import click

from engine.cli.batch import run_each
from engine.cli.options import ExistingFile, NewFile, jobs_option, json_option
from engine.cli.output import Commands, Report, print_json, print_table
from engine.errors import InputError
from engine.fields import training
from engine.fields.evaluation import Evaluation, grouped_by_prefix, plan_folds, run_fold, summarise
from engine.fields.examples import pattern_examples
from engine.fields.matches import true_rows
from engine.fields.mining import mine as mine_patterns
from engine.fields.model import FieldModel
from engine.fields.patterns import as_regex, in_words
from engine.fields.settings import MAX_NEIGHBOURS, MAX_PATTERN_TOKENS, Selection, Settings
from engine.reading.fragments import Fragment, read_fragments
from engine.reading.text import read_bytes
from engine.sandbox import SandboxError


def _setting(name: str, values: click.ParamType, explanation: str) -> Callable[[Any], Any]:
    default = getattr(Settings, name.replace("-", "_"))
    return click.option(
        f"--{name}", type=values, default=default, show_default=True, help=explanation
    )


data_argument = click.argument("data", type=click.Path(path_type=Path))
support_option = _setting("min-support", click.IntRange(1), "Documents that a pattern must be in.")
length_option = _setting("max-tokens", click.IntRange(1, MAX_PATTERN_TOKENS), "Longest pattern.")
neighbours_option = _setting(
    "neighbours", click.IntRange(0, MAX_NEIGHBOURS), "Fragments to look at before and after."
)
selection_option = _setting(
    "selection", click.Choice([one.value for one in Selection]), "FCBF for each label, or once."
)
# Scripts may pass it to any analysis command; one table takes one process.
unused_jobs_option = click.option("--jobs", type=click.IntRange(1), hidden=True, expose_value=False)
group_option = click.option(
    "--group-separator",
    default="",
    metavar="TEXT",
    help="Keep documents in one fold if their names agree up to the last TEXT, such as '-'.",
)


@click.group(cls=Commands)
def fields() -> None:
    """Label text fragments with fields such as title and author.

    DATA is a CSV, TSV or XLSX table with the columns document, text and label.
    """


@fields.command()
@data_argument
@click.option("--out", type=NewFile, required=True, help="Where to write the model.")
@click.option("--evaluate", "scored", is_flag=True, help="Cross-validate too, and keep the scores.")
@support_option
@length_option
@neighbours_option
@selection_option
@group_option
@jobs_option
@json_option
def train(
    data: Path,
    out: Path,
    scored: bool,
    group_separator: str,
    jobs: int,
    as_json: bool,
    **options: Any,
) -> None:
    """Mine patterns, select features and train a model."""
    if out.resolve() == data.resolve():
        raise click.BadParameter("The model would replace the data.", param_hint="--out")
    columns = ["Model", "Documents", "Fragments", "Patterns", "Features"]
    with Report(as_json, columns) as report, _blaming(report, data):
        fragments, settings = _read(data, labelled=True), Settings(**options)
        model = training.train(fragments, settings)
        if scored:
            evaluation = _cross_validate(fragments, settings, group_separator, jobs)
            model = replace(model, scores=asdict(evaluation))
            if not as_json:
                _print_evaluation(evaluation)
        try:
            model.save(out)
        except InputError as error:
            report.fail(out, error)
            return
        summary = {"model": str(out), "features": len(model.features), **model.training}
        report.add(summary | {"scores": model.scores}, [summary[key.lower()] for key in columns])


@fields.command()
@data_argument
@click.option("--model", "model_path", type=ExistingFile, required=True, help="From `train`.")
@unused_jobs_option
@json_option
def label(data: Path, model_path: Path, as_json: bool) -> None:
    """Give each fragment a label. DATA needs no label column."""
    columns = ["Document", "Text", "Label", "Confidence"]
    with Report(as_json, columns) as report, _blaming(report, model_path):
        model = FieldModel.load(model_path)
        with _blaming(report, data):
            fragments = _read(data, labelled=False)
            for one, answer in zip(fragments, model.predict(fragments), strict=True):
                record = {"document": one.document, "text": one.text, "label": answer.label}
                report.add(
                    record | {"confidence": round(answer.confidence, 4)},
                    [*record.values(), f"{answer.confidence:.0%}"],
                )


@fields.command()
@data_argument
@support_option
@length_option
@click.option("--top", type=click.IntRange(0), default=100, show_default=True, help="0 lists all.")
@unused_jobs_option
@json_option
def mine(data: Path, top: int, as_json: bool, **options: Any) -> None:
    """List the frequent patterns, the commonest first. DATA needs no label column."""
    columns = ["Documents", "Fragments", "A fragment that", "Regex", "Match"]
    with Report(as_json, columns) as report, _blaming(report, data):
        fragments = _read(data, labelled=False)
        mined = mine_patterns(fragments, Settings(**options)).distinct()
        for column in (-mined.support).argsort(kind="stable")[: top or None]:
            pattern, rows = mined.patterns[column], true_rows(mined.matched, column)
            examples = pattern_examples(pattern, (fragments[row] for row in rows))
            record = {
                "support": int(mined.support[column]),
                "fragments": len(rows),
                "description": in_words(pattern),
                "regex": as_regex(pattern),
            }
            report.add(
                record | {"examples": list(map(asdict, examples))},
                [*record.values(), examples[0].match],
            )


@fields.command()
@data_argument
@support_option
@length_option
@neighbours_option
@selection_option
@group_option
@jobs_option
@json_option
def evaluate(data: Path, group_separator: str, jobs: int, as_json: bool, **options: Any) -> None:
    """Cross-validate by document, or by the column `group`, over three fold seeds."""
    with Report(as_json) as report, _blaming(report, data):
        fragments = _read(data, labelled=True)
        evaluation = _cross_validate(fragments, Settings(**options), group_separator, jobs)
        if as_json:
            print_json(asdict(evaluation))
        else:
            _print_evaluation(evaluation)


@contextmanager
def _blaming(report: Report, file: Path) -> Iterator[None]:
    try:
        yield
    except (InputError, SandboxError) as error:
        report.fail(file, error)


def _read(data: Path, *, labelled: bool) -> list[Fragment]:
    return read_fragments(read_bytes(data), labelled=labelled).fragments


def _cross_validate(
    fragments: list[Fragment], settings: Settings, group_separator: str, jobs: int
) -> Evaluation:
    folds = plan_folds(grouped_by_prefix(fragments, group_separator))
    answers = []
    for _, result in run_each(partial(run_fold, fragments, settings), folds, jobs, "Folds"):
        if isinstance(result, Exception):
            raise result
        answers.append(result)
    return summarise(answers)


def _print_evaluation(evaluation: Evaluation) -> None:
    click.echo(
        f"Accuracy {evaluation.accuracy}, macro-F1 {evaluation.macro_f1} "
        f"({evaluation.folds} folds, {evaluation.seeds} seeds). "
        f"The commonest label alone gets an accuracy of {100 * evaluation.majority_accuracy:.1f}."
    )
    print_table(
        ["Label", "Fragments", "Precision", "Recall", "F1"],
        (
            [one.label, one.fragments, one.precision, one.recall, one.f1]
            for one in evaluation.by_label
        ),
    )
