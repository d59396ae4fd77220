"""Titles and subtitles: where one holds the other, and whether two titles are the same work's."""

import unicodedata

import regex
from rapidfuzz import fuzz

# The colon of "10:30" or of an address has no space after it. East Asian type needs none.
BEFORE_SUBTITLE = regex.compile(r"(?<=\S)\s*(?::\s+|：\s*)(?=\S)")
ANY_BREAK = regex.compile(r"(?<=\S)\s*(?:[:.;,]\s+|：\s*|\s[-–—]\s+|—+)(?=\S)|(?<=[?!])\s+")
# Out of 100. From the first, two texts differ by slips of typing or OCR. Under the second, no
# stretch of one resembles the other.
SAME, RELATED = 88, 70
# Shorter words, such as "the" and "of", are in any two titles.
TELLING_LETTERS = 4


def title_parts(title: str, subtitle: str) -> tuple[str, str]:
    """Each said once, though the title may have been stored with its subtitle."""
    if not subtitle:
        main, *rest = BEFORE_SUBTITLE.split(title, maxsplit=1)
        return main, "".join(rest)
    wanted = _letters(subtitle)
    for mark in ANY_BREAK.finditer(title):
        if _is_same(_letters(title[mark.end() :]), wanted):
            return title[: mark.start()], subtitle
    if title.endswith(f" {subtitle}"):
        return title.removesuffix(subtitle).rstrip(), subtitle
    return title_parts(title, "") if _repeats(title, subtitle) else (title, subtitle)


def full_title(title: str, subtitle: str) -> str:
    if not (title and subtitle):
        return title
    main, rest = title_parts(title, subtitle)
    return f"{main}{'' if main.endswith(('?', '!', ':')) else ':'} {rest}" if rest else main


def has_room_for(title: str, subtitle: str) -> bool:
    """Whether the title has neither this subtitle nor one of its own."""
    return not BEFORE_SUBTITLE.search(title) and title_parts(title, subtitle) == (title, subtitle)


def plainly_differ(one: str, other: str) -> bool:
    """Not for a subtitle, letter case, spelling or word order, nor for a romanised title."""
    mains = [title_parts(title, "")[0] for title in (one, other)]
    if _script(one) != _script(other) or _is_same(*map(_letters, mains)):
        return False
    fewer, more = sorted(
        (
            {word for word in _words(title) if len(word) >= TELLING_LETTERS}
            for title in (one, other)
        ),
        key=len,
    )
    if fewer and len(fewer & more) > len(fewer) / 2:
        return False
    return fuzz.partial_ratio(_letters(one), _letters(other)) < RELATED


def is_printed_in(title: str, text: str) -> bool:
    main, letters = _letters(title_parts(title, "")[0]), _letters(text)
    return len(letters) >= len(main) and fuzz.partial_ratio(main, letters) >= SAME


def _repeats(title: str, subtitle: str) -> bool:
    words, wanted = " ".join(_words(title)), " ".join(_words(subtitle))
    tail = " ".join(_words(title_parts(title, "")[1]))
    # Scripts without spaces have no word for the subtitle to begin at.
    space = "" if _script(subtitle) == "CJK" else " "
    return bool(wanted) and (f" {words}".endswith(space + wanted) or f" {wanted} " in f" {tail} ")


def _is_same(one: str, other: str) -> bool:
    """Part 1 is not part 2, however long their titles are."""
    has_same_numbers = regex.findall(r"\d+", one) == regex.findall(r"\d+", other)
    return has_same_numbers and fuzz.ratio(one, other) >= SAME


def _words(text: str) -> list[str]:
    plain = regex.sub("[\u0300-\u036f]", "", unicodedata.normalize("NFKD", text.casefold()))
    return regex.findall(r"\w+", plain)


def _letters(text: str) -> str:
    return "".join(_words(text))


def _script(text: str) -> str:
    """That of most of its letters."""
    names = [unicodedata.name(one, "").partition(" ")[0] for one in text if one.isalpha()]
    names = ["CJK" if name in ("HIRAGANA", "KATAKANA") else name for name in names]
    return max(sorted(set(names)), key=names.count, default="")
