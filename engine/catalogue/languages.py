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
# The one article that is safe to skip whatever the language of the text.
ALWAYS_AN_ARTICLE = "the"
# The standard knows these only with their dates.
PLAIN_NAMES = {"greek": "el", "modern greek": "el", "ancient greek": "grc"}
CODE_PARTS = ("pt1", "pt2b", "pt2t", "pt3")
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

    if not is_language(code, CODE_PARTS):
        return None
    found = Lang(code)
    if found.pt2b:
        return Language(found.pt2b)
    macro = found.macro()
    return Language((macro and macro.pt2b) or "und", found.pt3)


def language_name(code: str) -> str:
    """In English, without the standard's remarks such as "(1453-)". An unknown code stays."""
    from iso639 import Lang

    return Lang(code).name.partition(" (")[0] if language_of(code) else code


def language_code(typed: str) -> str | None:
    """From a code, which is kept, or from an English name, in any letter case."""
    from iso639 import Lang, is_language

    if language_of(typed.lower()):
        return typed.lower()
    for name in (typed, typed.title(), f"{typed.title()} (macrolanguage)"):
        if is_language(name, ("name", "other_name")):
            found = Lang(name)
            return found.pt1 or found.pt2b or found.pt3 or None
    return PLAIN_NAMES.get(typed.lower())


def shortest_code(code: str) -> str:
    """ "de" for "ger", as suggestions have it."""
    from iso639 import Lang

    return Lang(code).pt1 or code if language_of(code) else code


def nonfiling_length(title: str, language_code: str) -> int:
    """The length of an opening article, with the marks and spaces before the first filing word."""
    language = language_of(language_code)
    articles = ARTICLES.get(language.bibliographic, "") if language else ""
    articles += f" {ALWAYS_AN_ARTICLE}"
    opening = FIRST_WORD.match(title.replace("’", "'"))
    return opening.end() if opening and opening["word"].lower() in articles.split() else 0
