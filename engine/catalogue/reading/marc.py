"""MARC 21 bibliographic records, from ISO 2709 and MARCXML."""

import re
from collections.abc import Iterator
from contextlib import suppress

from pymarc import Field, Indicators, Record, Subfield
from pymarc.exceptions import PymarcException

from engine.catalogue.description import UNTITLED_NOTE
from engine.catalogue.markup import Element
from engine.catalogue.reading.incoming import AUTHORS, Incoming, tidy
from engine.reading.text import known_encoding

END_OF_RECORD = b"\x1d"
# Bytes that MARC-8 does not use, and an accent with no letter after it.
NOT_MARC_8 = re.compile(rb"[\x80-\x87\xaf\xbe\xbf\xc9-\xdf\xfc\xfd\xff]|[\xe0-\xe9][\x1e\x1f .,]")
USED = {
    *("001", "003", "008", "020", "022", "024", "035", "041", "046", "090", "099", "100", "110"),
    *("111", "245", "260", "264", "502", "520", "540", "650", "653", "700", "710", "773", "852"),
    *("856", "883", "952"),
}
# Where systems keep a shelfmark. 952 is Koha's.
SHELFMARKS = {"852": ("j", "hi"), "099": ("a",), "090": ("ab",), "952": ("o",)}
# Our fields that an 883 of ours may speak for. One link does not say which of them it means.
LINKED = {
    **dict.fromkeys(("100", "700"), "authors"),
    **{"020": "isbn", "022": "issn", "024": "doi", "041": "language", "046": "date"},
    **{"245": "title subtitle", "264": "year publisher place", "502": "degree institution"},
    **{"520": "abstract", "540": "rights", "653": "keywords", "773": "journal issn"},
}
BODY_LINKS = {"aut": "authors", "cre": "authors", "isb": "organisation"}
# A last full stop that belongs to its word.
ABBREVIATED = re.compile(r"(?:\b[^\W\d_]|\b(?:Jr|Sr|Inc|Ltd|Co|Corp|Dept|Bros|etc)|\.\.)\.$")
UNKNOWN = re.compile(r"(?i)\[?(?:s\. ?[ln]\.?|n\.[dp]\.?|.* not identified|o\. ?[OJ]\.?)\]?")


def read_iso_2709(data: bytes, encoding: str) -> Iterator[Incoming]:
    """Parted here and not by their stated lengths, so that a broken record fails alone."""
    stripped = (piece.lstrip(b" \r\n\0\x1a") for piece in data.split(END_OF_RECORD))
    pieces = [piece + END_OF_RECORD for piece in stripped if piece]
    # A Windows code page would be read as MARC-8 without an error, and with the wrong accents.
    is_marc_8 = not any(NOT_MARC_8.search(piece) for piece in pieces if not _is_utf_8(piece))
    for number, piece in enumerate(pieces, 1):
        where = f"Record {number}"
        try:
            yield _incoming(where, _decoded(piece, encoding, is_marc_8=is_marc_8))
        except UnicodeError:
            yield Incoming(where, fault="its text is not in UTF-8 or MARC-8. Name its encoding.")
        except (PymarcException, ValueError, IndexError):
            yield Incoming(where, fault="it is broken or cut short. Export it again.")


def _decoded(piece: bytes, encoding: str, *, is_marc_8: bool) -> Record:
    if not re.fullmatch(rb"\d{5}", piece[:5]) or int(piece[:5]) != len(piece):
        raise ValueError("Its fields are not where its directory says.")
    # Many systems write UTF-8 and do not say so.
    if _is_utf_8(piece):
        return Record(piece, force_utf8=True)
    if encoding:
        return Record(piece[:9] + b" " + piece[10:], file_encoding=known_encoding(encoding))
    if not is_marc_8:
        raise UnicodeError
    return Record(piece, hide_utf8_warnings=True)


def _is_utf_8(piece: bytes) -> bool:
    """MARC-8 writes other scripts in ASCII, after an escape."""
    with suppress(UnicodeDecodeError):
        piece.decode()
        return b"\x1b" not in piece or piece[9:10] == b"a"
    return False


