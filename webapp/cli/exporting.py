"""`pressmark export`. Django is imported once the command runs."""

import signal
from itertools import count
from pathlib import Path
from typing import TYPE_CHECKING, cast

import click

from engine.cli.output import harmless, with_progress
from engine.errors import InputError, ServerError, describe_unexpected
from engine.packing import write_folder

if TYPE_CHECKING:
    from django.db.models import QuerySet

    from webapp.collections.models import Collection


@click.command()
@click.argument("package", type=click.Choice(["bagit", "dspace"]))
@click.argument("folder", type=click.Path(path_type=Path))
@click.option("--collection", required=True, help="An id or a name.")
@click.option("--owner", help="Look only among this person's collections.")
@click.option(
    "--list",
    "list_name",
    type=click.Choice(["documents", "records", "genres", "page-results", "volumes"]),
    default="documents",
    show_default=True,
    help="The list whose documents are written.",
)
@click.option(
    "--filter",
    "filters",
    multiple=True,
    metavar="NAME=VALUE",
    help="One of that list's filters, as in its address. May be repeated.",
)
@click.option(
    "--doubtful",
    type=click.Choice(["omit", "include"]),
    default="omit",
    show_default=True,
    help="What to do with values that need review.",
)
def export(
    package: str,
    folder: Path,
    collection: str,
    owner: str | None,
    list_name: str,
    filters: tuple[str, ...],
    doubtful: str,
) -> None:
    """Write a collection's documents as a BagIt bag, or as items for DSpace.

    FOLDER must be new, and appears only once it is whole.
    """
    from webapp.cli.site import open_site

    open_site()
    from webapp.findings.models import State
    from webapp.keeping.stored_files import claim_storage
    from webapp.packaging.formats import FORMATS
    from webapp.packaging.items import ids_to_package, items_of
    from webapp.records.descriptions import count_doubts
    from webapp.search.finding import among
    from webapp.ui.templatetags.ui import counted

    claim_storage(is_server=False)
    source = _collection(collection, owner)
    listed = _listed(source, list_name, filters)
    ids, with_doubtful = ids_to_package(listed), doubtful == "include"
    items = with_progress(items_of(source, ids, with_doubtful=with_doubtful), len(ids), "Writing")
    # Counted, since some may be deleted meanwhile.
    written = count()
    members = FORMATS[package].members(item for item, _ in zip(items, written, strict=False))
    # So that `kill` too removes what is half written.
    signal.signal(signal.SIGTERM, signal.default_int_handler)
    try:
        write_folder(folder, members)
    except OSError as error:
        raise ServerError(f"{describe_unexpected(error)} {folder} was not written.") from None
    click.echo(harmless(f"Wrote {counted(next(written), 'document')} of “{source}” to {folder}"))
    if faults := source.findings.filter(among("document", ids), state=State.OPEN).count():
        click.echo(f"The package lists their {counted(faults, 'open finding')}.")
    if doubts := str(count_doubts(source, listed)):
        click.echo(f"{'Included though' if with_doubtful else 'Left out as'} doubtful: {doubts}.")


def _collection(name_or_id: str, owner: str | None) -> "Collection":
    """As for `import`, but none is made, so a name needs no owner either."""
    from webapp.accounts.people import person_named
    from webapp.collections.access import collections_owned_by
    from webapp.collections.models import Collection

    everyones = Collection.objects.filter(is_hidden=False)
    among = collections_owned_by(person_named(owner)) if owner else everyones
    found = list(among.filter(name=name_or_id)[:2])
    if not found and name_or_id.isdecimal():
        found = list(among.filter(pk=int(name_or_id)))
    if len(found) > 1:
        raise InputError(f"Several collections are named “{name_or_id}”. Give the id of one.")
    if not found:
        whose = f" of {owner}" if owner else ""
        raise InputError(f"No collection{whose} has the name or id “{name_or_id}”.")
    return found[0]


def _listed(collection: "Collection", list_name: str, filters: tuple[str, ...]) -> "QuerySet":
    """From the API's own view, so that a filter means the same in both."""
    from django.http import HttpRequest, QueryDict
    from django.urls import resolve, reverse
    from rest_framework.exceptions import ValidationError
    from rest_framework.request import Request

    from webapp.records.catalogue import LISTS

    name, request = list_name.removesuffix("s"), HttpRequest()
    match = request.resolver_match = resolve(
        reverse(f"api:{name}-catalogue-doubts", args=[collection.pk])
    )
    view = LISTS[name](request=Request(request), collection=collection, kwargs=match.kwargs)
    known = view.filterset_class.base_filters
    query = QueryDict(mutable=True)
    for given in filters:
        key, _, value = given.partition("=")
        # The API passes over these, but here a slip would write the whole collection.
        if key not in known or not value or key in query:
            raise click.UsageError(
                f"“{given}” is no filter of this list. Give NAME=VALUE, once for each NAME of: "
                f"{', '.join(known)}."
            )
        query[key] = value
    request.GET = query  # type: ignore[assignment]
    try:
        return view.listed()
    except ValidationError as error:
        by_filter = cast(dict[str, list[str]], error.detail)
        faults = (f"{key}: {' '.join(texts)}" for key, texts in by_filter.items())
        raise click.UsageError(" ".join(faults)) from None
