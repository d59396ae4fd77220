"""The record, identifiers and titles in a METS, and in the MODS or Dublin Core that it wraps."""

import re
from copy import deepcopy

from lxml import etree

from engine.packages.package import Package
from engine.reading.sections import TITLE_CHARACTERS
from engine.text.formats.markup import Element

MODS = "{http://www.loc.gov/mods/v3}"
DUBLIN_CORE = ("{http://purl.org/dc/elements/1.1/}*", "{http://purl.org/dc/terms/}*")
# NDNP gives a newspaper's title nowhere but in the label: "The Sun (New York, N.Y.), 1878-01-03".
ISSUE_LABEL = re.compile(r"(?P<title>.+?)\.?(?: \((?P<place>[^()]+)\))?,? \d{4}-\d\d-\d\d")


def record_in(holder: Element) -> Element | None:
    if (mods := next(holder.iter("{*}mods"), None)) is not None:
        return mods
    if (field := next(holder.iter("{*}datafield", *DUBLIN_CORE), None)) is not None:
        return field.getparent()
    return None


def describe(
    package: Package, root: Element, record: Element | None, subject: Element | None
) -> None:
    """Give the package its identifiers and record. The METS's label stands in for a title."""
    record = etree.Element(f"{MODS}mods") if record is None else deepcopy(record)
    labels = [] if subject is None else [subject.get("LABEL"), subject.get("ORDERLABEL")]
    label = _tidy(next(filter(None, [*labels[:1], root.get("LABEL"), *labels[1:]]), ""))
    if record.tag.endswith("mods") and not _text(record, "{*}titleInfo/{*}title"):
        _supply_title(package, record, label)
    named = [
        *record.iterfind("{*}identifier"),
        *record.iterfind("{*}recordInfo/{*}recordIdentifier"),
    ]
    identifiers = [_with_type(one) for one in named if not one.get("invalid")]
    identifiers += [] if subject is None else subject.get("CONTENTIDS", "").split()
    identifiers += [root.get("OBJID", "")]
    if issue := _text(record, "{*}relatedItem/{*}identifier[@type='lccn']"):
        date = _text(record, "{*}originInfo/{*}dateIssued")
        edition = _text(record, ".//{*}detail[@type='edition']/{*}number")
        identifiers.append("/".join(filter(None, [issue, date, edition and f"ed-{edition}"])))
    package.identifiers = [one for one in dict.fromkeys(map(_tidy, identifiers)) if len(one) > 3]
    if len(record):
        package.record = etree.tostring(record, encoding="unicode", with_tail=False)
        package.record_path = package.record_path or package.source


def _supply_title(package: Package, mods: Element, label: str) -> None:
    title = _text(mods, "{*}relatedItem[@type='host']/{*}titleInfo/{*}title")
    part = _text(mods, "{*}part/{*}detail/{*}number") if title else ""
    if issue := ISSUE_LABEL.fullmatch(label):
        package.name, title, part = f"{issue['title']}, {label[-10:]}", issue["title"], ""
        if issue["place"]:
            _add(mods, "originInfo/place/placeTerm", issue["place"])
    if title := title or label:
        mods.insert(0, info := etree.Element(f"{MODS}titleInfo"))
        _add(info, "title", title)
        if part:
            _add(info, "partNumber", part)


def title_of(division: Element, sections: list[Element], *, is_linked: bool) -> str:
    """A part that has only a type counts if it is linked to pages, as a cover is."""
    titles = (_text(section, ".//{*}title") for section in sections)
    kind = division.get("TYPE", "").replace("_", " ").capitalize() if is_linked else ""
    return (_tidy(division.get("LABEL", "")) or next(filter(None, titles), kind))[:TITLE_CHARACTERS]


def _with_type(identifier: Element) -> str:
    """A bare number says nothing without its scheme."""
    text, kind = _tidy(identifier.text or ""), identifier.get("type") or identifier.get("source")
    return f"{kind} {text}" if kind and text and ":" not in text else text


def _add(parent: Element, path: str, text: str) -> None:
    for step in path.split("/"):
        parent = etree.SubElement(parent, f"{MODS}{step}")
    parent.text = text


def _text(parent: Element, path: str) -> str:
    return _tidy(parent.findtext(path) or "")


def _tidy(text: str) -> str:
    return " ".join(text.split())