def read_marcxml(where: str, element: Element) -> Incoming:
    record = Record()
    for node in element.iterchildren("{*}controlfield", "{*}datafield"):
        if not re.fullmatch(r"\d{3}", tag := node.get("tag", "")):
            continue
        subfields = [Subfield(one.get("code", ""), one.text or "") for one in node]
        indicators = Indicators(node.get("ind1") or " ", node.get("ind2") or " ")
        record.add_field(Field(tag, indicators, subfields, node.text or ""))
    return _incoming(where, record, element.findtext("{*}leader") or "")


def _incoming(where: str, record: Record, leader: str = "") -> Incoming:
    leader = leader or str(record.leader)
    if leader[6:7] in tuple("uvxyz"):
        return Incoming(
            where, fault="it is a holdings or authority record, not a bibliographic one."
        )
    if "200" in record and "245" not in record:
        return Incoming(where, fault="it is in UNIMARC. Export it as MARC 21.")
    found = Incoming(where, unused={field.tag for field in record.fields} - USED)
    for read in _numbers, _title, _names, _imprint, _content, _provenance:
        read(record, found)
    _hosts(record, found, is_part=leader[7:8] in ("a", "b"))
    return found


def _bare(text: str) -> str:
    """Without the ISBD punctuation that leads to the next part."""
    text = tidy(text).rstrip(" /:;=,")
    return text if ABBREVIATED.search(text) else text.removesuffix(".").rstrip()


def _joined(field: Field, codes: str) -> str:
    return _bare(" ".join(field.get_subfields(*codes)))


def _each(record: Record, tag: str, code: str) -> list[str]:
    return [tidy(text) for field in record.get_fields(tag) for text in field.get_subfields(code)]


def _control(record: Record, tag: str) -> str:
    return next((field.data or "" for field in record.get_fields(tag)), "")


def _numbers(record: Record, found: Incoming) -> None:
    number, source = (tidy(_control(record, tag)) for tag in ("001", "003"))
    found.add_identifier(number, "local")
    for field in record.get_fields("024"):
        if (kind := field.get("2") or field.get("q") or "").lower() in ("doi", "sha-256"):
            found.add_identifier(field.get("a") or "", kind)
    for text in _each(record, "020", "a"):
        # Older records follow the number with "(pbk.) : $12".
        found.add_identifier(re.sub(r"(?<=[\dXx]) +[^\dXx].*", "", _bare(text)), "isbn")
    for text in _each(record, "022", "a"):
        found.add("issn", _bare(text))
    shelfmarks = [
        _joined(field, codes)
        for tag, alternatives in SHELFMARKS.items()
        for field in record.get_fields(tag)
        for codes in alternatives
    ]
    numbers = [*_each(record, "035", "a"), number and source and f"({source}){number}"]
    found.keys.catalogue_ids += filter(None, [*shelfmarks, *numbers])
    is_ours = found.keys.uuids or found.keys.checksums
    for text in [*_each(record, "852", "j"), "" if is_ours else number]:
        found.add("catalogue_id", text)
    for field in record.get_fields("856"):
        # 2 marks a related resource, such as a table of contents.
        if field.indicator2 != "2":
            for link in field.get_subfields("u", "f"):
                found.add_identifier(link, "link")


def _title(record: Record, found: Incoming) -> None:
    if UNTITLED_NOTE in _each(record, "500", "a"):
        return
    for field in record.get_fields("245")[:1]:
        parts: dict[str, list[str]] = {"title": [], "subtitle": []}
        for code, text in field.subfields:
            # The number and name of a part go with whichever they follow.
            if code in ("a", "b", "n", "p"):
                parts["subtitle" if code == "b" or parts["subtitle"] else "title"].append(text)
        for name, texts in parts.items():
            found.add(name, _bare(" ".join(texts)))


