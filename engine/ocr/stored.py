"""A page's measures as a database keeps them."""

import json
from typing import NamedTuple

from engine.ocr.counts import Counts
from engine.ocr.measures import measure_page
from engine.ocr.rules import Rules
from engine.ocr.text import TranscriptPage


class StoredMeasures(NamedTuple):
    counts: Counts
    # As one text, since a page's hundreds of small objects are slow to pass between processes.
    record_json: str


def measure_for_storing(
    truth: TranscriptPage, output: TranscriptPage, rules: Rules
) -> StoredMeasures:
    measures = measure_page(truth, output, rules)
    return StoredMeasures(measures.counts, json.dumps(measures.as_record()))
