"""Measures the layout of a few pages, in ways that do not depend on their language."""

import re
from collections import Counter
from collections.abc import Sequence
from dataclasses import dataclass
from functools import cached_property
from itertools import pairwise
from typing import SupportsFloat

import numpy as np

from engine.geometry import Box, Size
from engine.text.printed import PrintedLine

# What a line looks like. The first that fits is its shape.
LINE_SHAPES = {
    "contents lines with leader dots": r".*(?:\. ?){5}\s*\w+$",
    "blanks to fill": r".*(?:[_＿]{4}|\.{8}|…{3})",
    "tick boxes": r".*[☐□❑❏▢◻\uf0a8\uf06f\uf071\uf072]",
    "bulleted lines": r"[•▪■●○◦‣►▶➢✓·*–\-\ue000-\uf8ff]",
    "numbered references": r"\[\d+\]",
    "lines of figures alone": r"[\W\d]*\d[\W\d]*$",
    "numbered sections": r"\d+\.\d+[.\d]*\s+\w",
    "numbered items": r"\(?(?:\d{1,2}|[a-z])[.)](?:\s|$)",
    "lines that open with a quotation mark": r"[“\"‘«„「]",
    "labels that end in a colon": r".*[:：]$",
    "labels followed by a value": r"[^:]{2,25}(?::\s|：)",
    "questions": r".*[?？؟]$",
    "lines that end a sentence": r".*[.!।。！][”\"’]?$",
    "long lines": r".{45}",
    "short lines": r".{12}",
    "very short lines": r"",
}
SHAPE_NAMES = list(LINE_SHAPES)
SHAPE = re.compile("|".join(f"({pattern})" for pattern in LINE_SHAPES.values()))
MARKS = {
    "commas": ",，、،",
    "full stops": ".。।",
    "colons": ":：",
    "semicolons": ";；؛",
    "brackets": "(（",
    "square brackets": "[",
    "question marks": "?？؟",
    "exclamation marks": "!！",
    "quotation marks": '“"«「',
    "apostrophes": "’'",
    "dashes": "—–",
    "hyphens": "-",
    "slashes": "/",
    "per cent signs": "%",
    "currency signs": "$£€₹₽¥",
    "mathematical signs": "=+−×≤≥∈∑<>",
    "e-mail addresses": "@",
    "copyright and trade marks": "©®™",
    "digits": "0123456789",
}
PATTERNS = {
    "years": re.compile(r"(?:19|20)\d\d\b"),
    "years in brackets": re.compile(r"(?:19|20)\d\d[a-z]?\)"),
    "numbered citations": re.compile(r"\[\d+[\],–-]"),
    "times of day": re.compile(r":[0-5]\d\b"),
    "web addresses": re.compile(r"www\.|https?:"),
}
HEADING_SCALE = 1.15


@dataclass(frozen=True)
class Page:
    size: Size
    lines: list[PrintedLine]

    @cached_property
    def texts(self) -> list[str]:
        return [line.text.strip() for line in self.lines]

    @cached_property
    def type_sizes(self) -> list[float]:
        """Each line's type size, in thousandths of the page's longer side."""
        scale = 1000 / max(self.size)
        return [
            round(max(line.spans, key=lambda span: len(span.text)).size_pt * scale, 1)
            for line in self.lines
        ]

    @cached_property
    def shapes(self) -> list[int]:
        return [(match.lastindex or 1) - 1 for match in map(SHAPE.match, self.texts) if match]


def body_size(pages: Sequence[Page]) -> float:
    characters: Counter[float] = Counter()
    for page in pages:
        for size, text in zip(page.type_sizes, page.texts, strict=True):
            characters[size] += len(text)
    return max(max(characters, key=characters.__getitem__, default=1), 1)


def measure_layout(pages: Sequence[Page], page_count: int) -> dict[str, float]:
    """The names are shown to readers, before "above average" or "below average"."""
    body = body_size(pages)
    each = [_measure_page(page, body) for page in pages]
    later = each[1:] or each
    measures: dict[str, SupportsFloat] = {
        "number of pages": page_count,
        "width of the page for its height": pages[-1].size.width / pages[-1].size.height,
        "size of the body type": body,
        "share of pages with hardly any text": np.mean([len(page.lines) < 6 for page in pages]),
        "unevenness of the text from page to page": _variation([p["amount of text"] for p in each]),
        "amount of text on the second page": later[0]["amount of text"],
        "amount of text on the last page": later[-1]["amount of text"],
        "share of pages with a running head": _running_heads(pages),
    }
    for name in each[0]:
        measures[f"{name} on the first page"] = each[0][name]
        measures[f"{name} on later pages"] = np.median([page[name] for page in later])
    measures |= _typography(pages, body) | _punctuation(pages)
    return {name: round(float(value), 4) for name, value in measures.items()}


