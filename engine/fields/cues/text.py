"""What a fragment's text shows by itself."""

from collections.abc import Iterator
from functools import lru_cache
from itertools import chain

import regex

from engine.fields.cues.bands import Bands, Counts

LETTERS = regex.compile(r"[\p{L}\p{M}\u200c\u200d]+")
LAST_LETTERS = regex.compile(LETTERS.pattern, regex.REVERSE)
DIGIT = regex.compile(r"\d")
SIGN = regex.compile(r"[^\w\s]")
MONTH = (
    r"(?i:jan(?:uary)?|feb(?:ruary)?|mar(?:ch)?|apr(?:il)?|may|june?|july?|aug(?:ust)?"
    r"|sep(?:t|tember)?|oct(?:ober)?|nov(?:ember)?|dec(?:ember)?)"
)
AMOUNT = regex.compile(r"(?<![\d.,])(\d{1,3}(?:[.,]\d{3}){1,4}|\d{1,12}) ?[.,] ?(\d\d)(?![.,]?\d)")
# Every repeat is bounded, so that a search takes time in proportion to the text.
KINDS = {
    "a year": regex.compile(r"\b(?:1[5-9]|20)\d\d\b"),
    "a month": regex.compile(rf"(?<!\p{{L}}){MONTH}(?!\p{{L}})"),
    "a date": regex.compile(
        r"(?<!\d)(?:[0-3]?\d ?([-/.]) ?[0-3]?\d ?\1 ?(?:19|20)?\d\d"
        r"|(?:19|20)\d\d([-/.])[01]?\d\2[0-3]?\d"
        rf"|[0-3]?\d[-/. ]{{0,2}}{MONTH}[-/., ]{{0,2}}(?:19|20)?\d\d"
        rf"|{MONTH}\.? [0-3]?\d, ?(?:19|20)\d\d)(?!\d)"
    ),
    "something like a date": regex.compile(r"\w/\w\w?/\w\w|\d[-/]20[0-3]\d\b"),
    "a time of day": regex.compile(r"(?<!\d)[0-2]?\d ?: ?[0-5]\d(?!\d)"),
    "an amount": AMOUNT,
    "an e-mail address": regex.compile(r"\S ?@ ?[\w-]{1,40}\.\w"),
    "a web address": regex.compile(r"(?i)https?:|ftp:|\bwww\.|\.html?\b"),
    "a telephone number": regex.compile(r"\d{2,4}\)?[- .]{1,2}\d{3,4}[- .]?\d{4}\b"),
    "a postcode": regex.compile(r"\b(?:\d{5,6}|\p{Lu}{1,2}\d\w? \d\p{Lu}[\p{Lu}\d])\b"),
    "an initial": regex.compile(r"(?<![\w.])\p{Lu}\. ?\p{Lu}"),
    "a code of letters and digits": regex.compile(r"\p{Lu}[-/]?\d\d|\d\d-?\p{Lu}"),
}
OUTLINE_TOKEN = regex.compile(r"(\p{Lu}\p{Ll}+)|(\p{Lu}{2,})|(\p{Lu})|([\p{L}\p{M}]+)|(\d+)|\S")
OUTLINE_CODES = dict(enumerate(["Aa", "AA", "A", "a", "9"], 1))
OUTLINE_TOKENS = 6
PIECE_CHARS = (3, 4)

WORD_COUNT = Counts("has {}", "word", 1, 2, 3, 4, 5, 7, 9, 12, 16)
LENGTH = Counts("has {}", "character", 3, 6, 10, 16, 25, 40, 60, 80)
DIGITS = Bands("is {} digits", 0.01, 0.1, 0.25, 0.5, 0.75, style=".0%")
CAPITALS = Bands("is {} capitals", 0.01, 0.08, 0.2, 0.5, 0.75, style=".0%")
CAPITALISED = Bands("has capitals at the start of {} of its words", 0.2, 0.5, 0.75, 1, style=".0%")


def words(text: str) -> list[str]:
    return list(map(str.lower, LETTERS.findall(text)))


def first_word(text: str) -> list[str]:
    return [found[0].lower()] if (found := LETTERS.search(text)) else []


def last_word(text: str) -> list[str]:
    return [found[0].lower()] if (found := LAST_LETTERS.search(text)) else []


def word_regex(word: str) -> str:
    return rf"(?<!\p{{L}})(?i:{word})(?!\p{{L}})"


def pieces(text: str) -> list[str]:
    """Runs of letters, which survive where OCR has spoilt the word. A space is a word's edge."""
    return list(chain.from_iterable(map(_pieces_of, words(text))))


@lru_cache(maxsize=50_000)
def _pieces_of(word: str) -> tuple[str, ...]:
    edged = f" {word} "
    return tuple(
        edged[at : at + size] for size in PIECE_CHARS for at in range(len(edged) - size + 1)
    )


# Each text is asked twice: for itself, and for its place in the document. The second round
# gains only if all of the first is still held, so this fits the largest set that the site takes.
@lru_cache(maxsize=200_000)
def kinds(text: str) -> tuple[str, ...]:
    return tuple(name for name, expression in KINDS.items() if expression.search(text))


def last_amount(text: str) -> int | None:
    """In hundredths."""
    found = AMOUNT.findall(text)
    return int("".join(DIGIT.findall("".join(found[-1])))) if found else None


def form(text: str) -> Iterator[str]:
    """Its length, case and punctuation."""
    length, found = max(len(text), 1), LETTERS.findall(text)
    yield WORD_COUNT(len(text.split()))
    yield LENGTH(len(text))
    yield DIGITS(sum(map(str.isdigit, text)) / length)
    yield CAPITALS(sum(map(str.isupper, text)) / length)
    if found:
        yield CAPITALISED(sum(word[0].isupper() for word in found) / len(found))
    yield from (f"has the sign “{sign}”" for sign in SIGN.findall(text))
    if text:
        yield f"starts with {_character_words(text[0])}"
        yield f"ends with {_character_words(text[-1])}"


def outline(text: str) -> list[str]:
    """That of “Ann B. Smith” is “Aa A . Aa”. Repeats are dropped."""
    codes: list[str] = []
    for token in OUTLINE_TOKEN.finditer(text):
        code = OUTLINE_CODES.get(token.lastindex, token[0])
        if code not in codes[-1:]:
            codes.append(code)
        if len(codes) > OUTLINE_TOKENS:
            return [" ".join([*codes[:-1], "…"])]
    return [" ".join(codes)]


def _character_words(character: str) -> str:
    if character.isdigit():
        return "a digit"
    if character.isupper():
        return "a capital"
    return "a letter that is no capital" if LETTERS.match(character) else f"“{character}”"
