"""The demo's documents, one for each text."""

import numpy as np

from engine.demo.ageing import as_old_scan
from engine.demo.contents import OLD_VOLUME, SEED, Files
from engine.demo.typesetting import TEXTS, typeset


def make_documents() -> Files:
    files = {}
    for text in sorted(TEXTS.glob("*.html")):
        name, pdf = f"{text.stem}.pdf", typeset(text)
        if name == OLD_VOLUME:
            pdf = as_old_scan(pdf, np.random.default_rng(SEED))
        pdf.subset_fonts()
        files[name] = pdf.tobytes(garbage=3, deflate=True, no_new_id=True)
    return files
