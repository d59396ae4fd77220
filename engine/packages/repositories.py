"""Items as HathiTrust takes them, as the Internet Archive gives them, and as DSpace does both."""

import re
from collections.abc import Iterable, Iterator
from typing import Any

from lxml import etree

from engine.errors import InputError
from engine.packages.checksums import stated
from engine.packages.findings import Finding, Kind, missing, unlisted
from engine.packages.listing import Listing, folder_of, joined, name_of, path_within
from engine.packages.names import by_page, name_of_folder, volume_of
from engine.packages.package import Package, PackagePage, PageFile, Role, Wrapping
from engine.reading.names import DOCUMENT_SUFFIXES, natural_key, page_name, suffix
from engine.reading.sections import Section
from engine.reading.text import decode
from engine.text.formats.markup import Element, parse_xml
from engine.text.sidecars import may_be_text, name_of_page

# HathiTrust's labels of pages that begin a part.
PARTS = {
    "FRONT_COVER": "Cover",
    "TITLE": "Title page",
    "TABLE_OF_CONTENTS": "Contents",
    "PREFACE": "Preface",
    "CHAPTER_START": "Chapter",
    "REFERENCES": "References",
    "INDEX": "Index",
    "BACK_COVER": "Back cover",
}
ARCHIVE_PARTS = {"Cover", "Title", "Contents", "Preface", "Chapter", "Index"}
ARCHIVE_FIELDS = ("title", "creator", "publisher", "date", "language", "subject", "rights")
# The folder or ZIP of a book's processed pages. The camera's own are named "_orig" or "_raw".
ARCHIVE_PAGES = re.compile(r"(?P<book>[^/]+?)(?<!_orig)(?<!_raw)_(?:jp2|tif|jpg)(?:\.zip)?/")
ARCHIVE_TEXTS = ("_hocr.html", "_djvu.xml")
DSPACE_FILES = re.compile(
    r"contents|handle|collections|relationships|(?:dublin_core|metadata_.*)\.xml"
)
# Qualifiers and schemes. The record takes the standard numbers, and knows if they are guesses.
NOT_OF_THE_ITEM = {"citation", "doi", "isbn", "issn", "sha256"}


def read_hathitrust(listing: Listing, path: str) -> list[Wrapping]:
    folder = folder_of(path)
    files = [listing[one] for one in listing.within(folder) if one not in listing.claimed]
    files += (one for one in listing.absent[folder] if one.path not in listing.claimed)
    numbered = [one for one in files if re.fullmatch(r"\d{8}", name_of_page(one.path))]
    if not (pages := by_page(one for one in numbered if one.is_image or one.is_lacking_image)):
        return []
    meta = _read_yaml(listing.read(path))
    texts = [one.path for one in numbered if one.file and may_be_text(one.path)]
    package = volume_of(pages, texts, folder, name_of_folder(folder) or "Volume")
    package.producer, package.own_files = "HathiTrust item", [path]
    data = {name_of_page(name): one for name, one in _part(meta, "pagedata", dict).items()}
    for number, page in enumerate(package.pages, 1):
        own = data.get(name_of_page(page.names[0]))
        page.label = _part(own, "orderlabel", str)
        kinds = (one.strip() for one in _part(own, "label", str).split(","))
        package.contents += (Section(0, PARTS[one], number) for one in kinds if one in PARTS)
    if marc := listing.find(folder, "marc.xml"):
        package.own_files.append(marc)
        if (record := _side_file(listing, marc, package.findings)) is not None:
            package.record, package.record_path = _as_text(record), marc
    return [package]


def _read_yaml(data: bytes) -> Any:
    """Every value as text, so that a page "no" or "010" stays as it is written."""
    import yaml

    try:
        return yaml.load(decode(data).text.expandtabs(), yaml.BaseLoader)
    except (yaml.YAMLError, RecursionError) as error:
        reason = " ".join(str(error).split())[:200]
        raise InputError(f"This YAML is broken: {reason}. Correct it.") from None


