"""`pressmark ocr synth`: makes a test set whose text is known."""

import functools
from collections.abc import Callable, Mapping, Sequence
from pathlib import Path
from typing import Any

import click

from engine.cli.batch import run_each
from engine.cli.encoding import encoding_option, named_encoding
from engine.cli.options import ExistingFile, NewFile, jobs_option, json_option
from engine.cli.output import Report, print_json
from engine.errors import InputError
from engine.files import write_atomically
from engine.ocr.rendering.wording import counted
from engine.ocr.synthesis import folder
from engine.ocr.synthesis.fonts import FONT_SUFFIXES, available_fonts, given_fonts
from engine.ocr.synthesis.planning import SetPlan, plan_set
from engine.ocr.synthesis.printing import preview_page
from engine.ocr.synthesis.recipe import CHOICES, MAX_PAGES, PAGE_SIZES_PT, RANGES, Recipe
from engine.ocr.synthesis.texts import clean_text
from engine.reading.text import decode, read_bytes

# For each of a recipe's lists, its option and what it means.
LIST_OPTIONS = {
    "languages": ("--language", "By Tesseract's code"),
    "kinds": ("--kind", "The kind of text"),
    "sizes": ("--size", "The size of the type"),
    "columns": ("--columns", "Columns on a page"),
    "mixed": ("--mix", "What changes by paragraph instead of by page"),
    "dpis": ("--dpi", "The resolution"),
    "colour_modes": ("--colour-mode", "The colour mode"),
    "formats": ("--format", "The image format"),
    "skews": ("--skew", "How far the page is turned"),
    "noises": ("--noise", "The standard deviation of the noise"),
    "blurs": ("--blur", "The standard deviation of the blur"),
    "papers": ("--paper", "The paper"),
    "faxes": ("--fax", "Send the page by fax"),
    "angles": ("--angle", "The camera's angle"),
    "distances": ("--distance", "The camera's distance"),
    "lightings": ("--lighting", "The light"),
}


def list_options(command: Callable[..., None]) -> Callable[..., None]:
    for name, (flag, meaning) in reversed(LIST_OPTIONS.items()):
        allowed = RANGES[name] if name in RANGES else ", ".join(CHOICES[name])
        default = "".join(f"  [default: {value}]" for value in getattr(Recipe, name))
        command = click.option(
            flag,
            name,
            multiple=True,
            metavar="LIST",
            callback=_split,
            help=f"{meaning}: {allowed}.{default}",
        )(command)
    return command


def _split(_: click.Context, option: click.Parameter, given: Sequence[str]) -> list[Any]:
    values = [part.strip().lower() for each in given for part in each.split(",")]
    if option.name not in RANGES:
        return values
    numbers = [click.FLOAT(value, option) for value in values]
    return [int(number) if number.is_integer() else number for number in numbers]


