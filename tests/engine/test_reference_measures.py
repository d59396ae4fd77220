"""An extractor whose measures change needs a new version: sites store them, and models learn them.

After raising an EXTRACTOR_VERSION, store its new measures:

    .venv/bin/python -m tests.engine.test_reference_measures
"""

import json
import math
import sys
import zlib

import numpy as np
import pytest

from engine.audit.estimating import evidence
from engine.audit.estimating import model as audit_model
from engine.audit.estimating.pages import read_pages
from engine.audit.estimating.tallies import keys_of
from engine.audit.estimating.words import Words
from engine.fields import model as fields_model
from engine.fields.cues.families import FAMILIES
from engine.genre import features as genre_features
from engine.pages import model as pages_model
from engine.pages.detection import view_of
from engine.pages.findings import Kind
from engine.patterns.elements import elements_of
from engine.reading.documents import open_file
from engine.records import model as records_model
from engine.records.front import read_front
from engine.records.opening import Opening
from engine.records.reading import Reading
from engine.records.wording import ROLES, Wording
from engine.text.fragment_sources import read_document_lines
from engine.text.layer import Layer
from tests.support import AWKWARD, CASES

STORED = CASES / "measures/reference.json"
ARTICLE, REPORT = CASES / "measures/article.pdf", AWKWARD / "clean.pdf"
REWRITE = ".venv/bin/python -m tests.engine.test_reference_measures"
# Processors differ in their last digits, which can turn a pixel from paper to ink.
TOLERANCE = {"rel_tol": 0.005, "abs_tol": 0.002}


def digest(value):
    return f"{zlib.crc32(json.dumps(value, sort_keys=True).encode()):08x}"


def summary(what, rows):
    """Of a matrix with a row for each candidate, how many there are and each column's mean."""
    means = np.mean(rows, axis=0, dtype=float).tolist() if len(rows) else []
    return {f"{what} candidates": str(len(rows)), what: means}


def of_genre(path):
    features = genre_features.read_features([path])
    counts = ("words", "prominent_words", "cues", "sequences", "text_fault")
    return {
        "grid": [part.mean() for part in np.array_split(features.grid_cells(), 3)],
        **{name: digest(getattr(features, name)) for name in counts},
        **{
            name: [value for _, value in sorted(getattr(features, name).items())]
            for name in ("measures", "layout", "appearance")
        },
    }


def of_records(path):
    # Made up, since the shipped wording changes with each training.
    patterns = [(element,) for element in elements_of("Harbours")]
    weights = np.sin(np.arange(len(patterns) * len(ROLES))).reshape(-1, len(ROLES))
    wording = Wording(patterns, weights, np.zeros(len(ROLES)), frozenset({"of", "the", "study"}))
    opening = Opening(read_front([path]), wording, "thesis")
    reading = Reading(opening)
    around = reading.around(reading.titles.candidates[0])
    measured = {"title": reading.titles, "subtitle": around.subtitles, "name": around.names}
    measured |= {"body": around.bodies, "date": around.dates}
    return {k: v for what, one in measured.items() for k, v in summary(what, one.rows).items()}


def of_pages(path):
    with open_file(path) as document:
        measures = pages_model.measure(view_of(document, document.page_count - 1))
    return {
        **summary("footnote", measures[Kind.FOOTNOTE].values),
        **summary("table", measures[Kind.TABLE].measures),
        **summary("illustration", measures[Kind.ILLUSTRATION].measures),
    }


def of_fields(path):
    lines = read_document_lines([path], "document", 2)
    cues = {name: list(map(sorted, family.find(lines))) for name, family in FAMILIES.items()}
    elements = [elements_of(word) for line in lines for word in line.text.split()]
    return {name: digest(found) for name, found in (cues | {"elements": elements}).items()}


def of_audit(path):
    lines = Layer.of_text(
        "\n".join(line.text for line in read_document_lines([path], "document", 2))
    ).lines
    (page,) = read_pages([Words(lines)])
    keys = [kinds.tolist() for kinds in keys_of(page.words)]
    return summary("word", evidence.measure(page, evidence.Vocabulary([page.words]))) | {
        "keys": digest(keys)
    }


EXTRACTORS = {
    "audit": (audit_model, of_audit, [ARTICLE]),
    "genre": (genre_features, of_genre, [ARTICLE, REPORT]),
    "records": (records_model, of_records, [ARTICLE, REPORT]),
    "pages": (pages_model, of_pages, [ARTICLE, AWKWARD / "clean.png"]),
    "fields": (fields_model, of_fields, [ARTICLE]),
}


def measured(extractor):
    """Texts must stay as they are, and lists of numbers nearly so."""
    module, measure, paths = EXTRACTORS[extractor]
    found = {f"{path.name}: {k}": value for path in paths for k, value in measure(path).items()}
    return {"version": module.EXTRACTOR_VERSION} | {
        name: value if isinstance(value, str) else [round(float(one), 4) for one in value]
        for name, value in found.items()
    }


def drifted(stored, now):
    def agree(old, new):
        if isinstance(old, list) and isinstance(new, list) and len(old) == len(new):
            return all(math.isclose(*pair, **TOLERANCE) for pair in zip(old, new, strict=True))
        return old == new

    return [name for name in stored | now if not agree(stored.get(name), now.get(name))]


def objection(extractor, stored, now):
    """Why these measures may not take the place of those stored."""
    if now["version"] > stored["version"] or not (names := drifted(stored, now)):
        return ""
    return (
        f"The {extractor} extractor's measures have drifted: {'; '.join(names)}. If that is meant, "
        f"raise EXTRACTOR_VERSION in {EXTRACTORS[extractor][0].__name__} above "
        f"{stored['version']}, retrain its model, and run {REWRITE}"
    )


@pytest.mark.parametrize("extractor", EXTRACTORS)
def test_measures_change_only_with_their_extractors_version(extractor):
    stored, now = json.loads(STORED.read_bytes())[extractor], measured(extractor)
    if reason := objection(extractor, stored, now):
        pytest.fail(reason, pytrace=False)
    assert now["version"] == stored["version"], f"Store the new version's measures: {REWRITE}"


def test_a_drift_is_refused_without_a_new_version_and_a_last_digit_is_no_drift():
    stored = {"version": 1, "ink": [0.5]}
    assert "drifted: ink" in objection("genre", stored, {"version": 1, "ink": [0.52]})
    assert not objection("genre", stored, {"version": 2, "ink": [0.52]})
    assert not objection("genre", stored, {"version": 1, "ink": [0.5001]})


def rewrite():
    references = json.loads(STORED.read_bytes())
    for extractor in EXTRACTORS:
        stored, now = references.get(extractor, {"version": 0}), measured(extractor)
        if reason := objection(extractor, stored, now):
            sys.exit(reason)
        # Only then, or small drifts could add up unseen.
        if now["version"] > stored["version"]:
            references[extractor] = now
    # A line for each list, so that a diff shows which changed.
    parts = (
        f'"{extractor}": {{\n'
        + ",\n".join(f" {json.dumps(name)}: {json.dumps(value)}" for name, value in own.items())
        for extractor, own in references.items()
    )
    STORED.write_text("{\n" + "\n},\n".join(parts) + "\n}\n}\n")


if __name__ == "__main__":
    rewrite()
