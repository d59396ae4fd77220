"""Any API list as a table to download."""

import json
from collections.abc import Iterable, Sequence
from typing import Any

from django.http import StreamingHttpResponse
from django.urls import register_converter
from django.urls.converters import StringConverter
from django.utils.http import content_disposition_header
from drf_spectacular.types import OpenApiTypes
from drf_spectacular.utils import OpenApiParameter, extend_schema
from rest_framework.decorators import action
from rest_framework.generics import GenericAPIView
from rest_framework.request import Request

from engine import limits
from engine.errors import InputError
from engine.export import TABLE_FORMATS, Cell

EXPORT_BATCH = 1000


class TableFormatConverter(StringConverter):
    regex = "|".join(TABLE_FORMATS)


register_converter(TableFormatConverter, "table_format")


def table_response(
    name: str, extension: str, columns: Sequence[str], rows: Iterable[Sequence[Cell]]
) -> StreamingHttpResponse:
    format = TABLE_FORMATS[extension]
    return download_response(f"{name}.{extension}", format.media_type, format.chunks(columns, rows))


def download_response(name: str, media_type: str, chunks: Iterable[bytes]) -> StreamingHttpResponse:
    disposition = content_disposition_header(True, name) or ""
    return StreamingHttpResponse(
        chunks, content_type=media_type, headers={"Content-Disposition": disposition}
    )


def check_zip_members(count: int, remedy: str = "Narrow the list.") -> None:
    """Call it first: once a download has begun, it can only break off."""
    if count > limits.DOWNLOAD_MEMBERS:
        raise InputError(
            f"This ZIP would hold about {count:,} files, and a download takes at most "
            f"{limits.DOWNLOAD_MEMBERS:,}. {remedy}"
        )


export_schema = extend_schema(
    parameters=[OpenApiParameter("extension", str, "path", enum=list(TABLE_FORMATS))],
    responses={(200, kind.media_type): OpenApiTypes.BINARY for kind in TABLE_FORMATS.values()},
    filters=True,
)


class ExportMixin(GenericAPIView):
    """Adds `export/csv/`, `export/xlsx/` and `export/json/`: the filtered list, unpaged."""

    export_name: str

    @export_schema
    @action(detail=False, url_path="export/<table_format:extension>")
    def export(self, request: Request, extension: str, **_: Any) -> StreamingHttpResponse:
        serializer: Any = self.get_serializer()
        columns = [name for name, field in serializer.fields.items() if not field.write_only]
        records = self.filter_queryset(self.get_queryset()).iterator(EXPORT_BATCH)
        rows = (
            [_cell(record.get(column), extension) for column in columns]
            for record in map(serializer.to_representation, records)
        )
        return table_response(self.export_name, extension, columns, rows)


def _cell(value: Any, extension: str) -> Any:
    """A spreadsheet's cell cannot nest, so there a list or mapping is written as JSON text."""
    is_nested = isinstance(value, dict | list)
    return json.dumps(value, ensure_ascii=False) if is_nested and extension != "json" else value
