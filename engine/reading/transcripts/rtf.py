"""Reads the body and footnotes of an RTF document."""

import re

from striprtf.striprtf import rtf_to_text

from engine.errors import InputError
from engine.reading.text import storable
from engine.reading.transcripts.model import TranscriptPage, split_at_form_feeds

DAMAGED = "This RTF document is damaged or cut short. Save it again, or as DOCX."
FORM_FEED = r"{\uc0\u12 }"
# striprtf would lose page breaks and joiners, and add a bar after each cell.
REWRITTEN = {
    "page": FORM_FEED,
    "sect": FORM_FEED,
    "cell": r"\tab ",
    "nestcell": r"\tab ",
    "zwnj": r"{\uc0\u8204 }",
    "zwj": r"{\uc0\u8205 }",
}
CONTROL_WORD = re.compile(rf"\\\\|\\({'|'.join(REWRITTEN)})(?![a-z]) ?")
CONTINUOUS_SECTION = re.compile(r"[\s}]*(?:\\(?!sect\b)[a-z]+-?\d*\s*){0,50}?\\sbk(?:none|col)")
# It would also add each link's address to the text.
LINK = re.compile(r"(\\fldinst[^{}]{0,20}\{[^{}]{0,200}?)HYPERLINK")
# And it would drop footnotes. They pass through it between two noncharacters.
GROUP_EDGE = re.compile(r"(?P<note>\{\s*(?:\\\*\s*)?\\footnote\b ?)|\\.|[{}]")
NOTE_START, NOTE_END = "\ufdd1", "\ufdd2"
NOTE = re.compile(f"{NOTE_START}([^{NOTE_START}{NOTE_END}]*){NOTE_END}")


def read_rtf(data: bytes) -> list[TranscriptPage]:
    # RTF is ASCII, with escapes for all else. Pictures may be binary.
    source = data[data.index(b"{") :].decode("cp1252", "replace")
    if not source.rstrip("\0 \t\r\n").endswith("}"):
        raise InputError(DAMAGED)
    try:
        text = rtf_to_text(CONTROL_WORD.sub(_rewritten, _notes_marked(LINK.sub(r"\1", source))))
    except (ValueError, LookupError, TypeError, OverflowError):
        raise InputError(DAMAGED) from None
    # A character beyond U+FFFF is written as two escapes.
    joined = text.encode("utf-16", "surrogatepass").decode("utf-16", "replace")
    return list(map(_notes_at_foot, split_at_form_feeds(storable(joined))))


def _notes_marked(source: str) -> str:
    closings = []

    def marked(edge: re.Match[str]) -> str:
        if edge["note"]:
            closings.append(NOTE_END + "}")
            return "{" + NOTE_START
        if edge[0] == "{":
            closings.append("}")
        return closings.pop() if edge[0] == "}" and closings else edge[0]

    return GROUP_EDGE.sub(marked, source)


def _notes_at_foot(page: TranscriptPage) -> TranscriptPage:
    return TranscriptPage("\n".join([NOTE.sub("", page.text), *NOTE.findall(page.text)]))


def _rewritten(control: re.Match[str]) -> str:
    if control[1] == "sect" and CONTINUOUS_SECTION.match(control.string, control.end()):
        return r"\par "
    return REWRITTEN.get(control[1], control[0])
