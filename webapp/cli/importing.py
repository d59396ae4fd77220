"""`pressmark import`. Django is imported once the command runs."""

from pathlib import Path
from typing import TYPE_CHECKING

import click

from engine.cli.options import available_cores
from engine.cli.output import print_table, with_progress
from engine.errors import ServerError, describe_unexpected
from engine.reading.names import clean_path

if TYPE_CHECKING:
    from webapp.documents.models import Upload

POLL_S = 0.5


@click.command("import")
@click.argument("folder", type=click.Path(exists=True, path_type=Path))
@click.option(
    "--collection",
    help="An id, or the name of one of the owner's, made if new.  [default: the folder's name]",
)
@click.option("--owner", help="The collection's owner.  [default: the administrators]")
@click.option(
    "--volumes",
    type=click.Choice(["auto", "always", "never"]),
    default="auto",
    show_default=True,
    help="Whether a folder's page images are one volume.",
)
@click.option("--no-wait", is_flag=True, help="Leave the analyses to the site's workers.")
def import_folder(
    folder: Path, collection: str | None, owner: str | None, volumes: str, no_wait: bool
) -> None:
    """Copy a folder or ZIP on this machine into a collection, and analyse it.

    The exit status is 1 if a file did not come in, if the work failed, or if a package's file is
    missing, changed or unreadable.
    """
    from webapp.cli.site import open_site

    open_site()
    from engine.packages.unpacking import files_of, name_of_delivery
    from webapp.accounts.people import person_named
    from webapp.intake.importing import (
        FolderImport,
        collection_given,
        collection_named,
        namesakes_of,
    )
    from webapp.intake.uploads import close_upload
    from webapp.keeping.stored_files import claim_storage

    claim_storage(is_server=False)
    folder, files = folder.resolve(), files_of(folder)
    person = person_named(owner) if owner else None
    if collection:
        target = collection_given(collection, person)
    else:
        target = collection_named(clean_path(folder.name)[:200], person)
    if not (owner or collection == str(target.pk)) and (others := namesakes_of(target)):
        click.echo(
            f"The files go to the “{target}” that has no owner. For another of that name, give "
            f"--owner or its id: {', '.join(map(str, others))}.",
            err=True,
        )
    importing = FolderImport(target, person, name_of_delivery(folder), volumes)
    importing.announce(files)
    try:
        importing.take(with_progress(files, len(files), "Copying"))
    except OSError as error:
        raise ServerError(f"{describe_unexpected(error)} Import again to go on.") from None
    close_upload(importing.upload)
    click.echo(f"The files are in collection {target.pk}, “{target}”.")
    if not no_wait:
        _wait_for(importing.upload)
        _report(importing.upload)


def _wait_for(upload: "Upload") -> None:
    """Wait for the run's end, with workers of our own if the site has none."""
    from webapp.cli.site import stop_signal
    from webapp.runs.leases import live_workers
    from webapp.runs.site_key import require_site_key
    from webapp.runs.supervisor import Supervisor

    click.echo("Reading and analysing. Ctrl-C leaves the rest to the site's workers.")
    require_site_key()
    stopping = stop_signal()

    def stop_when_ended() -> None:
        upload.run.refresh_from_db()
        if not upload.run.is_active:
            stopping.set()

    while live_workers().exists() and not stopping.wait(POLL_S):
        stop_when_ended()
    if not stopping.is_set():
        Supervisor(available_cores()).run_until(stopping, stop_when_ended)
    if upload.run.is_active:
        raise click.Abort


def _report(upload: "Upload") -> None:
    from webapp.documents.outstanding import UNMENDED
    from webapp.intake.uploads import outcome_counts
    from webapp.runs.models import UNSUCCESSFUL, Item, RunState
    from webapp.text.models import UnreadPage

    counts = outcome_counts(upload)
    print_table(["Outcome", "Files"], [(outcome.label, n) for outcome, n in counts.items()])
    if unread := UnreadPage.objects.filter(collection=upload.collection_id).count():
        click.echo(f"Pages of this collection that OCR has not read yet: {unread:,}.")
    problems = dict(upload.files.filter(UNMENDED).values_list("path", "reason"))
    failed = Item.objects.filter(stage__run=upload.run, state__in=UNSUCCESSFUL)
    # A file that was refused before an interruption may have been repaired since.
    failed = failed.exclude(label__in=upload.files.filter(is_cleared=True).values("path"))
    problems = dict(failed.values_list("label", "error")) | problems
    if problems:
        print_table(["File", "Problem"], problems.items())
    is_intact = _report_findings(upload)
    if problems or not is_intact or upload.run.state != RunState.FINISHED:
        raise click.exceptions.Exit(1)


def _report_findings(upload: "Upload") -> bool:
    """Gives whether its packages are intact."""
    from django.conf import settings

    from engine.packages.findings import NOT_INTACT
    from webapp.intake.report import Report

    report = Report(upload)
    if kinds := report.open_kinds:
        print_table(["Open findings", "Count"], [(kind.label, n) for kind, n in kinds])
    else:
        click.echo("No finding is open.")
    if replaced := report.replaced_pages:
        names = dict(report.documents.values_list("pk", "name"))
        rows = [(names[pk], ", ".join(map(str, numbers))) for pk, numbers in replaced.items()]
        print_table(["Document", "Pages replaced"], rows)
    click.echo(f"The report is on the site, at {settings.PUBLIC_URL}{upload.get_absolute_url()}")
    return NOT_INTACT.isdisjoint(kind for kind, _ in kinds)