@click.command()
@click.option("--out", type=click.Path(file_okay=False, path_type=Path), help="The set's folder.")
@click.option(
    "--pages",
    type=click.IntRange(1, MAX_PAGES),
    help="For each combination.  [default: 1 of paragraphs; all characters or syllables]",
)
@click.option("--font", "fonts", multiple=True, metavar="NAME|FILE", help="Repeat it for several.")
@click.option(
    "--text", "texts", type=ExistingFile, multiple=True, help="Your own text: a file a language."
)
@list_options
@click.option(
    "--page-size",
    type=click.Choice(list(PAGE_SIZES_PT)),
    default=Recipe.page_size,
    show_default=True,
)
@click.option("--sweep", is_flag=True, help="From the first values, change one thing at a time.")
@click.option("--skip-unprintable", is_flag=True, help="Leave out words that a font cannot print.")
@click.option(
    "--seed",
    type=int,
    default=Recipe.seed,
    show_default=True,
    help="The same seed makes the same pages.",
)
@click.option("--pdf", is_flag=True, help="Also write print/, with a numbered PDF and its truth.")
@click.option("--count", is_flag=True, help="Only count the pages.")
@click.option("--preview", type=NewFile, help="Only count the pages, and save one as this PNG.")
@click.option(
    "--preview-page", "shown", type=click.IntRange(min=1), default=1, help="The page for --preview."
)
@click.option("--list-fonts", is_flag=True, help="Only list the fonts for the languages.")
@jobs_option
@encoding_option
@json_option
def synth(
    out: Path | None,
    fonts: Sequence[str],
    texts: Sequence[Path],
    pdf: bool,
    count: bool,
    preview: Path | None,
    shown: int,
    list_fonts: bool,
    jobs: int,
    as_json: bool,
    **choices: Any,
) -> None:
    """Make test pages whose text is known: images/, truth/, page-xml/ and conditions.csv.

    Pages are clean unless asked otherwise. A LIST is one value, or several with commas. All the
    lists are crossed, and every combination gets the same text.
    """
    if not (out or count or preview or list_fonts):
        raise click.UsageError("Give --out, or else --count, --preview or --list-fonts.")
    names, font_files = _named_fonts(fonts)
    choices = {name: value for name, value in choices.items() if value != []} | {"fonts": names}
    try:
        languages = Recipe(**choices).languages
    except InputError as error:
        raise click.UsageError(str(error)) from None
    if list_fonts:
        return _list_fonts(languages, font_files, as_json)
    own_text, notes = _own_text(texts, languages)
    recipe = Recipe(**choices, own_text=own_text)
    plan = plan_set(recipe, font_files)
    if preview:
        _save_preview(preview, shown, recipe, plan, font_files)
    written = None if count or preview else out
    if written:
        with folder.new_set(written) as partial:
            _write_pages(partial, recipe, plan, font_files, jobs)
            folder.write_conditions(partial, plan)
            if pdf:
                folder.write_printable(partial, recipe, font_files)
    return _summarise(plan, notes + plan.notes, written, as_json)


def _named_fonts(fonts: Sequence[str]) -> tuple[list[str], list[Path]]:
    names: list[str] = []
    files = []
    for font in fonts:
        if font.lower().endswith(FONT_SUFFIXES) or Path(font).is_file():
            files.append(Path(font))
            names += given_fonts(files[-1:])
        else:
            names.append(font)
    return names, files


def _list_fonts(languages: Sequence[str], font_files: Sequence[Path], as_json: bool) -> None:
    with Report(as_json, ["Language", "Font", "Origin"]) as report:
        for code in languages:
            for font in available_fonts(code, font_files):
                record = {"language": code, "font": font.name, "origin": font.origin}
                report.add(record, list(record.values()))


def _own_text(
    files: Sequence[Path], languages: Sequence[str]
) -> tuple[Mapping[str, list[str]], list[str]]:
    if len(files) > len(languages):
        raise click.UsageError("Give at most one --text for each language, in the same order.")
    texts, notes = {}, []
    for code, file in zip(languages, files, strict=False):
        try:
            cleaned = clean_text(decode(read_bytes(file), named_encoding()).text, code)
        except InputError as error:
            raise InputError(f"{file}: {error}") from None
        texts[code] = cleaned.paragraphs
        notes += [f"{file.name}: {note}" for note in cleaned.notes]
    return texts, notes


def _save_preview(
    target: Path, number: int, recipe: Recipe, plan: SetPlan, font_files: Sequence[Path]
) -> None:
    if number > len(plan.pages):
        raise InputError(f"There is no page {number} among {counted(len(plan.pages), 'page')}.")
    try:
        with write_atomically(target) as file:
            file.write(preview_page(recipe, plan.pages[number - 1], font_files))
    except OSError as error:
        raise InputError(f"The preview cannot be written to {target}: {error.strerror}.") from None


def _write_pages(
    partial: Path, recipe: Recipe, plan: SetPlan, font_files: Sequence[Path], jobs: int
) -> None:
    write = functools.partial(folder.write_page, partial, recipe, font_files)
    for page, error in run_each(write, plan.pages, jobs, "Printing"):
        if error:
            raise InputError(f"The page {page.name} could not be made. {error}")


def _summarise(plan: SetPlan, notes: list[str], out: Path | None, as_json: bool) -> None:
    pages, sheets = len(plan.pages), len(plan.sheets)
    if as_json:
        return print_json(
            {"pages": pages, "sheets": sheets, "out": out and str(out), "notes": notes}
        )
    for note in notes:
        click.echo(note, err=True)
    made = f"{counted(pages, 'page')} from {counted(sheets, 'sheet')}"
    return click.echo(f"Wrote {made} to {out}." if out else f"This would make {made}.")
