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
ENDINGS = ("ing", "ed", "ly", "tion", "s")
TOKEN = re.compile(r"\w+|[.,:;?!()“”\"%=]")
MAX_TOKENS_A_PAGE = 500


def word_pairs(texts: Sequence[str]) -> dict[str, int]:
    """Counts of the shapes, and of their pairs, such as "we -ed"."""
    tokens = [token for text in texts for token in TOKEN.findall(text)[:MAX_TOKENS_A_PAGE]]
    known = {token: _shape(token) for token in set(tokens)}
    shapes = [known[token] for token in tokens]
    return dict(Counter([*shapes, *map(" ".join, pairwise(shapes))]))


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
