"""Writes the METS of one document: its record, files, pages and contents."""

import mimetypes
from collections.abc import Sequence
from itertools import groupby
from typing import NamedTuple
from urllib.parse import quote

from lxml import etree

from engine.catalogue.bag import Fixity
from engine.catalogue.description import Description
from engine.catalogue.markup import Element, Namespace
from engine.catalogue.mods import MODS, mods_chunks
from engine.export import xml_text
from engine.packages.mets.structure import XLINK
from engine.reading.names import suffix
from engine.reading.sections import Section

METS = Namespace("http://www.loc.gov/METS/", "http://www.loc.gov/standards/mets/mets.xsd", "mets")
LINKS = Namespace(XLINK.strip("{}"), prefix="xlink")
# The file groups.
ORIGINAL, FULLTEXT, DERIVED = "ORIGINAL", "FULLTEXT", "DERIVED"
# Without the system's own table, so that every machine writes the same.
MEDIA_TYPES = mimetypes.MimeTypes().types_map[True] | {
    **dict.fromkeys([".jp2", ".j2k"], "image/jp2"),
    **dict.fromkeys([".jpf", ".jpx"], "image/jpx"),
    ".webp": "image/webp",
    ".xml": "application/alto+xml",
    ".jsonl": "application/jsonl",
}


class MetsFile(NamedTuple):
    group: str
    # From the folder of the METS.
    path: str
    fixity: Fixity
    # The number of its page, unless it is of the whole document.
    page: int | None = None


def write_mets(
    described: Description,
    files: Sequence[MetsFile],
    labels: Sequence[str],
    contents: Sequence[Section],
    *,
    software: str,
    condition: str = "",
) -> bytes:
    """`labels` has one for each page. `condition` says what the document lacks."""
    root = METS.root("mets", LINKS, OBJID=described.uuid.urn, LABEL=xml_text(described.name))
    agent = METS.branch(root, "metsHdr/agent", ROLE="CREATOR", TYPE="OTHER", OTHERTYPE="SOFTWARE")
    METS.add(agent, "name", software)
    record = etree.fromstring(b"".join(mods_chunks([described])))[0]
    MODS.add(record, "note", condition, type="condition")
    wrap = METS.branch(METS.branch(root, "dmdSec", ID="record"), "mdWrap", MDTYPE="MODS")
    METS.branch(wrap, "xmlData").append(record)
    files = sorted(files, key=lambda file: [ORIGINAL, FULLTEXT, DERIVED].index(file.group))
    _list_files(METS.branch(root, "fileSec"), files)
    _map_pages(METS.branch(root, "structMap", TYPE="PHYSICAL"), files, labels)
    _map_contents(root, described, contents, len(labels))
    etree.indent(root)
    return etree.tostring(root, encoding="UTF-8", xml_declaration=True)


def _list_files(section: Element, files: Sequence[MetsFile]) -> None:
    for use, own in groupby(enumerate(files, 1), key=lambda one: one[1].group):
        group = METS.branch(section, "fileGrp", USE=use)
        for number, file in own:
            element = METS.branch(
                group,
                "file",
                ID=f"file{number}",
                MIMETYPE=MEDIA_TYPES[suffix(file.path)],
                SIZE=str(file.fixity.size_bytes),
                CHECKSUM=file.fixity.sha256,
                CHECKSUMTYPE="SHA-256",
            )
            METS.branch(element, "FLocat", LOCTYPE="URL").set(f"{XLINK}href", quote(file.path))


def _map_pages(structure: Element, files: Sequence[MetsFile], labels: Sequence[str]) -> None:
    whole = METS.branch(structure, "div", ID="pages", TYPE="physSequence")
    for number, file in enumerate(files, 1):
        if file.group == ORIGINAL and not file.page:
            METS.branch(whole, "fptr", FILEID=f"file{number}")
    pages = [
        METS.branch(whole, "div", ID=f"page{number}", TYPE="page", ORDER=str(number))
        for number in range(1, len(labels) + 1)
    ]
    for page, label in zip(pages, labels, strict=True):
        if label:
            page.set("ORDERLABEL", xml_text(label))
    for number, file in enumerate(files, 1):
        if file.page:
            METS.branch(pages[file.page - 1], "fptr", FILEID=f"file{number}")


def _map_contents(
    root: Element, described: Description, contents: Sequence[Section], page_count: int
) -> None:
    structure, links = (
        METS.branch(root, "structMap", TYPE="LOGICAL"),
        METS.branch(root, "structLink"),
    )

    def link(start: str, end: str) -> None:
        METS.branch(links, "smLink", **{f"{XLINK}from": start, f"{XLINK}to": end})

    # The open division of each level.
    above = [
        METS.branch(
            structure,
            "div",
            ID="work",
            TYPE="document",
            DMDID="record",
            LABEL=xml_text(described.name),
        )
    ]
    link("work", "pages")
    for number, (level, title, page) in enumerate(contents, 1):
        del above[level + 1 :]
        name = f"section{number}"
        above.append(METS.branch(above[-1], "div", ID=name, TYPE="section", LABEL=xml_text(title)))
        if page and page <= page_count:
            link(name, f"page{page}")
