"""The file beside each METS that says what no standard has a place for.

It is JSON Lines: first the document, and then each page with its layers of text. Of labels it has
the current values and whether each was imported or confirmed, and never by whom.
"""

import base64
import json
from collections.abc import Iterator, Mapping, Sequence
from typing import IO, Any

from rest_framework import serializers

from engine import limits
from engine.errors import InputError
from webapp.documents.models import DETAIL_LENGTH, LABEL_LENGTH, Document, Page
from webapp.genre.models import GENRE_LENGTH
from webapp.genre.schemes import MOST_OWN_GENRES
from webapp.genre.vocabulary import scheme_of
from webapp.intake.library import NAME_LENGTH
from webapp.intake.packages import IDENTIFIER_LENGTH, MOST_IDENTIFIERS
from webapp.labels.changes import current_values
from webapp.labels.labellings import labelling_for
from webapp.labels.models import Origin
from webapp.text.models import TextLayer

VERSION = 1
# The analyses whose labels are carried.
OF_DOCUMENTS, OF_PAGES = ("genre", "records"), ("pages", "contents")
LINE_BYTES = 8 * limits.MIB
MOST_LAYERS, MOST_LABELS, PATH_LENGTH = 100, 10_000, 10_000
LONGEST_SIDE = 1e9
REMEDY = "Export the document anew."


def document_line(document: Document, page_count: int) -> bytes:
    scheme = scheme_of(document.collection)
    return _line(
        version=VERSION,
        name=document.name,
        path=document.path,
        catalogue_id=document.catalogue_id,
        group=document.group,
        other_ids=document.other_id_list,
        warning=document.warning,
        page_count=page_count,
        own_genres=scheme.own,
        own_genres_only=scheme.own_only,
        labels=_labels(OF_DOCUMENTS, [document.pk])[document.pk],
    )


def page_lines(pages: Sequence[Page], layers: Mapping[int, Sequence[TextLayer]]) -> Iterator[bytes]:
    labels = _labels(OF_PAGES, [page.pk for page in pages])
    for page in pages:
        places: dict[int | None, int] = {row.pk: n for n, row in enumerate(layers[page.pk])}
        yield _line(
            file_name=page.file_name,
            printed_number=page.label,
            width=page.width,
            height=page.height,
            layers=[
                {
                    "packed": base64.b64encode(row.content).decode(),
                    "file_name": row.file_name,
                    "is_chosen": row.is_chosen,
                    "is_rereading": row.is_rereading,
                    "compared_with": places.get(row.compared_with_id),
                    "is_better": row.is_better,
                }
                for row in layers[page.pk]
            ],
            labels=labels[page.pk],
        )


def _labels(keys: Sequence[str], subject_ids: Sequence[int]) -> dict[int, list[dict[str, Any]]]:
    """Oldest first, since of two corrections that have come to mean one thing the later applies."""
    labels: dict[int, list[dict[str, Any]]] = {pk: [] for pk in subject_ids}
    for key in keys:
        for pk, fields in current_values(labelling_for(key), subject_ids).items():
            labels[pk] += (
                {"analysis": key, "field": name, "value": said.value, "origin": said.change.origin}
                for name, said in sorted(fields.items(), key=lambda one: one[1].change.pk)
            )
    return labels


def _line(**values: Any) -> bytes:
    return json.dumps(values, ensure_ascii=False).encode() + b"\n"


def _text(max_length: int) -> serializers.CharField:
    return serializers.CharField(max_length=max_length, allow_blank=True, trim_whitespace=False)


class LabelSerializer(serializers.Serializer):
    analysis = serializers.CharField()
    field = _text(PATH_LENGTH)
    value = serializers.JSONField(allow_null=True)
    origin = serializers.ChoiceField([Origin.IMPORTED, Origin.REVIEWED])


class DocumentLine(serializers.Serializer):
    version = serializers.ChoiceField([VERSION])
    name = serializers.CharField(max_length=NAME_LENGTH, trim_whitespace=False)
    path = _text(PATH_LENGTH)
    catalogue_id = _text(DETAIL_LENGTH)
    group = _text(DETAIL_LENGTH)
    other_ids = serializers.ListField(child=_text(IDENTIFIER_LENGTH), max_length=MOST_IDENTIFIERS)
    warning = _text(PATH_LENGTH)
    page_count = serializers.IntegerField()
    own_genres = serializers.ListField(child=_text(GENRE_LENGTH), max_length=MOST_OWN_GENRES)
    own_genres_only = serializers.BooleanField()
    labels = serializers.ListField(child=LabelSerializer(), max_length=MOST_LABELS)


class LayerSerializer(serializers.Serializer):
    packed = serializers.CharField()
    file_name = _text(PATH_LENGTH)
    is_chosen = serializers.BooleanField()
    is_rereading = serializers.BooleanField()
    # The index of an earlier layer of the page.
    compared_with = serializers.IntegerField(allow_null=True)
    is_better = serializers.BooleanField()


class PageLine(serializers.Serializer):
    file_name = _text(PATH_LENGTH)
    printed_number = _text(LABEL_LENGTH)
    width = serializers.FloatField(min_value=0.001, max_value=LONGEST_SIDE)
    height = serializers.FloatField(min_value=0.001, max_value=LONGEST_SIDE)
    layers = serializers.ListField(child=LayerSerializer(), max_length=MOST_LAYERS)
    labels = serializers.ListField(child=LabelSerializer(), max_length=MOST_LABELS)


def read_document(file: IO[bytes]) -> dict[str, Any]:
    """The first line. Raises InputError, as `read_page` does."""
    said = _parsed(file, "Its first line")
    if isinstance(version := said.get("version"), int) and version > VERSION:
        raise InputError("It was written by a later release of Pressmark. Upgrade this site.")
    return _validated(DocumentLine(data=said), "Its first line")


def read_page(file: IO[bytes], number: int) -> dict[str, Any]:
    where = f"The line of page {number}"
    return _validated(PageLine(data=_parsed(file, where)), where)


def _parsed(file: IO[bytes], where: str) -> dict[str, Any]:
    if len(line := file.readline(LINE_BYTES + 1)) > LINE_BYTES:
        raise InputError(f"{where} is longer than {LINE_BYTES // limits.MIB} MB. {REMEDY}")
    try:
        said = json.loads(line)
        # Python reads NaN and half characters, which no database stores.
        json.dumps(said, allow_nan=False, ensure_ascii=False).encode()
    except (ValueError, RecursionError):
        said = None
    if not isinstance(said, dict):
        raise InputError(f"{where} is missing, or is not a JSON object. {REMEDY}")
    return said


def _validated(serializer: serializers.Serializer, where: str) -> dict[str, Any]:
    if not serializer.is_valid():
        raise InputError(f"{where} has no valid “{next(iter(serializer.errors))}”. {REMEDY}")
    return serializer.validated_data