def _side_file(listing: Listing, path: str, findings: list[Finding]) -> Element | None:
    """One that is broken costs a finding, and the item does without it."""
    try:
        return parse_xml(listing.read(path)) if listing.has(path) else None
    except InputError as error:
        findings.append(Finding(Kind.UNREADABLE, path, str(error)))
        return None


def _part(mapping: Any, key: str, kind: type) -> Any:
    value = mapping.get(key) if isinstance(mapping, dict) else None
    return value if isinstance(value, kind) else kind()


def _as_text(record: Element) -> str:
    return etree.tostring(record, encoding="unicode")


def read_internet_archive(listing: Listing, path: str) -> list[Wrapping]:
    """Its list of files has all that the Archive holds, of which people download a few."""
    folder, meta = folder_of(path), parse_xml(listing.read(path))
    prefix = path.removesuffix("_meta.xml")
    list_path = f"{prefix}_files.xml"
    findings: list[Finding] = []
    stated_files = _side_file(listing, list_path, findings)
    entries = () if stated_files is None else stated_files.iterfind("file")
    listed = {file: one for one in entries if (file := listing.find(folder, one.get("name", "")))}
    starts = (f"{prefix}_", f"{prefix}.", *(f"{one}/" for one in listed))
    near = dict.fromkeys(
        [path, *listed, *(one for start in starts for one in listing.starting(start))]
    )
    files = [one for one in near if one not in listing.claimed]
    originals = [one for one in listed if listed[one].get("source") == "original"]
    books = list(_archive_books(listing, files, folder)) or _archive_pdfs(listing, files, originals)
    if not books:
        return []
    taken = {one for book in books for one in book.paths()}
    name = meta.findtext("identifier", "").strip() or name_of(prefix)
    for book in books:
        book.producer, book.folder = "Internet Archive item", folder
        book.record, book.record_path = _archive_record(meta), path
        book.name = name if len(books) == 1 and not book.file else book.name
        book.identifiers = [*filter(None, [name, meta.findtext("identifier-ark", "").strip()])]
        book.own_files += (one for one in files if one not in taken)
    # A file cannot hold its own checksum.
    digests = ((file, one.findtext("md5", "")) for file, one in listed.items() if file != list_path)
    checksums = [one for file, digest in digests for one in stated(file, "md5", digest, list_path)]
    return [*books, Wrapping(folder=folder, checksums=checksums, findings=findings)]


def _archive_pdfs(listing: Listing, files: list[str], originals: list[str]) -> list[Package]:
    """Those that were uploaded, or else one of those that the Archive made, the plainest."""
    pdfs = sorted((one for one in files if listing[one].is_pdf), key=len)
    return [
        Package(
            folder="", name=name_of(one), file=one, texts=_archive_texts(listing, page_name(one))
        )
        for one in [one for one in pdfs if one in originals] or pdfs[:1]
    ]


def _archive_texts(listing: Listing, start: str) -> list[str]:
    return [start + one for one in ARCHIVE_TEXTS if listing.has(start + one)]


def _archive_books(listing: Listing, files: list[str], folder: str) -> Iterator[Package]:
    books: dict[str, dict[int, list[PageFile]]] = {}
    for file in sorted(files, key=natural_key):
        book = ARCHIVE_PAGES.match(file.removeprefix(joined(folder, "")))
        if (
            book
            and suffix(file) in DOCUMENT_SUFFIXES
            and (leaf := re.search(r"\d{1,9}$", name_of_page(file)))
        ):
            leaves = books.setdefault(book["book"], {})
            leaves.setdefault(int(leaf[0]), []).append(PageFile(file, Role.PICTURE))
    for name, leaves in books.items():
        package = Package(folder=folder, name=name, lists_pages=True)
        start = joined(folder, name)
        package.texts = _archive_texts(listing, start)
        path = f"{start}_scandata.xml"
        if (scan_data := _side_file(listing, path, package.findings)) is not None:
            _follow_scan_data(package, scan_data, leaves, path)
        if not package.pages:
            package.pages = [PackagePage(copies) for copies in leaves.values()]
        yield package


