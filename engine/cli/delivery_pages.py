"""The part of `pressmark delivery check` that opens images and texts, each in a sandbox."""

from collections.abc import Sequence
from contextlib import suppress
from dataclasses import dataclass
from functools import partial
from itertools import groupby
from pathlib import Path

import click

from engine.cli.batch import run_each
from engine.errors import InputError, ServerError
from engine.geometry import Raster
from engine.packages.findings import Finding, Kind
from engine.packages.intake import Glance, glance
from engine.packages.listing import Entry, Listing
from engine.packages.package import Delivery, Package, PackagePage, PageFile, Role
from engine.packages.pages import checks
from engine.packages.survey import picture_of
from engine.reading.documents import USUAL_SIZE, open_file
from engine.reading.names import is_sidecar, is_system_file, is_table
from engine.reading.paged import PortfolioError
from engine.text.choice import choose
from engine.text.documents import own_layers, raster_of
from engine.text.formats import NotOcrError
from engine.text.layer import Layer
from engine.text.packing import unpack
from engine.text.sidecars import pack_sidecar, read_sidecar


@dataclass(frozen=True)
class Sheet:
    """One page's files."""

    number: int
    label: str
    picture: Entry
    texts: list[Entry]
    # Its part of a text of all the pages, with that file's path.
    parts: list[tuple[str, bytes]]


def requirements_of(
    least_dpi: int | None, colour_modes: Sequence[str], formats: Sequence[str]
) -> checks.Requirements:
    def chosen(typed: Sequence[str], known: Sequence[str]) -> tuple[str, ...]:
        choice = click.Choice(known, case_sensitive=False)
        return tuple(choice.convert(one, None, None) for one in typed)

    return checks.Requirements(
        least_dpi, chosen(colour_modes, checks.COLOUR_MODES), chosen(formats, checks.FORMATS)
    )


def opened(entries: Sequence[Entry], jobs: int, *, only_pdfs: bool) -> list[Entry]:
    """Each as its content shows it to be."""
    files = {
        one.file: one
        for one in entries
        if one.file
        and (one.is_pdf or not only_pdfs)
        and not (one.is_archive or one.fault or is_system_file(one.path))
        and not (is_sidecar(one.path) or is_table(one.path))
    }
    now = {}
    for file, seen in run_each(_glance, list(files), jobs, "Opening"):
        path = files[file].path
        if isinstance(seen, ServerError):
            raise seen
        if isinstance(seen, Exception):
            now[path] = Entry(path, file, fault=str(seen))
        elif seen:
            now[path] = seen.entry(path, file)
    return [now.get(one.path, one) for one in entries]


def _glance(file: Path) -> Glance | None:
    with suppress(PortfolioError):
        return glance(file)
    return None


def look_at_pages(
    found: Delivery, listing: Listing, requirements: checks.Requirements, jobs: int
) -> None:
    """Adds the findings to their packages."""
    has_requirements = requirements != checks.Requirements()
    wanted = [
        one
        for one in found.packages
        if not one.file or (has_requirements and listing[one.file].is_image)
    ]
    sheets = [(package, sheet) for package in wanted for sheet in _sheets(package, listing)]
    results = run_each(_look, [sheet for _, sheet in sheets], jobs, "Looking at pages")
    for _, own in groupby(zip(sheets, results, strict=True), key=lambda one: id(one[0][0])):
        pages, faults = [], []
        for (package, _), (sheet, result) in own:  # noqa: B007 (they are all of one package)
            if isinstance(result, ServerError):
                raise result
            if isinstance(result, Exception):
                faults.append(
                    Finding(Kind.UNREADABLE, sheet.picture.path, str(result), sheet.number)
                )
                result = checks.LookedPage("", "", sheet.label, checks.look_at(None, None)), []
            pages.append(result[0])
            faults += result[1]
        package.add_findings([*faults, *checks.page_findings(pages, requirements)])


def _sheets(package: Package, listing: Listing) -> list[Sheet]:
    pages = [PackagePage([PageFile(package.file, Role.PICTURE)])] if package.file else package.pages
    failed = {one.path for one in package.findings if one.kind == Kind.CHECKSUM}
    wholes, rasters = {}, [Raster(*map(int, USUAL_SIZE))] * len(pages)
    files = {file: path for path in package.texts if (file := listing[path].file)}
    read = partial(pack_sidecar, name="", rasters=rasters)
    for file, packed in run_each(read, list(files), 1, "Reading text") if files else ():
        if isinstance(packed, Exception):
            package.add_findings([Finding(Kind.UNREADABLE, files[file], str(packed))])
        else:
            wholes[files[file]] = packed
    return [
        Sheet(
            index + 1,
            page.label,
            listing[picture_of(page.files, listing, failed)],
            [listing[path] for path in page.present(Role.TEXT)],
            [(path, packed[index].content) for path, packed in wholes.items()],
        )
        for index, page in enumerate(pages)
    ]


def _look(sheet: Sheet) -> tuple[checks.LookedPage, list[Finding]]:
    raster, faults = Raster(*map(int, USUAL_SIZE)), []
    layers: list[tuple[str, Layer]] = []
    if sheet.picture.file:
        with open_file(sheet.picture.file) as picture:
            raster = raster_of(picture, 0)
            layers += ((sheet.picture.path, one) for one in own_layers(picture, 0))
    layers += ((path, unpack(content)) for path, content in sheet.parts)
    for text in sheet.texts:
        try:
            if text.file:
                layers += ((text.path, one) for one in read_sidecar(text.file, text.path, [raster]))
        except NotOcrError:
            continue
        except InputError as refusal:
            faults.append(Finding(Kind.UNREADABLE, text.path, str(refusal), sheet.number))
    layer = choose([one for _, one in layers])
    text_path = next((path for path, one in layers if one is layer), "")
    look = checks.look_at(sheet.picture.file, layer)
    return checks.LookedPage(sheet.picture.path, text_path, sheet.label, look), faults
