"""The publisher, the place, the journal and the rights that a document states."""

from collections.abc import Iterator, Sequence

import regex

from engine.records import cues
from engine.records.dates import dates_in, without_dates
from engine.records.front import Front
from engine.records.lines import Line, joined, value_at
from engine.records.opening import is_prose
from engine.records.organisations import BETWEEN_PARTS, copyright_holder, trimmed
from engine.records.suggestion import LIKELY, SURE, Value
from engine.records.years import Mention, is_at_edge, is_citation_line

# The imprint is at most this many pages after the title.
IMPRINT_REACH = 2
MAX_NAME_WORDS, MAX_JOURNAL_WORDS = 8, 12
PLACE = regex.compile(r"\p{Lu}[\p{L}.'’-]+(?: \p{Lu}[\p{L}'’-]+){0,2}|\p{Lu}\.")
CC_ADDRESS = regex.compile(r"(?i)creativecommons\.org/licen[sc]es/ ?(by[a-z-]*)/ ?(\d\.\d)?")
CC_SHORT = regex.compile(r"\bCC[ -](BY(?:[ -](?:NC|ND|SA))*)\b(?:[ -](\d\.\d))?")
CC_ZERO = regex.compile(r"\bCC0 (?:1\.0|Universal)|creativecommons\.org/publicdomain/zero")
CC_NAME = regex.compile(r"(?i)creative ?commons|知识共享|クリエイティブ・コモンズ")
VERSION = regex.compile(r"\b[1-4]\.[05]\b")
OTHER_LICENCE = regex.compile(
    r"GNU Free Documentation License|Open Government Licence|Open Publication License"
)
# So many characters around "Creative Commons" may hold the licence's terms.
CC_REACH = 110


def find_publisher(front: Front, title_page: int) -> Value | None:
    lines = [line for line in _imprint(front, title_page) if line.page not in front.cover_sheets]
    for names_in in (_called_publisher, _named_as_publisher):
        for line in lines:
            for name in map(trimmed, names_in(line)):
                is_name = regex.match(r"[\p{Lu}\p{Lo}]", name) and not (
                    cues.is_unfinished(name) or cues.OTHER_ROLE.is_in(name)
                )
                if (
                    is_name
                    and cues.word_count(name) <= MAX_NAME_WORDS
                    and not cues.LINK.search(name)
                ):
                    return value_at(name, LIKELY, [line])
    return None


def _called_publisher(line: Line) -> Iterator[str]:
    text = " ".join(without_dates(line.text).split())
    if cues.EARLIER_EDITION.is_in(text):
        return
    label = cues.PUBLISHED_BY.starts(text)
    rest = cues.PUBLISHED_BY.after_label(text)
    if rest is None and label and " " in text[label.start : label.end]:
        rest = text[label.end :]
    # As in "This edition published in 2015 by ...".
    if (
        rest is None
        and dates_in(line.text)
        and cues.PUBLISHED.is_in(text)
        and not cues.RIGHTS.is_in(text)
    ):
        rest = next(
            (text[by.end :] for by in cues.BY.all_in(text) if text[by.start :].startswith("by ")),
            None,
        )
    if rest is not None:
        yield BETWEEN_PARTS.split(rest or (line.below.text if line.below else ""))[0]


def _named_as_publisher(line: Line) -> Iterator[str]:
    holder = copyright_holder(line.text)
    in_text = is_prose(line) or (
        line.above and is_prose(line.above) and line.above.gap_to(line) < 0.5
    )
    if (
        cues.EARLIER_EDITION.is_in(line.text)
        or cues.BANNER.is_in(line.text)
        or (in_text and not holder)
    ):
        return
    for part in [holder] if holder else BETWEEN_PARTS.split(without_dates(line.text)):
        is_named = (
            cues.PUBLISHER.starts(part) or cues.PUBLISHER.ends(part)
        ) and not cues.PUBLISHER.is_all(part)
        if is_named and not regex.search(r"\b[a-z]{4}", part):
            yield part


def find_place(front: Front, dated: Mention | None, publisher: Value | None) -> Value | None:
    """That of the dateline, or the one in "Place: Publisher" or "Publisher, Place"."""
    if dated and dated.place:
        return value_at(dated.place, LIKELY, [dated.line])
    for line in front.lines:
        if publisher and line.page == publisher.page and line.box in publisher.boxes:
            before, _, after = without_dates(line.text).partition(publisher.text)
            sides = [before.strip(" :")] if before.rstrip().endswith(":") else []
            sides += [after.split(",")[1].strip(" .")] if after.startswith(",") else []
            for side in filter(PLACE.fullmatch, sides):
                if not (cues.PUBLISHED_BY.is_in(side) or cues.names_a_body(side)):
                    return value_at(side, LIKELY, [line])
    return None