def _measure_page(page: Page, body: float) -> dict[str, float]:
    # An empty page is measured as one empty line.
    x0, y0, x1, y1 = np.array([line.box for line in page.lines] or [Box(0, 0, 0, 0)], float).T
    lengths = np.array([len(text) for text in page.texts] or [0])
    sizes = np.array(page.type_sizes or [0])
    widths, count = x1 - x0, len(lengths)
    weights = lengths / max(lengths.sum(), 1)
    steps = np.diff(y0)
    lefts = np.bincount(np.clip(x0 * 50, 0, 50).astype(int))
    rights = np.bincount(np.clip(x1 * 200, 0, 200).astype(int))
    return {
        "amount of text": lengths.sum(),
        "number of lines": len(page.lines),
        "length of lines": lengths.mean(),
        "width of the columns": widths @ weights,
        "area covered by text": widths @ (y1 - y0),
        "size of the largest type": sizes.max() / body,
        "number of type sizes": len(set(sizes.round())),
        "place of the largest type down the page": y0[sizes.argmax()],
        "top margin": y0.min(),
        "bottom margin": 1 - y1.max(),
        "left margin": x0.min(),
        "right margin": 1 - x1.max(),
        "share of centred lines": ((abs(x0 + x1 - 1) < 0.05) & (widths < 0.6)).sum() / count,
        "share of text in a right-hand column": weights[(x0 > 0.45) & (lengths > 25)].sum(),
        "share of lines on one left edge": lefts.max() / count,
        "share of justified lines": rights.max() / count,
        "number of left edges": (lefts > 2).sum(),
        "share of lines side by side": (abs(steps) < 0.003).sum() / count,
        "line spacing": _median(steps[steps > 0.003]) * 1000 / body,
        "share of small print": weights[sizes < 0.9 * body].sum(),
    }


def _typography(pages: Sequence[Page], body: float) -> dict[str, float]:
    spans = [span for page in pages for line in page.lines for span in line.spans]
    texts = [text for page in pages for text in page.texts]
    characters, lines = sum(len(span.text) for span in spans) or 1, len(texts) or 1
    shapes = Counter(shape for page in pages for shape in page.shapes)
    sizes = [size for page in pages for size in page.type_sizes]
    return {
        "number of typefaces": len({span.font for span in spans}),
        "number of font changes in a line": len(spans) / lines,
        "share of bold type": sum(len(span.text) for span in spans if span.bold) / characters,
        "share of italic type": sum(len(span.text) for span in spans if span.italic) / characters,
        "share of headings": sum(size > HEADING_SCALE * body for size in sizes) / lines,
        "share of lines in capitals": sum(map(str.isupper, texts)) / lines,
        "share of lines that run on": sum(text[:1].islower() for text in texts) / lines,
        "share of hyphenated lines": sum(text.endswith("-") for text in texts) / lines,
        "share of repeated lines": 1 - len(set(texts)) / lines,
    } | {f"share of {name}": shapes[place] / lines for place, name in enumerate(SHAPE_NAMES)}


def _punctuation(pages: Sequence[Page]) -> dict[str, float]:
    text = " ".join(text for page in pages for text in page.texts)
    counts = {name: sum(map(text.count, marks)) for name, marks in MARKS.items()}
    counts |= {name: len(pattern.findall(text)) for name, pattern in PATTERNS.items()}
    return {f"rate of {name}": 1000 * count / (len(text) or 1) for name, count in counts.items()}


def shape_pairs(pages: Sequence[Page]) -> dict[str, int]:
    """How often one shape of line follows another, keyed by their places in SHAPE_NAMES."""
    pairs = Counter(pair for page in pages for pair in pairwise(page.shapes))
    return {f"{first} {second}": count for (first, second), count in pairs.items()}


def _running_heads(pages: Sequence[Page]) -> float:
    margins = Counter(
        head
        for page in pages
        for head in {
            text.strip("0123456789 ")
            for text, line in zip(page.texts, page.lines, strict=True)
            if line.box.y1 < 0.1 or line.box.y0 > 0.9
        }
        if head
    )
    return (max(margins.values(), default=1) - 1) / len(pages)


def _variation(values: Sequence[float]) -> float:
    return float(np.std(values) / (np.mean(values) + 1))


def _median(values: np.ndarray) -> float:
    return float(np.sort(values)[len(values) // 2]) if len(values) else 0
