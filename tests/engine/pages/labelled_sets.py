"""Made-up labelled pages, with notes and tables and their boxes."""

import random

import numpy as np
from PIL import Image

from engine.geometry import Box
from engine.pages.findings import Candidate, Finding, Kind
from engine.pages.model import load_model
from tests.engine.pages import printing
from tests.engine.pages.printing import HEIGHT, LEFT, RIGHT, WIDTH

TABLE_TOP, TABLE_BOTTOM = 235, 460


def with_table(grey, seed):
    chance, page = random.Random(seed), Image.fromarray(grey)
    page.paste(255, (0, TABLE_TOP - 25, WIDTH, TABLE_BOTTOM + 25))
    for top in (TABLE_TOP, TABLE_BOTTOM):
        page.paste(0, (LEFT, top, RIGHT, top + 2))
    for top in range(TABLE_TOP + 10, TABLE_BOTTOM - 25, 26):
        for left in range(LEFT + 10, RIGHT - 50, 130):
            page.paste(printing.word_image(str(chance.randrange(100, 9999)), 18), (left, top))
    return np.asarray(page)


def write_outlined_set(folder, books=6):
    """Each book has a page with notes and a page with a table."""
    labels, regions = ["file,book,footnote,table"], ["file,kind,x0,y0,x1,y1"]
    for number in range(2 * books):
        notes = number % 2 * (2 + number % 3)
        grey = printing.print_page(notes=notes, seed=number)
        if notes:
            kind, top = Kind.FOOTNOTE, printing.NOTES_TOP
            bottom = top + notes * printing.NOTES_PITCH
        else:
            grey, kind, top, bottom = with_table(grey, number), Kind.TABLE, TABLE_TOP, TABLE_BOTTOM
        Image.fromarray(grey).save(folder / f"{number}.png")
        labels.append(f"{number}.png,book {number // 2},{number % 2},{1 - number % 2}")
        box = LEFT / WIDTH, top / HEIGHT, RIGHT / WIDTH, bottom / HEIGHT
        regions.append(",".join(map(str, [f"{number}.png", kind, *box])))
    (folder / "labels.csv").write_text("\n".join(labels) + "\n")
    (folder / "regions.csv").write_text("\n".join(regions) + "\n")
    return folder


def finding(confidence, look=1):
    """Of notes only. Those with opposite `look` have opposite evidence."""
    scale = load_model().scales[Kind.FOOTNOTE]
    evidence = tuple((scale.mean + look * scale.deviation).tolist())
    notes = Candidate(confidence, (Box(0.1, 0.8, 0.9, 0.9),), evidence)
    return Finding({Kind.FOOTNOTE: notes, Kind.TABLE: Candidate()})
