"""Made-up documents of three genres that differ in their words and their layout."""

import random

import pymupdf

from engine.genre.features import read_features
from engine.genre.lexicon import Example

COMMON = "the of and to in a is that for it"
WORDS = {
    "minutes": "present apologies chair motion seconded carried agenda meeting",
    "form": "name address signature date please tick applicant box",
    "Sermon": "brethren grace psalm verse mercy faith soul prayer",
}


def write_pdf(path, pages, top=72):
    path.parent.mkdir(parents=True, exist_ok=True)
    with pymupdf.open() as pdf:
        for text in pages:
            pdf.new_page().insert_text((72, top), text)
        pdf.save(path)
    return path


def write_sample(path, genre, seed):
    pick = random.Random(f"{genre}{seed}")
    words = f"{COMMON} {WORDS[genre]}".split()
    text = "\n".join(" ".join(pick.choices(words, k=10)) for _ in range(8))
    return write_pdf(path, [text], top=72 + 200 * list(WORDS).index(genre))


def write_collection(folder, each=10):
    """One subfolder a genre."""
    return [
        write_sample(folder / genre / f"{seed}.pdf", genre, seed)
        for genre in WORDS
        for seed in range(each)
    ]


def read_examples(paths):
    return [Example(read_features([path]), path.parent.name, str(path)) for path in paths]
