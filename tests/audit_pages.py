"""Pages of prose, read well or badly, that any sound estimator tells apart."""

import textwrap
from functools import cache
from pathlib import Path
from random import Random
from xml.sax.saxutils import quoteattr

import regex

from engine import demo
from engine.demo.misreading import LETTERS, misread

LINES = 16
GROSS = LETTERS | {"o": "0", "s": "5", "i": "1", "r": "R", "a": "^"}


@cache
def _prose():
    story = Path(demo.__file__).with_name("texts") / "the-keeper-of-the-light.html"
    paragraphs = regex.findall(r"<p[^>]*>(.*?)</p>", story.read_text(), regex.DOTALL)
    return textwrap.wrap(regex.sub(r"<.*?>", "", " ".join(paragraphs)), 60)


def clean_lines(number):
    start = number * 7 % (len(_prose()) - LINES)
    return _prose()[start : start + LINES]


def misread_lines(number):
    return [misread(line, 0.4, Random(f"{number}{line}"), GROSS) for line in clean_lines(number)]


def as_text(lines):
    return "\n".join(lines).encode()


def as_alto(lines, engine="Quayside Reader"):
    """Line n stands n twentieths down the page."""

    def words(row, line):
        return "<SP/>".join(
            f'<String CONTENT={quoteattr(word[0])} HPOS="{50 + 12 * word.start()}" '
            f'VPOS="{50 * row}" WIDTH="{12 * len(word[0])}" HEIGHT="30"/>'
            for word in regex.finditer(r"\S+", line)
        )

    body = "".join(f"<TextLine>{words(*one)}</TextLine>" for one in enumerate(lines, 1))
    return (
        "<alto><Description><OCRProcessing><ocrProcessingStep><processingSoftware>"
        f"<softwareName>{engine}</softwareName></processingSoftware></ocrProcessingStep>"
        '</OCRProcessing></Description><Layout><Page WIDTH="1000" HEIGHT="1000"><PrintSpace>'
        f"<TextBlock>{body}</TextBlock></PrintSpace></Page></Layout></alto>"
    ).encode()