def _follow_scan_data(
    package: Package, scan_data: Element, leaves: dict[int, list[PageFile]], path: str
) -> None:
    """It also lists colour cards and spoilt shots, which are no pages."""
    example = next(iter(leaves.values()))[0].path
    for page in scan_data.iterfind("{*}pageData/{*}page"):
        leaf = page.get("leafNum", "")
        if page.findtext("{*}addToAccessFormats", "").strip() == "false" or not re.fullmatch(
            r"\d{1,9}", leaf
        ):
            continue
        number = len(package.pages) + 1
        if not (copies := leaves.get(int(leaf))):
            absent = re.sub(r"\d+(?=\.\w+$)", leaf.zfill(4), example)
            copies = [PageFile(absent, Role.PICTURE, is_present=False)]
            package.findings.append(missing(absent, name_of(path), number))
        package.pages.append(PackagePage(copies, page.findtext("{*}pageNumber", "").strip()))
        if (kind := page.findtext("{*}pageType", "").strip()) in ARCHIVE_PARTS:
            package.contents.append(Section(0, kind, number))


def _archive_record(meta: Element) -> str:
    """In DSpace's Dublin Core, which can tell the place from the publisher."""
    record = etree.Element("dublin_core")
    for element in meta.iterchildren(*ARCHIVE_FIELDS, "licenseurl"):
        name, text = str(element.tag), (element.text or "").strip()
        values: Iterable[tuple[str, str]] = [({"licenseurl": "rights"}.get(name, name), text)]
        if name == "publisher" and " : " in text:
            values = zip(("publisher.place", "publisher"), text.split(" : ", 1), strict=True)
        for name, text in values:
            if text.lower() not in ("", "unknown", "und", "none"):
                term, _, qualifier = name.partition(".")
                etree.SubElement(record, "dcvalue", element=term, qualifier=qualifier).text = text
    return _as_text(record)


def read_dspace(listing: Listing, path: str) -> list[Wrapping]:
    """The record goes with the primary file. Any further PDF is a document of its own."""
    folder = folder_of(path)
    if not (contents := listing.find(folder, "contents")):
        return []
    record = parse_xml(listing.read(path))
    own = [one for one in listing.within(folder) if DSPACE_FILES.fullmatch(name_of(one))]
    originals: list[str] = []
    findings = []
    for line in decode(listing.read(contents)).text.splitlines():
        name, *options = (one.strip() for one in line.split("\t"))
        # A registered file stays in the repository's own store.
        if not name or name.startswith("-r "):
            continue
        if not (file := listing.find(folder, name)):
            findings.append(missing(path_within(folder, name) or name, "The item's contents file"))
            continue
        own.append(file)
        bundles = [one for one in options if one.startswith("bundle:")]
        if bundles in ([], ["bundle:ORIGINAL"]) and listing[file].page_count:
            originals.insert(0 if "primary:true" in options else len(originals), file)
    strays = [one for one in listing.within(folder) if one not in own] if folder else []
    findings += (unlisted(one, "The item's contents file") for one in strays)
    if not originals:
        return [Wrapping(folder=folder, own_files=own, findings=findings)]
    wholes = [one for one in originals if not listing[one].is_image]
    package = Package(folder=folder, name=name_of_folder(folder) or "Item", lists_pages=True)
    if wholes or len(originals) == 1:
        package.file = (wholes or originals)[0]
        package.name = name_of(package.file)
    else:
        package.pages = [PackagePage([PageFile(one, Role.PICTURE)]) for one in originals]
    shown = {*package.paths(), *wholes}
    package.producer, package.findings = "DSpace item", findings
    package.own_files = [path, *(one for one in own if one not in shown)]
    package.record, package.record_path = _as_text(record), path
    package.identifiers = [
        text
        for one in record.iterfind("{*}dcvalue[@element='identifier']")
        if (text := (one.text or "").strip())
        and one.get("qualifier") not in NOT_OF_THE_ITEM
        and text.partition(":")[0] not in NOT_OF_THE_ITEM
    ]
    if handle := listing.find(folder, "handle"):
        package.identifiers.append(f"hdl:{decode(listing.read(handle)).text.strip()[:100]}")
    return [package, *(Package(folder=folder, name=name_of(one), file=one) for one in wholes[1:])]
