import base64

from hypothesis import given, settings
from hypothesis import strategies as st

from engine.geometry import Box
from engine.text.layer import Block, Gap, Layer, Line, Source, Span, Word
from engine.text.packing import STEPS, pack, rounded, unpack

# Sites hold layers packed like this. Never write it anew: add another if the format changes.
STORED = base64.b64decode(
    "eJxNjb9OwzAQxi0xgICBR4iOASRMlYJaKXkBNqZuxirBcdMIx478R4AQKy/BwNadBcHCUjEDAxIjA0iw9QkQdqhoPfi+"
    "+313952DUU4zDinU+WBbMQ0Yaq1yx7j2sMeN4TpjNup4Q2SycFkRpnPutkRmPaxKY0pZ9OdMNiz7pqy8aZ2WkCYxhiKr"
    "wz2lIlFaK3hk+WlYPxKKHRtICSGwp8e342se5T4bSycEJnEr6TaSYkK6OPZlF7cp9RU+rx4+7kffo0v4b/zB0NPpdjNH"
    "QEl+IO2J8nNzDsVg7JngTTj0ysor3N5pdbDVjuNBJgwPMVMn+SONSenF8tcC8m/pFaG1jclb0M+L4Y9eZmRzHaHDyfDR"
    "0/33m0DuVlZ/EMJPM/ILSSR//A=="
)
STORED_LAYER = Layer(
    (
        Block(
            (
                Line(
                    "Größe der",
                    Box(0.1, 0.2, 0.9, 0.25),
                    (Word("Größe", Box(0.1, 0.2, 0.5, 0.25), 0.96), Word("der", None)),
                    (
                        Span("Größe ", "Times", 12.5, bold=True),
                        Span("der", "Times", 9, italic=True),
                    ),
                ),
                Line("图书馆", words=(Word("图书", Box(0, 0, 1, 1)), Word("馆", None))),
            ),
            Box(0.1, 0.2, 0.9, 0.3),
        ),
        Block((Line("one\ntwo"),)),
    ),
    Source.PDF_OCR,
    producer="Tesseract 5",
    language="deu+lat",
    missing_language="chi_sim",
    turn=90,
    gap=Gap.UNCOVERED,
)

texts = st.text(max_size=6) | st.text("ab \n", max_size=6)
boxes = st.none() | st.builds(Box, *[st.integers(0, STEPS).map(lambda step: step / STEPS)] * 4)
words = st.builds(Word, texts, boxes, st.none() | st.floats(0, 1))
spans = st.builds(Span, texts, texts, st.floats(0, 99), st.booleans(), st.booleans())


def some(things):
    return st.lists(things, max_size=3).map(tuple)


@st.composite
def lines(draw):
    typeset = draw(some(spans))
    text = "".join(span.text for span in typeset) if typeset else draw(texts)
    return Line(text, draw(boxes), draw(some(words)), typeset)


layers = st.builds(
    Layer,
    some(st.builds(Block, some(lines()), boxes)),
    st.sampled_from(Source),
    producer=texts,
    turn=st.sampled_from([0, 90, 180, 270]),
    gap=st.sampled_from(Gap),
)


@settings(max_examples=settings.default.max_examples // 2)
@given(layers)
def test_a_layer_comes_back_as_it_was_packed(layer):
    bare = unpack(pack(layer), with_words=False)
    assert bare.blocks == tuple(
        block._replace(lines=tuple(line._replace(words=()) for line in block.lines))
        for block in layer.blocks
    )
    assert unpack(pack(layer)) == layer


def test_a_layer_that_a_site_has_stored_still_opens():
    assert unpack(STORED) == STORED_LAYER


def test_a_stored_layer_knows_the_shape_of_the_picture_that_it_was_made_from():
    layer = unpack(pack(Layer(size=(1980, 2339))))
    assert layer.is_of_another_shape(2164, 2448)
    assert not layer.is_of_another_shape(1000, 1170)
    assert not unpack(STORED).is_of_another_shape(2164, 2448)


def test_a_rounded_layer_is_the_one_that_would_be_stored():
    fine = Box(0.123456, 0.2, 0.654321, 0.25555)
    line = Line("a b", fine, (Word("a", fine, 0.5), Word("b", None)))
    layer = Layer((*STORED_LAYER.blocks, Block((line,), fine)), Source.OCR, turn=90)
    assert rounded(layer) == unpack(pack(layer)) != layer
