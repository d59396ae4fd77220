"""The abstract and the keywords, each found by its heading."""

import regex

from engine.records import cues
from engine.records.front import Front
from engine.records.lines import Line, joined, value_at
from engine.records.suggestion import LIKELY, SEPARATOR, SURE, Value

_ABSTRACT = (
    r"(?=\p{Lu})(?i:abstract|a b s t r a c t"
    r"|zusammenfassung|kurzfassung|résumé|resumen|resumo)"
)
ABSTRACT = regex.compile(
    rf"^{_ABSTRACT}(?:(?i: of (?:the )?(?:thesis|dissertation))?\W*$"
    r"|\s*[:.—–-]+\s*|\s+(?=\p{Lu}\S* \p{Ll}))"
)
KEYWORDS = regex.compile(
    r"^(?=\p{Lu})(?i:(?:additional )?key[ -]?words?(?: and phrases)?|index terms|schlagwörter"
    r"|schlüsselwörter|mots[ -]clés|palabras clave|palavras-chave)"
    r"(?:\s*[:.—–-]+\s*|\s*$|\s+(?=.*[,;·]))"
)
NEXT_SECTION = regex.compile(
    r"^(?:(?:1|I)\.?(?:\s+\p{Lu}|$)|©"
    r"|(?i:categories and subject|general terms|ccs concepts|jel\b|pacs\b"
    r"|copyright\b|permission to|doi\b|received\b|(?:thesis )?(?:supervisor|advisor):|e-?mail))"
)
RIGHTS_AFTER = regex.compile(r"(?<=\.) (?:c ?)?(?:©|⃝|Copyright|\bc\b)\W*\d{4}.{0,150}$")
KEYWORD_SEPARATORS = (r"[;·•|]", r",", r"\s[-–—/]\s|—|\.\s")
SENTENCE_END = regex.compile(r"[.?!][\"”’)\]\d]*$")

# A thesis repeats its title and author between the heading and the text.
MAX_LINES_TO_PROSE = 14
MIN_ABSTRACT_WORDS, MAX_ABSTRACT_WORDS = 20, 700
MAX_KEYWORD_LINES, MAX_KEYWORD_WORDS = 4, 8


def find_abstract(front: Front) -> Value | None:
    for heading in front.lines:
        if not (found := ABSTRACT.match(heading.text)):
            continue
        is_run_in = found.end() < len(heading.text)
        first = heading if is_run_in else _first_prose(heading)
        if first is None:
            continue
        lines = _passage(first)
        text = ABSTRACT.sub("", joined(lines)) if is_run_in else joined(lines)
        text = RIGHTS_AFTER.sub("", text)
        if MIN_ABSTRACT_WORDS <= len(text.split()) <= MAX_ABSTRACT_WORDS:
            return value_at(text, SURE if SENTENCE_END.search(text) else LIKELY, lines)
    return None


def find_keywords(front: Front) -> Value | None:
    for heading in front.lines:
        if not (found := KEYWORDS.match(heading.text)):
            continue
        first = heading if found.end() < len(heading.text) else heading.below
        if first is None:
            continue
        lines = _passage(first)[:MAX_KEYWORD_LINES]
        widest = max(line.box.width for line in lines)
        last = next((line for line in lines if _ends_list(line, widest)), lines[-1])
        lines = lines[: lines.index(last) + 1]
        keywords = _split(KEYWORDS.sub("", joined(lines)))
        if keywords and all(len(one.split()) <= MAX_KEYWORD_WORDS for one in keywords):
            return value_at(SEPARATOR.join(keywords), SURE if keywords[1:] else LIKELY, lines)
    return None


def _ends_list(line: Line, widest: float) -> bool:
    is_short = line.box.width < 0.7 * widest and not line.text.endswith((",", ";", "-"))
    return is_short or line.text.endswith(".")


def _split(text: str) -> list[str]:
    separator = next((one for one in KEYWORD_SEPARATORS if regex.search(one, text)), "$")
    parts = (part.strip(" .,").removeprefix("and ") for part in regex.split(separator, text))
    return [part for part in parts if part]


def _first_prose(heading: Line) -> Line | None:
    line = heading.below
    for _ in range(MAX_LINES_TO_PROSE):
        # A leader of dots means that this is the table of contents.
        if line is None or cues.HEADING.match(line.text) or regex.search(r"(\. ?){4}", line.text):
            return None
        words = line.text.split()
        is_prose = sum(map(str.islower, words)) >= max(3, 0.4 * len(words))
        if is_prose and not regex.search(r"(?i)fulfil+ment|for the degree|submitted", line.text):
            return line
        line = line.below
    return None


def _passage(first: Line) -> list[Line]:
    """A line and those under it, up to a heading, a change of type or a wide gap."""
    lines = [first]
    while (below := lines[-1].below) and not _starts_section(below):
        last = lines[-1]
        usual_gap = lines[0].gap_to(lines[1]) if lines[1:] else 1.0
        if SENTENCE_END.search(last.text):
            goes_on = last.has_type_of(below) and last.font == below.font
            goes_on &= last.gap_to(below) < usual_gap + 1.2 and len(below.text.split()) > 3
            # An abstract is often set narrower than the text that follows it.
            goes_on &= (
                below.box.width < 1.05 * max(line.box.width for line in lines) or not lines[2:]
            )
        else:
            goes_on = last.gap_to(below) < usual_gap + 0.8
        if not goes_on:
            break
        lines.append(below)
    return lines


def _starts_section(line: Line) -> bool:
    is_heading = not line.text[0].islower() and cues.HEADING.match(line.text)
    patterns = (KEYWORDS, ABSTRACT, NEXT_SECTION)
    return bool(is_heading or any(pattern.match(line.text) for pattern in patterns))
