import pytest

from engine.geometry import Box, Size
from engine.text.choice import choose, needs_ocr
from engine.text.documents import PageText
from engine.text.layer import Block, Gap, Layer, Line, Source, Span, Word

PROSE = "The harbour master kept the tide tables of each quay in a ledger of its own."
NOISE = "xqz vvk jjw qqp " * 5
BODY, FOOT = Box(0.2, 0.4, 0.8, 0.5), Box(0.2, 0.95, 0.8, 0.98)


def layer(text, source, gap=Gap.NONE, box=BODY):
    words = tuple(Word(word, box) for word in text.split())
    return Layer((Block((Line(text, box, words),)),), source, gap=gap)


LAYERS = {
    "type": layer(PROSE, Source.PDF),
    "bare": Layer(source=Source.PDF, gap=Gap.NO_TEXT),
    "stamp": layer("Digitised by the library", Source.PDF, Gap.UNCOVERED, FOOT),
    "garbled": layer(NOISE, Source.PDF, Gap.GARBLED),
    "scraps": Layer(
        (Block(tuple(Line(one, BODY, (), (Span(one, "T1", 0.12),)) for one in PROSE.split())),),
        Source.PDF,
        gap=Gap.GARBLED,
    ),
    "hidden": layer(PROSE, Source.PDF_OCR),
    "alto": layer(PROSE, Source.FILE),
    "later-alto": layer(PROSE, Source.FILE),
    "txt": Layer.of_text(PROSE),
    "empty-txt": Layer.of_text("\n"),
    "ocr": layer(PROSE, Source.OCR),
    "later-ocr": layer(PROSE, Source.OCR),
    "noisy-ocr": layer(NOISE, Source.OCR),
    "ocr-of-stamp": layer("Digitised by the library", Source.OCR, box=FOOT),
}


def named(names):
    return tuple(LAYERS[name] for name in names.split())


@pytest.mark.parametrize(
    ("names", "in_use"),
    [
        ("type alto ocr", "type"),
        ("hidden alto", "alto"),
        ("hidden ocr", "hidden"),
        ("alto ocr", "alto"),
        ("alto txt", "alto"),
        ("alto later-alto", "later-alto"),
        ("empty-txt ocr", "ocr"),
        ("bare ocr later-ocr", "later-ocr"),
        ("garbled ocr", "ocr"),
        ("garbled noisy-ocr", "garbled"),
        ("scraps ocr", "ocr"),
        ("stamp ocr", "ocr"),
        ("stamp ocr-of-stamp", "stamp"),
    ],
)
def test_the_layer_in_use_is_the_most_trustworthy(names, in_use):
    assert choose(named(names)) is LAYERS[in_use]


def test_only_a_page_without_usable_text_needs_ocr_and_only_once():
    assert all(needs_ocr(named(one)) for one in ("", "bare", "stamp", "garbled", "empty-txt"))
    assert not any(needs_ocr(named(one)) for one in ("type", "hidden", "stamp txt", "bare ocr"))


def test_an_editors_choice_holds_even_for_a_layer_that_looks_garbled():
    page = PageText(Size(600, 800), named("garbled ocr"), chosen=LAYERS["garbled"])
    assert (page.layer, page.is_usable, page.needs_ocr) == (LAYERS["garbled"], True, False)
