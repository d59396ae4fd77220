"""The abstract and the keywords, each found by its heading."""

import regex

from engine.records import cues
from engine.records.front import Front
from engine.records.lines import Line, joined, value_at
from engine.records.suggestion import LIKELY, SEPARATOR, SURE, Value

AFTER_HEADING = regex.compile(r"\s*[:：.—–\]】-]+\s*|\W*$")
# What shows that the text has begun, where no sign follows its heading.
ABSTRACT_BEGINS = regex.compile(r"\s+(?=\p{Lu}\S* \p{Ll}|\p{Lo}.{20})")
KEYWORDS_BEGIN = regex.compile(r"\s+(?=.*[,;·，；、،])")
FIRST_SECTION = regex.compile(r"(?:1|I)\.?(?:\s+[\p{Lu}\p{Lo}]|$)")
RIGHTS_AFTER = regex.compile(r"(?<=\.) (?:c ?)?(?:©|⃝|Copyright|\bc\b)\W*\d{4}.{0,150}$")
KEYWORD_SEPARATORS = (r"[;；؛·•|]", r"[,，、،]", r"\s[-–—/]\s|—|\.\s")
SENTENCE_END = regex.compile(r"[.?!。।؟][\"”’)\]\d]*$")

# A thesis repeats its title and author between the heading and the text.
MAX_LINES_TO_PROSE = 14
MIN_CASELESS_PROSE = 24
MIN_ABSTRACT_WORDS, MAX_ABSTRACT_WORDS = 20, 700
MAX_KEYWORD_LINES, MAX_KEYWORD_WORDS = 4, 8


def find_abstract(front: Front) -> Value | None:
    for heading in front.lines:
        if not (start := _after(cues.ABSTRACT, heading.text)):
            continue
        is_run_in = start < len(heading.text)
        first = heading if is_run_in else _first_prose(heading)
        if first is None:
            continue
        lines = _passage(first)
        text = joined(lines, front.words.__contains__)
        text = RIGHTS_AFTER.sub("", without_heading(text) if is_run_in else text)
        if MIN_ABSTRACT_WORDS <= cues.word_count(text) <= MAX_ABSTRACT_WORDS:
            # At the foot of a page it may go on overleaf.
            is_whole = SENTENCE_END.search(text) and lines[-1].below
            return value_at(text, SURE if is_whole else LIKELY, lines)
    return None


def find_keywords(front: Front) -> Value | None:
    for heading in front.lines:
        if not (start := _after(cues.KEYWORDS, heading.text)):
            continue
        first = heading if start < len(heading.text) else heading.below
        if first is None:
            continue
        lines = _passage(first)[:MAX_KEYWORD_LINES]
        widest = max(line.box.width for line in lines)
        last = next((line for line in lines if _ends_list(line, widest)), lines[-1])
        lines = lines[: lines.index(last) + 1]
        keywords = _split(without_heading(joined(lines)))
        if keywords and all(len(one.split()) <= MAX_KEYWORD_WORDS for one in keywords):
            is_closed = last.text.endswith((".", "。")) and (
                not last.below or _starts_section(last.below)
            )
            confidence = SURE if keywords[1:] and is_closed else LIKELY
            return value_at(SEPARATOR.join(keywords), confidence, lines)
    return None


def without_heading(text: str) -> str:
    return text[_after(cues.ABSTRACT, text) or _after(cues.KEYWORDS, text) :]


def _after(heading: cues.Cue, text: str) -> int:
    """Where the text after this heading begins, or 0 if it has none."""
    found = None if text[:1].islower() else heading.starts(text)
    if found is None:
        return 0
    begins = ABSTRACT_BEGINS if heading is cues.ABSTRACT else KEYWORDS_BEGIN
    gap = AFTER_HEADING.match(text, found.end) or begins.match(text, found.end)
    return gap.end() if gap else 0


def _ends_list(line: Line, widest: float) -> bool:
    is_short = line.box.width < 0.7 * widest and not line.text.endswith((",", ";", "-"))
    return is_short or line.text.endswith(".")


def _split(text: str) -> list[str]:
    separator = next((one for one in KEYWORD_SEPARATORS if regex.search(one, text)), "$")
    parts = (part.strip(" .,。").removeprefix("and ") for part in regex.split(separator, text))
    return [part for part in parts if part]


def _first_prose(heading: Line) -> Line | None:
    line = heading.below
    for _ in range(MAX_LINES_TO_PROSE):
        # A leader of dots means that this is the table of contents.
        if line is None or cues.is_heading(line.text) or cues.LEADER.search(line.text):
            return None
        words = line.text.split()
        is_prose = sum(map(str.islower, words)) >= max(3, 0.4 * len(words))
        is_prose |= len(regex.findall(r"\p{Lo}", line.text)) > MIN_CASELESS_PROSE
        if is_prose and not cues.SUBMISSION.is_in(line.text):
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
            goes_on &= last.gap_to(below) < usual_gap + 1.2 and cues.word_count(below.text) > 3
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
    text = line.text
    if _after(cues.ABSTRACT, text) or _after(cues.KEYWORDS, text) or FIRST_SECTION.match(text):
        return True
    return not text[0].islower() and bool(cues.is_heading(text) or cues.AFTER_ABSTRACT.starts(text))
