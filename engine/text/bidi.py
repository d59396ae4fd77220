"""Which way a text is written."""

import regex

RIGHT_TO_LEFT = regex.compile(r"[\p{Bidi_Class=R}\p{Bidi_Class=AL}]")
LEFT_TO_RIGHT = regex.compile(r"\p{Bidi_Class=L}")


def runs_leftwards(text: str) -> bool:
    """By most of its letters: the first may be misread, or begin a reference or a quotation."""
    return len(RIGHT_TO_LEFT.findall(text)) > len(LEFT_TO_RIGHT.findall(text))
