"""Cuts a line into the personal names that it prints."""

from collections.abc import Iterator
from functools import lru_cache

import regex

from engine.records import cues
from engine.records.phrases import UNSPACED

NAME_WORD = regex.compile(r"(?:d['’]|[ae]l-)?[\p{Lu}\p{Lo}][\p{L}\p{M}\ufffd\u200c\u200d.'’‐-]*")
_SUFFIX = r"(?:Jr|Sr|JR|SR|II|III)\b\.?"
SUFFIX = regex.compile(rf", {_SUFFIX}$")
# Signs, the marks that point to an affiliation, and a change of script.
BETWEEN_NAMES = regex.compile(
    rf",(?! ?{_SUFFIX})|[;:&·•|()\[\]<>/\d!?”\"，、；：（）،؛*\p{{No}}\p{{So}}]|\s[-–—]\s"
    rf"|(?<![.{UNSPACED}\s])\s{{2,}}(?=\S+\s+\S)"
    rf"|(?<=[{UNSPACED}])\s*(?=\p{{Latin}})|(?<=\p{{Latin}})\s*(?=[{UNSPACED}])"
)
SURNAME_FIRST = regex.compile(
    r"(?:\p{Ll}{2,3} )*\p{Lu}[\p{L}'’-]+(?: \p{Lu}[\p{L}'’-]+)?, \p{Lu}\.(?:[ -]?\p{Lu}\.)*"
)
ONE_INVERTED = regex.compile(r"\p{Lu}[\p{L}'’-]+, (\p{Lu}[\p{L}-]+)(?: \p{Lu}[\p{L}.]*)?")
UNSPACED_WORDS = regex.compile(rf"[{UNSPACED}々・ ]+")
INITIAL = regex.compile(r"\b\p{Lu}\b")
# Two words with capitals, a word after a label, or a script that has no capitals.
MAY_HOLD_NAME = regex.compile(
    r"\p{Lu}\S*\s(?:\S{1,5}\s){0,3}\W*\p{Lu}|\p{Lo}|^\S+(?: \S+)? \S+$|\.\p{Lu}"
)
DOTTED_INITIAL = regex.compile(r"\b\p{Lu}\.")
AFTER_HONORIFIC = regex.compile(r"[.\s-]+")
# Such as the "rer. nat." of a German doctorate.
SMALL_ABBREVIATION = regex.compile(r"\p{Ll}{2,4}\.\s*")
LAST_STOP = regex.compile(r"(?<=\p{L}{3})[.'’]+$")
LATIN = regex.compile(r"\p{Latin}")
MOST_WORDS, MOST_CHARACTERS = 6, 6
LONGEST_BYLINE = 250
NOT_A_PERSON = cues.INSTITUTION | cues.PUBLISHER | cues.THESIS | cues.BANNER
# A person may be called Church, Page or Bill, but then has a given name or an initial.
SELDOM_A_PERSON = (
    cues.OTHER_ROLE | cues.ORGANISATION | cues.TEAM | cues.KIND | cues.SERIAL | cues.NUMBERED
)
LABEL = cues.BY | cues.COPYRIGHT | cues.CONTRIBUTED


@lru_cache(maxsize=2048)
def parts_of(text: str) -> tuple[str, ...]:
    """The stretches between signs, labels and conjunctions, without titles and degrees."""
    inverted = SURNAME_FIRST.findall(text)
    if inverted and not regex.search(r"\p{Lu}", SURNAME_FIRST.sub("", text)):
        return tuple(inverted)
    if (found := ONE_INVERTED.fullmatch(text)) and cues.GIVEN_NAME.is_all(found[1]):
        return (text,)
    pieces = (" ".join(piece.split()) for piece in BETWEEN_NAMES.split(_without_labels(text)))
    parts = (_bare(part) for piece in pieces for part in _between_conjunctions(piece))
    return tuple(part for part in parts if len(part) > (1 if cues.IS_UNSPACED.match(part) else 2))


@lru_cache(maxsize=2048)
def names_in(text: str) -> list[str]:
    if len(text) > LONGEST_BYLINE or not MAY_HOLD_NAME.search(text):
        return []
    parts = parts_of(text)
    whole = list(map(is_name, parts))
    # A single word is a name only among others, or after a label.
    singles = [bool(NAME_WORD.fullmatch(part)) and _may_be_person(part) for part in parts]
    is_list = sum(whole) >= 2 and all(map(max, whole, singles)) and sum(singles) == 1
    takes_single = (is_list and (whole[-1] or not text[-1].isalpha())) or (
        len(parts) == 1 and cues.starts_with_by(text) and not cues.PARTICLE.starts(text)
    )
    return [
        part
        for part, is_whole, is_single in zip(parts, whole, singles, strict=True)
        if is_whole or (is_single and takes_single)
    ]


