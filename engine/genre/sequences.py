"""A text's style without its subject: function words stay, and other words become shapes."""

import re
from collections import Counter
from collections.abc import Sequence
from itertools import pairwise

FUNCTION_WORDS = frozenset(
    re.findall(
        r"\w+",
        """a about after all also an and any are as at be because been before but by can could did
        do each for from had has have he her here his how however i if in into is it its may me
        more must my no not now of on one only or other our out please shall she should so some
        such than that the their them then there these they this those thus to up us very was we
        were what when where which while who why will with would you your""",
    )
)
# The like in other languages of the Latin alphabet, without those that English shares.
FOREIGN_FUNCTION_WORDS = frozenset(
    re.findall(
        r"\w+",
        """der die das und ist nicht mit von zu den für auf ein eine im wir sie oder le les des et
        est une du dans pour que qui sur au pas la de el los las y en por con para una del il di
        che è della não os uma em het een van voor niet og av til det som på att och för się nie
        że jest na je se ja ei bir ve yang dan ut""",
    )
)
LAST_LATIN_LETTER = "\u024f"
# Fewer foreign words than this are names and quotations.
MIN_FOREIGN_SHARE = 0.05
ENDINGS = ("ing", "ed", "ly", "tion", "s")
TOKEN = re.compile(r"\w+|[.,:;?!()“”\"%=]")
MAX_TOKENS_A_PAGE = 500


def word_pairs(texts: Sequence[str]) -> dict[str, int]:
    """Counts of the shapes, and of their pairs, such as "we -ed"."""
    tokens = [token for text in texts for token in TOKEN.findall(text)[:MAX_TOKENS_A_PAGE]]
    known = {token: _shape(token) for token in set(tokens)}
    shapes = [known[token] for token in tokens]
    return dict(Counter([*shapes, *map(" ".join, pairwise(shapes))]))


def looks_foreign(words: Counter[str]) -> bool:
    """Whether other scripts and other languages' function words outnumber the English ones."""
    foreign = sum(
        count
        for word, count in words.items()
        # A letter by itself may be a mathematical symbol.
        if word in FOREIGN_FUNCTION_WORDS or word[1:2] > LAST_LATIN_LETTER
    )
    english = sum(words[word] for word in FUNCTION_WORDS)
    return foreign > max(english, MIN_FOREIGN_SHARE * words.total())


def _shape(token: str) -> str:
    if (lower := token.lower()) in FUNCTION_WORDS:
        return lower
    if not token[0].isalpha():
        return "#" if token[0].isalnum() else token[0]
    if token[0].isupper():
        return "XX" if token.isupper() else "Xx"
    for ending in ENDINGS:
        if token.endswith(ending):
            return f"-{ending}"
    return "xx"
