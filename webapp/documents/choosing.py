"""Which documents an action on many is meant for: the ticked ones, or all that a list matches."""

from collections.abc import Iterable
from typing import Any

from django.db.models import QuerySet
from django.http import HttpRequest
from django.urls import reverse
from rest_framework import serializers

from engine.errors import InputError
from webapp.collections.models import Collection
from webapp.documents.filters import document_filters
from webapp.documents.models import Document

LONGEST_ID = 18


def chosen_on_list(request: HttpRequest, collection: Collection) -> list[int]:
    """From the query that the list's form sends, in the list's order."""
    documents = collection.documents.all()
    if "all" in request.GET:
        return _ids(document_filters()(request.GET, documents, request=request).qs)
    return _ids(documents.filter(pk__in=_numbers(request.GET.getlist("document"))))


def confirmed(request: HttpRequest) -> list[int]:
    """Those that the page which asked had counted, whatever the list matches by now.

    They come in one field, since a request may have fewer fields than a list has documents.
    """
    return _numbers(request.POST.get("documents", "").split(","))


def as_field(ids: Iterable[int]) -> str:
    return ",".join(map(str, ids))


def still_there(collection: Collection, ids: Iterable[int]) -> list[int]:
    present = set(_ids(collection.documents.all()))
    return [pk for pk in dict.fromkeys(ids) if pk in present]


def address_of_list(request: HttpRequest, collection: Collection) -> str:
    """With the filters that it had."""
    names = document_filters().base_filters
    filters = {name: value for name, value in request.GET.items() if name in names and value}
    return reverse("documents:index", args=[collection.pk], query=filters)


class ChoiceSerializer(serializers.Serializer):
    documents = serializers.ListField(
        child=serializers.IntegerField(), required=False, help_text="Their ids."
    )
    count = serializers.IntegerField(
        required=False,
        min_value=1,
        help_text="In place of ids: all that the list's filters match, if they are this many.",
    )


def chosen_in_call(
    given: dict[str, Any], collection: Collection, matching: QuerySet[Document]
) -> list[int]:
    named = list(dict.fromkeys(given.get("documents", ())))
    if bool(named) == ("count" in given):
        raise InputError("Give either `documents`, or the `count` of those that the filters match.")
    if still_there(collection, named) != named:
        raise InputError("A document is not in this collection, or has been deleted.")
    ids = named or _ids(matching)
    if len(ids) != given.get("count", len(ids)):
        raise InputError(f"The filters match {len(ids):,}, not {given['count']:,}. Look again.")
    return ids


def _ids(documents: QuerySet[Document]) -> list[int]:
    return list(documents.values_list("pk", flat=True))


def _numbers(texts: Iterable[str]) -> list[int]:
    return [int(text) for text in texts if text.isdecimal() and len(text) <= LONGEST_ID]
