"""Writes the README's table of figures.

    .venv/bin/python -m benchmarks.readme_figures

They come from the scores in the shipped model files, or else from readme_figures.toml. Run it after
rebuilding a model or changing that file.
"""

import tomllib
from collections.abc import Mapping
from pathlib import Path
from typing import Any

from engine.learning.model_file import ModelFile

ROOT = Path(__file__).parent.parent
README = ROOT / "README.md"
MEASURED = Path(__file__).with_suffix(".toml")
START = "<!-- figures: written by benchmarks/readme_figures.py -->\n"
END = "<!-- end of figures -->\n"

# An analysis, its result, and how it does outside English.
Row = tuple[str, str, str]
Figures = Mapping[str, str]


def measured() -> dict[str, Any]:
    return tomllib.loads(MEASURED.read_text(encoding="utf-8"))


def shipped_scores(package: str, analysis: str) -> dict[str, Any]:
    return ModelFile.load(ROOT / "engine" / package / "default.npz", analysis).scores


def percent(score: Mapping[str, float]) -> str:
    return f"{score['mean']:.1%}"


def genre_row(figures: Figures) -> Row:
    scores = shipped_scores("genre", "genre")
    return (
        "Genre",
        f"{percent(scores['accuracy'])} right among {len(scores['by_genre'])} classes; "
        f"{percent(scores['accepted'])} need no review, "
        f"and {percent(scores['accepted_accuracy'])} of those are right",
        f"{figures['unread_languages']}% right, of PDFs that it had not been designed with",
    )


def record_row() -> Row:
    scores = shipped_scores("records", "record")
    titles = {name: measures.get("title right") for name, measures in scores.items()}
    left_out = [score for name, score in titles.items() if name.startswith("without ")]
    return (
        "Catalogue record",
        f"{percent(titles['genres'])} of titles right on books and papers, and "
        f"{percent(titles['genres-more, the third out of view'])} on mixed PDFs "
        "that it was not designed with",
        f"{min(left_out):.0%} to {max(left_out):.0%} in {len(left_out)} languages, "
        "each left out of training, on a few PDFs each",
    )


def detection_row(figures: Figures) -> Row:
    results = shipped_scores("pages", "pages")["cross_validation"]

    def span(kind: str) -> str:
        # "all" pools the other sets, and pages that were picked for a caption flatter the detector.
        f1 = [
            result["scores"]["f1"]["mean"]
            for result in results
            if result["kind"] == kind and result["set"] not in ("all", "captioned")
        ]
        return f"{min(f1):.1%} to {max(f1):.1%} for {kind}s"

    return (
        "Finding regions",
        f"F1 by data set: {span('footnote')}, {span('table')}, {span('illustration')}; "
        f"{figures['times_tesseract']} times as fast as Tesseract",
        "Those sets include German, French and Latin, but only Roman, Fraktur and Greek type",
    )


def rows() -> list[Row]:
    figures = {name: entry["figures"] for name, entry in measured().items()}
    notes, tables, fields, audit = (figures[key] for key in ("notes", "tables", "fields", "audit"))
    return [
        genre_row(figures["genre"]),
        record_row(),
        detection_row(figures["detection"]),
        (
            "Reading them",
            f"F1 {notes['held_out_pdfs']} for notes and {tables['held_out_pdfs']} for tables "
            f"in held-out PDFs; {tables['held_out_scans']} for scanned tables",
            "Not measured apart",
        ),
        (
            "Your own fields",
            f"Macro-F1 {fields['lowest']}% to {fields['highest']}%",
            "Not measured apart",
        ),
        (
            "OCR quality",
            f"A page's error rate to within {audit['new_book']} points on average; "
            f"{audit['new_source']} on an unseen source",
            f"{audit['new_language']} in an unseen language; "
            "no estimate for some, such as Tamil and Chinese",
        ),
        (
            "OCR scoring",
            f"Exact, at {figures['scoring']['times_dinglehopper']} times dinglehopper's speed",
            "Counts graphemes, and aksharas in Indian scripts",
        ),
    ]


def with_figures(readme: str) -> str:
    before, rest = readme.split(START)
    _, after = rest.split(END)
    table = ["| Analysis | Result | Outside English |", "|---|---|---|"]
    table += [f"| {' | '.join(row)} |" for row in rows()]
    # A table must stand apart from the comments, or Markdown takes it for HTML.
    return "\n".join([before + START, *table, "", END + after])


if __name__ == "__main__":
    README.write_text(with_figures(README.read_text(encoding="utf-8")), encoding="utf-8")
