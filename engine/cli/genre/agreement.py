"""`pressmark genre agreement`."""

import unicodedata
from collections import defaultdict
from dataclasses import asdict
from pathlib import Path

import click

from engine.cli.encoding import encoding_option, named_encoding
from engine.cli.options import ExistingFile, json_option
from engine.cli.output import print_json, print_table
from engine.errors import InputError
from engine.genre.labels import GenreNames
from engine.genre.vocabulary import genre_label
from engine.learning.agreement import Agreement, Labellings, measure_agreement
from engine.reading.tables import read_table
from engine.reading.text import read_bytes

ALIASES = {"file": "document", "answer": "genre", "label": "genre", "labeller": "person"}
# Every pair of people is compared.
MAX_PEOPLE = 200


@click.command()
@click.argument("table", type=ExistingFile)
@encoding_option
@json_option
def agreement(table: Path, as_json: bool) -> None:
    """Measure how far people agree on the genres of the same documents.

    TABLE is a CSV or XLSX file with the columns document, person and genre, and a row an answer.
    """
    measured = measure_agreement(_read_labellings(table))
    if as_json:
        print_json(asdict(measured))
    else:
        _print(measured)


def _read_labellings(table: Path) -> Labellings:
    genres = GenreNames()
    people: dict[str, str] = {}
    labellings: defaultdict[str, dict[str, str]] = defaultdict(dict)
    columns = ("document", "person", "genre")
    for row in read_table(read_bytes(table), columns, ALIASES, named_encoding()).rows:
        if not row["genre"]:
            continue  # This person did not label this document.
        document, typed = _tidied(row["document"]), _tidied(row["person"])
        if not (document and typed):
            raise row.error("a genre needs its document and person. Fill them in or remove it.")
        person, genre = people.setdefault(typed.casefold(), typed), genres.resolve(row["genre"])
        if labellings[document].setdefault(person, genre) != genre:
            raise row.error(f"{person} gave “{document}” another genre above. Keep one.")
    if len(people) > MAX_PEOPLE:
        raise InputError(f"The table names over {MAX_PEOPLE} people. Check its person column.")
    return labellings


def _tidied(name: str) -> str:
    return " ".join(unicodedata.normalize("NFKC", name).split())


def _print(measured: Agreement) -> None:
    overall = (measured.documents, f"{measured.agreement:.1%}", _coefficient(measured.alpha))
    print_table(("Documents", "Agreement", "Krippendorff's alpha"), [overall])
    pairs = (
        (one.first, one.second, one.documents, f"{one.agreement:.1%}", _coefficient(one.kappa))
        for one in measured.pairs
    )
    print_table(("Person", "With", "Documents", "Agreement", "Cohen's kappa"), pairs)
    genres = (
        (genre_label(one.label), one.documents, one.unanimous, f"{one.agreement:.1%}")
        for one in measured.by_label
    )
    print_table(("Genre", "Chosen by anybody", "By everybody", "Agreement"), genres)
    disputes = [
        (one.document, "; ".join(f"{who}: {genre_label(g)}" for who, g in one.labels.items()))
        for one in measured.disputes
    ]
    if disputes:
        print_table(("Disputed document", "Answers"), disputes)


def _coefficient(value: float | None) -> str:
    return "–" if value is None else f"{value:.3f}"
