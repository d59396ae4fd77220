"""Which way a text is written."""

import re

# The blocks that Unicode keeps for scripts that are written from the right.
LEFTWARD = re.compile("[\u0590-\u08ff\ufb1d-\ufefc\U00010800-\U00010fff\U0001e800-\U0001efff]")


def runs_leftwards(text: str) -> bool:
    """By most of its letters: the first may be misread, or begin a reference or a quotation."""
    if not LEFTWARD.search(text):
        return False
    leftward = [is_leftward(character) for character in text if character.isalpha()]
    return 2 * sum(leftward) > len(leftward)


def is_leftward(character: str) -> bool:
    return bool(LEFTWARD.match(character))
