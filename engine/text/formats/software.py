"""Finds the OCR engine that a file names as its maker."""

import html
import re
from collections.abc import Iterable

from engine.reading.text import storable
from engine.text.formats.markup import Element, local_name

LONGEST_NAME = 100
# Files also name the programs that cropped, converted or compressed them.
RECOGNISER = re.compile(
    r"(?i)recogni[sz]|tesseract|abbyy|finereader|kraken|calamari|ocropus|transkribus|pylaia"
    r"|omnipage|readiris|paper capture|\bpero\b"
)
OCR_SYSTEM = re.compile(r"""<meta\s[^<>]{0,300}\bocr-system\b[^<>]{0,300}>""")
CONTENT = re.compile(r"""\bcontent\s*=\s*(["'])(.*?)\1""", re.DOTALL)
HEAD_LENGTH = 10_000


def likeliest_engine(names: Iterable[str | None]) -> str:
    """The last that is known to recognise text, or else the first."""
    named = [" ".join(storable(name).split()) for name in names if name and name.strip()]
    known = [name for name in named if RECOGNISER.search(name)]
    return next(iter(known[-1:] or named), "")[:LONGEST_NAME]


def engine_of_xml(root: Element) -> str:
    match local_name(root):
        case "alto":
            steps = root.findall("{*}Description//{*}ocrProcessingStep/{*}processingSoftware")
            programs = steps or root.findall("{*}Description/{*}Processing/{*}processingSoftware")
            return likeliest_engine(
                f"{one.findtext('{*}softwareName', '')} {one.findtext('{*}softwareVersion', '')}"
                for one in programs
            )
        case "PcGts":
            items = root.iterfind("{*}Metadata/{*}MetadataItem")
            read_by = [
                one.get("value") for one in items if "text-recognition" in one.get("name", "")
            ]
            return likeliest_engine(read_by[-1:] or [root.findtext("{*}Metadata/{*}Creator")])
    return likeliest_engine([root.get("producer")])


def engine_of_hocr(text: str) -> str:
    tag = OCR_SYSTEM.search(text, 0, HEAD_LENGTH)
    content = tag and CONTENT.search(tag[0])
    return likeliest_engine([html.unescape(content[2])] if content else [])
