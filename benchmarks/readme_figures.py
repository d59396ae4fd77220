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
        f"{figures['unread_languages']}% of the PDFs that it had not been designed with",
    )


def record_row() -> Row:
    titles = {
        name: scores.get("title right")
        for name, scores in shipped_scores("records", "record").items()
    }
    return (
        "Record",
        f"{percent(titles['genres'])} of titles right on books and papers",
        f"{percent(titles['genres-more'])} on mixed genres in many languages; "
        f"{percent(titles['genres-more, the third out of view'])} on those not designed with",
    )


def detection_row(figures: Figures) -> Row:
    f1 = {
        row["kind"]: percent(row["scores"]["f1"])
        for row in shipped_scores("pages", "pages")["cross_validation"]
        if row["set"] == "all"
    }
    return (
        "Finding pages",
        f"F1 {f1['footnote']} for footnotes, {f1['table']} for tables and {f1['illustration']} "
        f"for illustrations, at {figures['times_tesseract']} times Tesseract's speed",
        "Includes German, French and Latin; only Roman, Fraktur and Greek type",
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
            f"A page's error rate to {audit['new_book']} points on average; "
            f"{audit['new_source']} on an unseen source",
            f"{audit['new_language']} in an unseen language; "
            "no estimate for some, such as Tamil and Chinese",
        ),
        (
            "OCR scoring",
            f"Exact, at {figures['scoring']['times_dinglehopper']} times dinglehopper's speed",
            "Any script",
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
