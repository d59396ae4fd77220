"""`pressmark delivery`."""

import tempfile
from collections.abc import Iterator, Sequence
from concurrent.futures import ThreadPoolExecutor
from dataclasses import replace
from pathlib import Path

import click

from engine.cli.options import ExistingPath, jobs_option, json_option
from engine.cli.output import Commands, print_json, print_table, with_progress
from engine.errors import InputError
from engine.packages import checksums
from engine.packages.findings import NOT_INTACT, Finding, Kind
from engine.packages.listing import Listing, name_of
from engine.packages.mets import read_mets
from engine.packages.names import gaps_in
from engine.packages.package import Delivery, Package
from engine.packages.survey import find_packages, producer_for
from engine.packages.unpacking import entries_of, name_of_delivery


@click.group(cls=Commands)
def delivery() -> None:
    """Check deliveries: METS, bags, repositories' items and folders of scans."""


@delivery.command()
@click.argument("path", type=ExistingPath)
@click.option("--quick", is_flag=True, help="Check only which files came, and their checksums.")
@click.option("--least-dpi", type=click.IntRange(min=1), help="The resolution that is required.")
@click.option(
    "--colour",
    "colour_modes",
    multiple=True,
    metavar="MODE",
    help="Allow only these: bitonal, grey, colour.",
)
@click.option(
    "--format",
    "formats",
    multiple=True,
    metavar="NAME",
    help="Allow only these: TIFF, JPEG 2000 and so on.",
)
@jobs_option
@json_option
def check(
    path: Path,
    quick: bool,
    least_dpi: int | None,
    colour_modes: Sequence[str],
    formats: Sequence[str],
    jobs: int,
    as_json: bool,
) -> None:
    """Say what is wrong with a folder or ZIP. Nothing is fetched, and nothing is changed.

    The exit status is 1 if a file is missing, changed or unreadable.
    """
    if quick and (least_dpi or colour_modes or formats):
        raise click.UsageError("--quick opens no image, so it cannot check requirements.")
    with tempfile.TemporaryDirectory() as scratch:
        entries = entries_of(path, Path(scratch))
        # What a PDF is to a METS depends on how many pages it has.
        if not quick or (
            any(one.is_pdf for one in entries) and read_mets in map(producer_for, entries)
        ):
            # Late, since the libraries for images take longer to load than a small bag to check.
            from engine.cli import delivery_pages

            requirements = delivery_pages.requirements_of(least_dpi, colour_modes, formats)
            entries = delivery_pages.opened(entries, jobs, only_pdfs=quick)
        listing = Listing(entries)
        found = find_packages(listing)
        verified = _verify(listing, found, jobs)
        for package in found.packages:
            package.add_findings(_gaps(package))
            if package.record and not quick:
                package.add_findings(_of_record(package))
        if not quick:
            delivery_pages.look_at_pages(found, listing, requirements, jobs)
    top = f"{name_of_delivery(path)}/"
    findings = [
        (package, replace(one, path=one.path.removeprefix(top))) for package, one in _all(found)
    ]
    if as_json:
        for owner, one in findings:
            where = {"document": owner and owner.name, "page": one.page}
            print_json({"kind": one.kind.value, "path": one.path, "message": one.message} | where)
    else:
        _print(found, findings, verified)
    if any(one.kind in NOT_INTACT for _, one in findings):
        raise click.exceptions.Exit(1)


def _verify(listing: Listing, found: Delivery, jobs: int) -> int:
    """Adds the findings, and gives the number of files that agree. Hashing frees the GIL."""
    owners: list[Package | Delivery] = [*found.packages, found]
    files = [
        (owner, one) for owner in owners for one in checksums.by_file(listing, owner.checksums)
    ]
    verified = set()
    with ThreadPoolExecutor(jobs) as threads:
        results = threads.map(checksums.verify, ([file] for _, file in files))
        for (owner, _), (agreeing, failed) in zip(
            files, with_progress(results, len(files), "Checksums"), strict=True
        ):
            verified.update(agreeing)
            owner.findings += failed
    return len(verified)


def _gaps(package: Package) -> list[Finding]:
    if package.lists_pages:
        return []
    names = [name for page in package.pages for name in page.names]
    numbers = {name: n for n, page in enumerate(package.pages, 1) for name in page.names}
    gaps = gaps_in([*names, *map(name_of, package.lacking)], package.folder)
    return [replace(one, page=numbers.get(name_of(one.path))) for one in gaps]


def _of_record(package: Package) -> list[Finding]:
    # Late, since --quick does without them.
    from engine.catalogue.reading.calendars import leave_out_other_calendar
    from engine.catalogue.reading.files import read_xml

    try:
        record = read_xml(package.record.encode())[0]
    except InputError:
        # It has none of the fields that we take.
        return []
    doubts = leave_out_other_calendar(record)
    return [Finding(Kind.RECORD, package.record_path, doubt) for doubt in doubts]


def _all(found: Delivery) -> Iterator[tuple[Package | None, Finding]]:
    order = list(Kind)
    for package in found.packages:
        own = sorted(package.findings, key=lambda one: (order.index(one.kind), one.page or 0))
        yield from ((package, one) for one in own)
    yield from ((None, one) for one in found.findings)


def _print(found: Delivery, findings: list[tuple[Package | None, Finding]], verified: int) -> None:
    if described := [one for one in found.packages if one.pages or one.producer]:
        rows = (
            (one.name, one.producer or "Numbered images", len(one.pages) or "", len(one.findings))
            for one in described
        )
        print_table(["Document", "Came as", "Pages", "Findings"], rows)
    if findings:
        lines = ((one.kind.label, one.path, one.page or "", one.message) for _, one in findings)
        print_table(["Finding", "File", "Page", "What to do"], lines)
    click.echo(
        f"Documents: {len(found.packages):,}. Files that agree with a checksum: {verified:,}. "
        f"Findings: {len(findings):,}."
    )
