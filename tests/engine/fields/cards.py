"""Made-up business cards. A phone and a fax number differ only in the line before them."""

import random

from engine.export import csv_chunks
from engine.text.fragments import Fragment


def cards(count, seed=0):
    chance = random.Random(seed)

    def word():
        return "".join(chance.choices("abcdefghiklmnoprstu", k=chance.randint(4, 8)))

    fragments = []
    for number in range(count):
        blocks = [
            [(f"{word().title()} {word().title()}", "name")],
            [(f"{word()}@{word()}.example", "email")],
            [("Phone:", "other"), (f"555 {chance.randint(1000, 9999)}", "phone")],
            [("Fax:", "other"), (f"555 {chance.randint(1000, 9999)}", "fax")],
        ]
        chance.shuffle(blocks)
        document = f"firm{number // 2}-{number}"
        fragments += [Fragment(document, *line) for block in blocks for line in block]
    return fragments


def as_csv(fragments, columns=("document", "text", "label")):
    rows = ([getattr(one, column) for column in columns] for one in fragments)
    return b"".join(csv_chunks(columns, rows))
