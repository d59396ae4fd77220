"""The one XML parser for users' files. It opens nothing and expands no entity of theirs."""

import re
from collections.abc import Callable, Iterable
from itertools import groupby
from typing import NamedTuple, TypeAlias

from lxml import etree

from engine import limits
from engine.errors import InputError
from engine.geometry import Box
from engine.text.layer import Block, Line

Element: TypeAlias = etree._Element

OWN_ENTITY = re.compile(r"&(?!(?:amp|lt|gt|quot|apos);)[^#;]")


class ReadLine(NamedTuple):
    element: Element
    line: Line


def parse_xml(data: bytes) -> Element:
    parser = etree.XMLParser(
        resolve_entities=False,
        load_dtd=False,
        no_network=True,
        remove_comments=True,
        remove_pis=True,
        collect_ids=False,
    )
    try:
        root = etree.fromstring(data.lstrip(b" \t\r\n"), parser)
    except etree.XMLSyntaxError as error:
        refuse_if_too_deep(parser)
        raise InputError(
            f"This XML is broken or cut short: {error.msg[:200]}. Correct it or export it again."
        ) from None
    if root.getroottree().docinfo.doctype and _uses_own_entities(root, parser):
        raise InputError(
            "This XML uses entities from a DOCTYPE, which are never expanded, so its text would "
            "be incomplete. Export it with the characters written out."
        )
    return root


def refuse_if_too_deep(parser: etree.XMLParser | etree.HTMLParser) -> None:
    """libxml2 stops at the limit, with advice for programmers."""
    if any("Excessive depth" in entry.message for entry in parser.error_log):
        raise InputError(
            f"This file's elements are nested more than {limits.XML_DEPTH} deep. "
            "It is probably damaged: export it again."
        )


def _uses_own_entities(root: Element, parser: etree.XMLParser) -> bool:
    # lxml expands an entity in an attribute when that is read, but writes it out as it stood.
    written = etree.tostring(root, encoding="unicode")
    undeclared = parser.error_log.filter_types([etree.ErrorTypes.WAR_UNDECLARED_ENTITY])
    return bool(undeclared or OWN_ENTITY.search(written))


def local_name(element: Element) -> str:
    return element.tag.rpartition("}")[2]


def blocks_of_lines(
    lines: Iterable[ReadLine],
    block_of: Callable[[Element], Element | None],
    box_of: Callable[[Element], Box | None],
) -> Iterable[Block]:
    """Lines in reading order, gathered into the blocks that hold them."""
    for block, its_lines in groupby(lines, lambda read: block_of(read.element)):
        yield Block(
            tuple(read.line for read in its_lines), None if block is None else box_of(block)
        )
