"""Business cards as a table of labelled lines, with placeholder names and OCR-like noise."""

from collections.abc import Iterator
from itertools import product
from random import Random

from engine.demo.contents import SEED
from engine.demo.misreading import misread
from engine.export import Cell, csv_chunks
from engine.geometry import Box

LABELLED_CARDS = 40
# These are left for the model to label and for people to review, and are harder to read.
UNLABELLED_CARDS = 10
LABELLED_NOISE, UNLABELLED_NOISE = 0.08, 0.14
# Never misread, since a look-alike could be somebody's real address.
DOMAIN = "example.org"

FIRST_NAMES = ("Jane", "John", "Mary", "Richard", "Alex", "Erika", "Joe", "Ashok", "Anna", "Max")
SURNAMES = ("Doe", "Roe", "Sample", "Example", "Mustermann", "Bloggs", "Placeholder", "Public")
POSITIONS = (
    *("Librarian", "Head of Collections", "Harbour Master", "Sales Manager", "Bookbinder"),
    *("Managing Director", "Senior Engineer", "Archivist", "Research Fellow", "Project Manager"),
)
ORGANISATIONS = (
    *("Exampleton Library", "Sample & Son Ltd", "Example Press", "University of Exampleton"),
    *("Placeholder Marine Ltd", "Exampleton Harbour Trust", "Specimen Bindery", "Lorem Ipsum Inc."),
)
STREETS = ("Quay Street", "Sample Road", "Pier Lane", "Example Square", "Mill Road")
TOWNS = ("Exampleton", "Sampleford", "Anytown")
SLOGANS = ("Since 1868", "By appointment only", "Ask for a free estimate", "We keep things afloat")


def make_cards() -> bytes:
    rng = Random(SEED)
    people = rng.sample(list(product(FIRST_NAMES, SURNAMES)), LABELLED_CARDS + UNLABELLED_CARDS)
    rows: list[list[Cell]] = []
    for number, (first_name, surname) in enumerate(people, 1):
        is_labelled = number <= LABELLED_CARDS
        noise = LABELLED_NOISE if is_labelled else UNLABELLED_NOISE
        for label, text, box in _laid_out(_lines(first_name, surname, rng), rng):
            read = DOMAIN.join(misread(part, noise, rng) for part in text.split(DOMAIN))
            edges = [round(edge, 3) for edge in box]
            rows.append([f"Card {number:02}", read, label if is_labelled else "", *edges])
    return b"".join(csv_chunks(["document", "text", "label", *Box._fields], rows))


def _lines(first_name: str, surname: str, rng: Random) -> list[tuple[str, str]]:
    name = rng.choice(["{} {}", "{} {}", "Dr {} {}", "{:.1}. {}"]).format(first_name, surname)
    person = [("name", rng.choice([name, name, name.upper()])), ("position", rng.choice(POSITIONS))]
    organisation = [("organisation", rng.choice(ORGANISATIONS))]
    if rng.random() < 0.3:
        organisation.append(("other", rng.choice(SLOGANS)))
    mailbox = rng.choice(["{}.{}", "{:.1}{}", "{}"]).format(first_name, surname).lower()
    # 555-0100 to 555-0199 are kept for fiction.
    number = rng.choice(["Tel. 202-555-01{:02}", "(202) 555-01{:02}", "Phone: 555 01{:02}"])
    contacts = [
        ("address", f"{rng.randint(1, 120)} {rng.choice(STREETS)}, {rng.choice(TOWNS)}"),
        ("phone", number.format(rng.randrange(100))),
        ("email", f"{rng.choice(['', '', 'Email: '])}{mailbox}@{DOMAIN}"),
        ("website", rng.choice([f"www.{DOMAIN}", f"{DOMAIN}/{surname.lower()}"])),
    ]
    heading = rng.choice([person + organisation, organisation + person])
    return heading + rng.sample(contacts, rng.randint(3, 4))


def _laid_out(lines: list[tuple[str, str]], rng: Random) -> Iterator[tuple[str, str, Box]]:
    """On an upright card."""
    is_centred, top = rng.random() < 0.4, rng.uniform(0.08, 0.25)
    for label, text in lines:
        height = {"name": 0.055, "organisation": 0.045}.get(label, 0.036) * rng.uniform(0.8, 1.2)
        width = min(0.62 * height * len(text), 0.84)
        left = (1 - width) / 2 if is_centred else 0.08
        yield label, text, Box(left, top, left + width, top + height)
        top += height + rng.uniform(0.02, 0.05)
