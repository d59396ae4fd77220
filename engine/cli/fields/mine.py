"""`pressmark fields mine`: lists frequent patterns."""

from dataclasses import asdict
from pathlib import Path
from typing import Any

import click

from engine.cli.fields.options import (
    blaming,
    data_argument,
    length_option,
    read_data,
    support_option,
    unused_jobs_option,
)
from engine.cli.options import json_option
from engine.cli.output import Report
from engine.fields.examples import pattern_examples
from engine.fields.matches import true_rows
from engine.fields.mining import mine as mine_patterns
from engine.fields.patterns import as_regex, in_words
from engine.fields.settings import Settings


@click.command()
@data_argument
@support_option
@length_option
@click.option("--top", type=click.IntRange(0), default=100, show_default=True, help="0 lists all.")
@unused_jobs_option
@json_option
def mine(data: Path, top: int, as_json: bool, **options: Any) -> None:
    """List the frequent patterns, the commonest first. DATA needs no label column."""
    columns = ["Documents", "Fragments", "A fragment that", "Regex", "Match"]
    with Report(as_json, columns) as report, blaming(report, data):
        fragments = read_data(data, labelled=False)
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
