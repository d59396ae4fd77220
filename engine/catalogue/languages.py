"""Languages as catalogues code them, and the articles that they skip in filing."""

from dataclasses import dataclass
from functools import lru_cache

import regex

# By bibliographic code. Words that often open a title as something else, such as the French "des",
# are left out.
ARTICLES = {
    "cat": "el els la les l' un una",
    "dan": "den det de en et",
    "dut": "de het een 't",
    "eng": "the a an",
    "fre": "le la les l' un une",
    "ger": "der die das ein eine",
    "hun": "a az egy",
    "ita": "il lo la i gli le l' un uno una un'",
    "nor": "den det de en ei et",
    "por": "o a os as um uma",
    "spa": "el la los las un una",
    "swe": "den det de en ett",
    "wel": "y yr",
}
# The one article that is safe to skip in a title of unknown language.
ARTICLE_OF_UNKNOWN = "the"
FIRST_WORD = regex.compile(r"[^\w']*(?P<word>'?\p{L}+(?:'|(?=\s)))\W*(?=\w)")


@dataclass(frozen=True)
class Language:
    # ISO 639-2/B, which MARC uses: "ger", not "deu". For a language that has none, that of its
    # macrolanguage, or "und".
    bibliographic: str
    # The ISO 639-3 code, if it says more than that.
    finer: str = ""


@lru_cache(maxsize=256)
def language_of(code: str) -> Language | None:
    """From a code of any part of ISO 639. None if there is no such code."""
    from iso639 import Lang, is_language

    if not is_language(code, ("pt1", "pt2b", "pt2t", "pt3")):
        return None
    found = Lang(code)
    if found.pt2b:
        return Language(found.pt2b)
    macro = found.macro()
    return Language((macro and macro.pt2b) or "und", found.pt3)


def nonfiling_length(title: str, language_code: str) -> int:
    """The length of an opening article, with the marks and spaces before the first filing word."""
    language = language_of(language_code)
    articles = ARTICLES.get(language.bibliographic, "") if language else ARTICLE_OF_UNKNOWN
    opening = FIRST_WORD.match(title.replace("’", "'"))
    return opening.end() if opening and opening["word"].lower() in articles.split() else 0
