"""Scores PyMuPDF's layout model on labelled PDF pages, and times it beside the shipped model.

Usage: python benchmarks/pages_layout_model.py LABELS [EVERY_NTH_PAGE]

Our own scores on these pages come from `pressmark pages evaluate`, which leaves books out.
"""

import os
import sys
import time
from pathlib import Path

from engine.sandbox import CHILD_ENVIRONMENT

# Before onnxruntime loads: no telemetry, and one thread for each of the two.
os.environ.update(CHILD_ENVIRONMENT)

import pymupdf

from engine.geometry import Box
from engine.pages.detection import detect
from engine.pages.evaluation import Answer, score_answers
from engine.pages.findings import FIRST_KINDS, Candidate, Kind
from engine.pages.labels import LabelledPage, read_labelled_pages


def their_regions(labelled: LabelledPage) -> dict[Kind, Candidate]:
    with pymupdf.open(labelled.path) as pdf:
        page = pdf[(labelled.number or 1) - 1]
        page.get_layout()
        to_fractions = page.rotation_matrix * pymupdf.Matrix(
            1 / page.rect.width, 1 / page.rect.height
        )
        found = [
            (name, Box(*(pymupdf.Rect(corners) * to_fractions)))
            for *corners, name in page.layout_information or ()
        ]
    boxes = {kind: tuple(box for name, box in found if name == kind) for kind in FIRST_KINDS}
    return {kind: Candidate(float(bool(boxes[kind])), boxes[kind]) for kind in FIRST_KINDS}


def our_regions(labelled: LabelledPage) -> object:
    return detect([labelled.path], [(labelled.number or 1) - 1])


def main(labels: str, step: str = "1") -> None:
    pages = read_labelled_pages(Path(labels))[:: int(step)]
    their_regions(pages[0]), our_regions(pages[0])  # Loads both models.
    start = time.process_time()
    found = [their_regions(page) for page in pages]
    middle = time.process_time()
    for page in pages:
        our_regions(page)
    theirs, ours = (1000 * s / len(pages) for s in (middle - start, time.process_time() - middle))
    print(f"{len(pages)} pages. CPU a page: get_layout() {theirs:.0f} ms, Pressmark {ours:.0f} ms")
    for kind in FIRST_KINDS:
        answers = [Answer(page, one[kind], 0.5) for page, one in zip(pages, found, strict=True)]
        scores = score_answers(kind, answers)
        print(kind, *(f"{name} {100 * share:.1f}" for name, share in scores.items()), sep=", ")


if __name__ == "__main__":
    main(*sys.argv[1:])
