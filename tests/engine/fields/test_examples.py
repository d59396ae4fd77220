from engine.fields.examples import CONTEXT_CHARS, Example, feature_examples
from engine.patterns.elements import Element, Kind
from engine.patterns.features import Feature
from engine.text.fragments import Fragment

BY = (Element(Kind.WORD, "by"),)


def signed(*authors):
    return [
        Fragment(f"d{number}", text, label)
        for number, author in enumerate(authors)
        for text, label in [("Written by", "other"), (author, "author")]
    ]


def test_a_neighbours_examples_show_the_line_that_it_speaks_about():
    feature = Feature(BY, offset=-1, support=3, label="author", relevance=1, favours=True)
    (examples,) = feature_examples([feature], signed("Ann", "Ann", "B" * 100))
    assert examples == [
        Example("d0", "Written ", "by", "", "Ann"),
        Example("d2", "Written ", "by", "", "B" * CONTEXT_CHARS + "…"),
    ]


def test_a_lines_own_match_is_shown_alone_and_once():
    feature = Feature(BY, offset=0, support=2, label="author", relevance=1, favours=False)
    assert feature_examples([feature], signed("Ann", "Bo")) == [
        [Example("d0", "Written ", "by", "")]
    ]
