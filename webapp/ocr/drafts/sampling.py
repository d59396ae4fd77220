"""Draws some of a collection's pages into a test set."""

import random
import secrets
from array import array
from collections.abc import Sequence
from dataclasses import dataclass

from django.db import transaction
from django.db.models import Count, QuerySet
from django.http import HttpRequest
from django.urls import reverse

from engine.errors import InputError
from engine.ocr.conditions import MAX_CELL_LENGTH
from webapp.accounts.models import User
from webapp.collections.models import Collection
from webapp.documents.filters import document_filters
from webapp.documents.models import Page
from webapp.ocr.drafts.tasks import DraftPages
from webapp.ocr.growing import awaiting_page, make_room
from webapp.ocr.models import Sample, TestSet, TruthPage
from webapp.runs.lifecycle import start_run

# Months of one person's checking.
MOST_PAGES = 1000
LAST_SEED = 2**31 - 1
IDS_A_FETCH = 10_000


@dataclass(frozen=True)
class Pool:
    """The pages to draw from. Each has an image."""

    scope: Sample.Scope
    pages: QuerySet[Page]

    def counts(self) -> dict[str, int]:
        return self.pages.aggregate(
            population=Count("pk"), document_count=Count("document", distinct=True)
        )


def pool_of(
    request: HttpRequest,
    collection: Collection,
    *,
    documents: Sequence[int] = (),
    delivery: int | None = None,
    number: int | None = None,
) -> Pool:
    """The documents that pass the list's filters in the query, and whatever else is given."""
    filters = document_filters()(request.GET, collection.documents.all(), request=request)
    if not filters.is_valid():
        raise InputError(
            f"The filter “{next(iter(filters.errors))}” has a value that is not valid."
        )
    chosen, scope = filters.qs.order_by(), Sample.Scope.LIST
    if delivery:
        if not (upload := collection.uploads.filter(pk=delivery).first()):
            raise InputError("This collection has no such delivery.")
        chosen, scope = chosen.filter(pk__in=upload.files.values("document")), Sample.Scope.DELIVERY
    if documents := list(set(documents)):
        if collection.documents.filter(pk__in=documents).count() < len(documents):
            raise InputError("A document is not in this collection, or has been deleted.")
        chosen = chosen.filter(pk__in=documents)
        scope = scope if documents[1:] else Sample.Scope.DOCUMENT
    pages = Page.objects.filter(document__in=chosen.values("pk")).exclude(original=None)
    if not number:
        return Pool(scope, pages)
    if len(documents) != 1:
        raise InputError("With a page's number, give exactly one document.")
    return Pool(Sample.Scope.PAGE, pages.filter(number=number))


def draw_sample(
    collection: Collection,
    pool: Pool,
    *,
    count: int,
    by: User,
    test_set: TestSet | None = None,
    name: str = "",
    seed: int | None = None,
) -> Sample:
    """Into `test_set`, which gets no page twice, or else into a new set of that `name`."""
    if bool(test_set) == bool(name):
        raise InputError("Either name a new test set, or choose one to add the pages to.")
    if not pool.pages.exists():
        raise InputError("These documents have no page with an image to draw.")
    if test_set:
        pool = Pool(pool.scope, pool.pages.exclude(pk__in=_sources(test_set)))
    # Outside the transaction, since it may walk through a million pages.
    population, document_count = _listed(pool.pages)
    if not population:
        raise InputError(f"“{test_set}” has all of these pages already.")
    seed = secrets.randbelow(LAST_SEED) if seed is None else seed
    # In the order of the draw, so that the pages checked so far are a random sample too.
    ids = random.Random(seed).sample(population, min(count, len(population)))
    sample = Sample(scope=pool.scope, seed=seed, page_count=len(ids))
    sample.population, sample.document_count = len(population), document_count
    with transaction.atomic():
        # Nothing goes to the bin meanwhile.
        collection.lock()
        if not test_set:
            test_set = collection.test_sets.create(name=name)
            test_set.truth_versions.create(number=1, made_by=by)
        sample.test_set = test_set.locked()
        _add_pages(sample, ids, by)
    return sample


def _sources(test_set: TestSet) -> QuerySet:
    return test_set.pages.exclude(source=None).values("source")


def _add_pages(sample: Sample, ids: list[int], by: User) -> None:
    test_set = sample.test_set
    collection = test_set.collection
    free = Page.objects.filter(document__collection=collection).exclude(pk__in=_sources(test_set))
    found = free.select_related("document").defer("text").in_bulk(ids)
    if len(found) < len(ids):
        raise InputError("The documents or the set changed during the draw. Draw again.")
    added_in = make_room(test_set, by)
    sample.save()
    names = set(TruthPage.with_binned.filter(test_set=test_set).values_list("name", flat=True))
    TruthPage.objects.bulk_create(
        awaiting_page(
            test_set,
            _name_for(page, names),
            added_in=added_in,
            sample=sample,
            source=page,
            anchor=page,
            conditions=_conditions_of(page),
        )
        for page in map(found.__getitem__, ids)
    )
    sample.run = start_run(
        collection,
        f"Drafts for {test_set}",
        [DraftPages],
        by=by,
        options={"sample": sample.pk},
        result_url=reverse("ocr:checking", args=[collection.pk, test_set.pk]),
    )
    sample.save(update_fields=["run"])


def _listed(pages: QuerySet[Page]) -> tuple[Sequence[int], int]:
    """Their ids, at eight bytes each, and how many documents they are in, from one reading."""
    ids, documents = array("q"), set()
    rows = pages.order_by("document_id", "number").values_list("pk", "document_id")
    for pk, document in rows.iterator(IDS_A_FETCH):
        ids.append(pk)
        documents.add(document)
    return ids, len(documents)


def _name_for(page: Page, taken: set[str]) -> str:
    """Names reach tables, files and messages that outlive a document, so they have none of its."""
    name = f"doc{page.document_id}-p{page.number:04}"
    return f"{name}-{page.pk}" if name in taken else name


def _conditions_of(page: Page) -> dict[str, str]:
    document = page.document
    known = {
        "volume": " ".join(document.name.split())[:MAX_CELL_LENGTH],
        "date": "" if document.predicted_year else str(document.year or ""),
    }
    return {name: value for name, value in known.items() if value}