def _names(record: Record, found: Incoming) -> None:
    for field in record.get_fields("100", "110", "111", "700", "710"):
        roles = [_bare(role).rpartition("/")[2] for role in field.get_subfields("4", "e")]
        is_main = field.tag < "700"
        if "t" in field and not is_main:
            found.unused.add("names of related works")
        elif not field.tag.endswith("00"):
            found.add_body(_joined(field, "abndc"), roles, is_main=is_main)
        elif is_main or not roles or any(map(AUTHORS.match, roles)):
            _person(field, found)
        else:
            found.unused.add(f"names in the role {roles[0]}")


def _person(field: Field, found: Incoming) -> None:
    name = _joined(field, "ab")
    printed = ", ".join(filter(None, [name, _joined(field, "c"), _joined(field, "d")]))
    if field.indicator1 != "0":
        family, _, given = (part.strip() for part in name.partition(","))
        found.add_person(printed, *((family, given) if given or " " not in name else ()))
    elif found.keys.checksums:
        # Release 0.1.0 gave this indicator to every name that it had not turned round.
        found.add_person(printed)
    else:
        found.add_person(printed, given=name)


def _imprint(record: Record, found: Incoming) -> None:
    statements = [one for one in record.get_fields("264") if one.indicator2 in ("1", "0", " ")]
    for field in [*statements, *record.get_fields("260")]:
        for name, code in {"place": "a", "publisher": "b", "year": "c"}.items():
            text = _bare(field.get(code) or "").strip("[]")
            if not UNKNOWN.fullmatch(text):
                found.add(name, field.get(code) or "" if name == "year" else text)
    fixed = _control(record, "008")
    # The coded year is in our calendar, whatever the title page has.
    if coded := re.match(r"([cdeikmprstu])(\d{4})(\d\d)?(\d\d)?", fixed[6:15]):
        is_stated = coded[2] in found.values.get("year", "")
        # Someone who corrects one of our records changes the 264, and seldom the 008.
        if is_stated or not (found.keys.checksums and "year" in found.values):
            found.values["year"] = coded[2]
            if coded[1] == "e" and coded[3]:
                found.add("date", "-".join(filter(None, coded.groups()[1:])))
    languages = [one.get("a") or "" for one in record.get_fields("041")]
    for code in [*(text[:3] for text in languages), fixed[35:38]]:
        if re.fullmatch("(?!und|mul|zxx)[a-z]{3}", code):
            found.add("language", code)


def _content(record: Record, found: Incoming) -> None:
    for name, tag, code in [("degree", "502", "b"), ("institution", "502", "c")]:
        for text in _each(record, tag, code):
            found.add(name, text.rstrip(" ,"))
    if any("a" in field for field in record.get_fields("502")):
        found.unused.add("502 $a")
    found.add("abstract", " ".join(_each(record, "520", "a")))
    for field in record.get_fields("540"):
        found.add("rights", field.get("a") or field.get("f") or field.get("u") or "")
    for text in [*_each(record, "650", "a"), *_each(record, "653", "a")]:
        found.add("keywords", _bare(text))


def _hosts(record: Record, found: Incoming, *, is_part: bool) -> None:
    for field in record.get_fields("773"):
        level = (field.get("7") or "")[3:]
        is_unmarked_article = is_part and not (level or "z" in field or found.keys.checksums)
        is_journal = level == "s" or "x" in field or is_unmarked_article
        found.add("journal" if is_journal else "group", _joined(field, "t"))
        found.add("issn", _joined(field, "x"))


def _provenance(record: Record, found: Incoming) -> None:
    ours = [one for one in record.get_fields("883") if (one.get("a") or "").startswith("Pressmark")]
    links = {link for field in ours for link in field.get_subfields("8")}
    for field in record.fields:
        if not field.control_field and not links.isdisjoint(field.get_subfields("8")):
            is_body = field.tag in ("110", "710")
            body = BODY_LINKS.get(field.get("4") or "", "institution")
            found.machine_made.update((body if is_body else LINKED.get(field.tag, "")).split())