def find_journal(front: Front, title_page: int) -> Value | None:
    """From the line that gives its volume, or from a label."""
    lines = [line for line in front.lines if line.page <= title_page + 1]
    cited = (line for line in lines if is_at_edge(line) and is_citation_line(line.text))
    statements = [(line.text, line) for line in cited if regex.search(r"\d", line.text)]
    statements += [(cues.PUBLISHED_IN.after_label(line.text) or "", line) for line in lines]
    for text, line in statements:
        if text and (name := _journal_in(text)):
            return value_at(name, LIKELY, [line])
    return None


def _journal_in(text: str) -> str:
    numbers = [found.start for found in cues.VOLUME.all_in(text)]
    numbers += [date.start for date in dates_in(text)]
    numbers += [found.start() for found in regex.finditer(r"第|№|\(?\b\d|\bN[or°º]\b|ISSN", text)]
    name = text[: min(numbers, default=None)].strip(" ,.;:|–—-(")
    if not regex.match(r"[\p{Lu}\p{Lo}].*\p{L}", name) or cues.word_count(name) > MAX_JOURNAL_WORDS:
        return ""
    is_other = (cues.RIGHTS | cues.NOT_OF_ISSUE | cues.KIND | cues.SCHOLARLY | cues.NUMBERED).is_in(
        name
    )
    is_other = (
        (is_other and not cues.JOURNAL.is_in(name))
        or cues.JOURNAL.is_all(name)
        or cues.DATED.is_in(name)
    )
    return "" if is_other or cues.LINK.search(name) or cues.is_unfinished(name) else name


def find_rights(front: Front, title_page: int) -> Value | None:
    """A licence by its short name, or else the copyright statement as it is printed."""
    lines = [*_imprint(front, title_page), *front.back]
    licences: dict[str, list[Line]] = {}
    for line in lines:
        printed = list(filter(None, (line, line.below, line.below and line.below.below)))
        if licence := _licence(line.text, joined(printed)):
            licences.setdefault(licence, [line])
    # "CC BY" and "CC BY 4.0" are one licence.
    names = [
        name
        for name in licences
        if not any(regex.fullmatch(rf"{name} [\d.]+", other) for other in licences)
    ]
    if names:
        # Without its version, a licence is as often one that the text talks about.
        is_plain = len(names) == 1 and names[0][-1].isdigit()
        return value_at(names[0], SURE if is_plain else LIKELY, licences[names[0]])
    for line in lines:
        mark = next(iter(cues.COPYRIGHT.all_in(line.text)), None)
        if (
            mark
            and (cues.COPYRIGHT.starts(line.text) or "©" in line.text)
            and (dates_in(line.text) or regex.search(r"© ?\p{Lu}", line.text))
        ):
            text = " ".join(line.text[mark.start :].split())
            if regex.search(r"\p{L}{2}", text[mark.end - mark.start :]):
                return value_at(_statement(text), LIKELY, [line])
    return None


def _statement(text: str) -> str:
    """Up to the end of its sentence, or of "All rights reserved"."""
    if reserved := cues.RIGHTS_RESERVED.all_in(text):
        return text[: reserved[0].end]
    return regex.split(r"(?<=\p{Ll}{3})\.(?: |$)| [|•] ", text)[0]


def _licence(line: str, passage: str) -> str:
    """The one that a line begins to name, in the passage that starts with it."""
    if CC_ZERO.search(line):
        return "CC0 1.0"
    if found := OTHER_LICENCE.search(line):
        return found[0]
    if found := CC_ADDRESS.search(line) or CC_SHORT.search(line):
        return f"CC {found[1].upper().replace(' ', '-')} {found[2] or ''}".strip()
    if not (line.endswith("Creative") or CC_NAME.search(line)) or not (
        found := CC_NAME.search(passage)
    ):
        return ""
    around = passage[max(0, found.start() - CC_REACH // 2) : found.end() + CC_REACH]
    terms = [term for term, cue in cues.CC_TERMS.items() if cue.is_in(around)]
    version = VERSION.search(around)
    return f"CC {'-'.join(terms)} {version[0] if version else ''}".strip() if "BY" in terms else ""


def _imprint(front: Front, title_page: int) -> Sequence[Line]:
    return [line for line in front.lines if line.page <= title_page + IMPRINT_REACH]
