"""Arguments and options that several commands take."""

import os
from pathlib import Path

import click

ExistingFile = click.Path(exists=True, dir_okay=False, path_type=Path)
ExistingPath = click.Path(exists=True, path_type=Path)
NewFile = click.Path(dir_okay=False, writable=True, path_type=Path)


def available_cores() -> int:
    return len(os.sched_getaffinity(0)) if hasattr(os, "sched_getaffinity") else os.cpu_count() or 1


# A missing path is one failed input among others, not a wrong call.
paths_argument = click.argument(
    "paths", metavar="PATH...", nargs=-1, required=True, type=click.Path(path_type=Path)
)
json_option = click.option(
    "--json", "as_json", is_flag=True, help="Print one JSON object a line and nothing else."
)
jobs_option = click.option(
    "--jobs",
    type=click.IntRange(min=1),
    default=available_cores,
    metavar="N",
    help="Number of processes.  [default: all cores]",
)
model_option = click.option(
    "--model", "model_path", type=ExistingFile, help="Use this model in place of the default."
)


def _known_language(context: click.Context, parameter: click.Parameter, typed: str) -> str:
    if not typed:
        return ""
    from engine.text.tesseract import find_tesseract, known_language

    tesseract = find_tesseract()
    # Without Tesseract nothing is read by OCR, and each result that lacks it says so.
    return known_language(typed, tesseract) if tesseract else ""


language_option = click.option(
    "--language",
    default="",
    callback=_known_language,
    metavar="CODES",
    help="Read scans in this language, such as deu or deu+lat.  [default: each document's own]",
)