@lru_cache(maxsize=2048)
def looks_like_a_name(text: str) -> bool:
    """Whether it starts with a name that has a known given name, family name or initial."""
    names = names_in(text) if cues.GIVEN_NAME.is_in(text) or has_name_sign(text) else []
    return bool(names and names[0] == parts_of(text)[0] and has_name_sign(names[0]))


def has_name_sign(text: str) -> bool:
    return bool(
        cues.GIVEN_NAME.starts(text)
        # Patronymics, and the commonest family names of Hindi and Arabic, come later.
        or (not LATIN.search(text) and cues.GIVEN_NAME.is_in(text))
        or cues.FAMILY_NAME.starts(text)
        or DOTTED_INITIAL.search(text)
    )


def is_name(text: str) -> bool:
    if UNSPACED_WORDS.fullmatch(text):
        most = 4 if " " not in text and "・" not in text else 2 * MOST_CHARACTERS
        return 2 <= len(text) <= most + bool(cues.FAMILY_NAME.starts(text)) and _may_be_person(text)
    if SURNAME_FIRST.fullmatch(text) or ONE_INVERTED.fullmatch(text):
        return True
    words = SUFFIX.sub("", text).split()
    if len(words) < 2:
        return False
    full = [word for word in words if NAME_WORD.fullmatch(word)]
    return (
        2 <= len(full) <= MOST_WORDS
        and (words[0], words[-1]) == (full[0], full[-1])
        and all(word in full or cues.PARTICLE.is_all(word) for word in words)
        and not regex.search(r" in \p{Lu}", text)
        and not any(map(_is_small_word, full))
        and not regex.match(r"(?:An?|AN|I) \w+$", text)
        and not text.endswith(("-", ".."))
        and not cues.SALUTATION.starts(text)
        and bool(regex.search(r"[\p{L}\p{M}]{2}", text))
        and _may_be_person(text)
    )


def _is_small_word(word: str) -> bool:
    return word.lower() in ("of", "the", "for") or (
        not regex.match(r"\p{Lu}", word) and cues.SMALL_WORD.is_all(word)
    )


def _may_be_person(text: str) -> bool:
    if NOT_A_PERSON.is_in(text) or cues.has_legal_form(text) or cues.is_heading(text):
        return False
    if cues.QUALIFICATION.is_all(text) or (cues.AUTHOR | cues.OTHER_ROLE).is_all(text):
        return False
    return has_name_sign(text) or not SELDOM_A_PERSON.is_in(text)


def _without_labels(text: str) -> str:
    """Each "by", "Author" and "Copyright" gives way to a separator."""
    for start, end in reversed(LABEL.all_in(text)):
        is_inside_name = start > 0 and cues.PARTICLE.is_all(text[start:end])
        if not is_inside_name and not regex.match(r"[-'’]", text[end:]):
            text = f"{text[:start]}{';' * (end - start)}{text[end:]}"
    return text


def _between_conjunctions(text: str) -> Iterator[str]:
    if UNSPACED_WORDS.fullmatch(text):
        yield from _unspaced_names(text)
        return
    words, start = text.split(), 0
    for place, word in enumerate(words):
        if _is_conjunction(word):
            # "Ortega y Gasset" is one name, and "Ana Ruiz y Luis Gil" two.
            if place == 0 or not cues.PARTICLE.is_all(word) or len(words) - place > 2:
                yield " ".join(words[start:place])
                start = place + 1
        # Arabic writes its "and" as the first letter of the next word.
        elif word[0] == "و" and place - start > 1 and cues.GIVEN_NAME.is_all(word[1:]):
            yield " ".join(words[start:place])
            words[place], start = word[1:], place
    yield " ".join(words[start:])


def _is_conjunction(word: str) -> bool:
    """As "and" and "UND" are, and the names "Dan" and "E." are not."""
    is_like_a_name = "." in word or (word.istitle() and word != "And")
    return cues.CONJUNCTION.is_all(word) and not is_like_a_name


def _unspaced_names(text: str) -> list[str]:
    """A space may part two names, or the two halves of one."""
    names: list[str] = []
    for word in text.split():
        last = names[-1] if names else ""
        is_half = cues.FAMILY_NAME.is_all(last) or not cues.FAMILY_NAME.starts(word)
        if len(last) == 1:
            names[-1] += word
        elif last and " " not in last and is_half and len(last + word) <= MOST_CHARACTERS:
            names[-1] += f" {word}"
        else:
            names.append(word)
    return names


def _bare(part: str) -> str:
    while True:
        title = cues.HONORIFIC.starts(part)
        found = AFTER_HONORIFIC.match(part, title.end) if title else None
        if not (found := found or SMALL_ABBREVIATION.match(part)):
            break
        part = part[found.end() :]
    while (degree := cues.QUALIFICATION.ends(part)) and len(part[: degree.start].split()) != 1:
        part = part[: degree.start].rstrip()
    return LAST_STOP.sub("", part)
