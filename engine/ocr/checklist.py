"""The user-level checklist of the testing strategy's section 5.5."""

from collections.abc import Iterable
from dataclasses import dataclass
from enum import StrEnum

# Each group's checks: their labels by key.
GROUPS = {
    "Unicode": {"unicode": "Writes Unicode text"},
    "Input mode": {"input_file": "Image file", "input_scanner": "Scanner"},
    "Colour mode": {"colour": "Colour", "grey": "Grey", "black_and_white": "Black-and-white"},
    "Input format": {"tiff": "TIFF", "bmp": "BMP", "jpeg": "JPEG", "png": "PNG"},
    "Output format": {"txt": "TXT", "rtf": "RTF", "doc": "DOC", "odt": "ODT"},
    "Application mode": {"web": "Web", "windows": "Windows desktop", "linux": "Linux desktop"},
}
KEYS = {key: group for group, checks in GROUPS.items() for key in checks}


class Answer(StrEnum):
    YES = "yes"
    NO = "no"
    UNKNOWN = "unknown"

    @property
    def label(self) -> str:
        return "Not tested" if self is Answer.UNKNOWN else self.capitalize()


@dataclass(frozen=True)
class Check:
    key: str
    answer: Answer = Answer.UNKNOWN
    # Whether the answer comes from running the engine, rather than from a tester.
    is_automatic: bool = False
    note: str = ""

    @property
    def group(self) -> str:
        return KEYS[self.key]

    @property
    def label(self) -> str:
        return GROUPS[self.group][self.key]

    @property
    def source(self) -> str:
        if self.answer is Answer.UNKNOWN:
            return ""
        return "Tried automatically" if self.is_automatic else "Filled in by the tester"


def whole_checklist(answered: Iterable[Check]) -> list[Check]:
    """Every check, in the strategy's order. Of two answers to one, the later counts."""
    by_key = {check.key: check for check in answered}
    return [by_key.get(key, Check(key)) for key in KEYS]
