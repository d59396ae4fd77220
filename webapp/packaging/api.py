"""Packages to download. Each list that has catalogue exports has these, with the same filters."""

from typing import Any

from django.http import StreamingHttpResponse
from django.urls import path, register_converter
from django.urls.converters import StringConverter
from drf_spectacular.types import OpenApiTypes
from drf_spectacular.utils import OpenApiParameter, extend_schema
from rest_framework.request import Request

from engine.errors import InputError
from engine.packing import zip_chunks
from webapp.packaging.formats import FORMATS
from webapp.packaging.items import ids_to_package, items_of
from webapp.records.catalogue import LISTS, Catalogue, DoubtfulOptionSerializer
from webapp.runs.site_storage import require_storage
from webapp.search.finding import among
from webapp.ui.exports import check_zip_members, download_response

TOO_LARGE = "Narrow the list, or ask an administrator to write it with `pressmark export`."
NO_LINK = (
    "A package holds the documents themselves, so its records point at no link. "
    "Leave out link, or give it to a catalogue export."
)


class FormatConverter(StringConverter):
    regex = "|".join(FORMATS)


register_converter(FormatConverter, "package_format")


class Packages(Catalogue):
    @extend_schema(
        parameters=[
            OpenApiParameter("package_format", str, "path", enum=list(FORMATS)),
            DoubtfulOptionSerializer,
        ],
        responses={(200, "application/zip"): OpenApiTypes.BINARY},
        filters=True,
    )
    def package(self, request: Request, package_format: str, **_: Any) -> StreamingHttpResponse:
        """The filtered list's documents, as a ZIP of a BagIt bag or of DSpace's items.

        A list that is empty, or makes over 250,000 files, is refused with 400. If an original
        proves lost or damaged, the download breaks off, and the ZIP has no directory.
        """
        if "link" in request.query_params:
            raise InputError(NO_LINK)
        with_doubtful = self.asked(DoubtfulOptionSerializer)["doubtful"] == "include"
        chosen, ids = FORMATS[package_format], ids_to_package(self.listed())
        documents = self.collection.documents.filter(among("pk", ids))
        check_zip_members(chosen.estimated_files(documents), TOO_LARGE)
        require_storage()
        name = f"collection-{self.collection.pk}-{package_format}"
        folder = f"{name}/" if chosen.is_zipped_in_folder else ""
        members = chosen.members(items_of(self.collection, ids, with_doubtful=with_doubtful))
        chunks = zip_chunks((folder + inner, content) for inner, content in members)
        return download_response(f"{name}.zip", "application/zip", chunks)


def _packages_of(listed: type[Catalogue]) -> type[Packages]:
    return type(f"{listed.__name__}Packages", (Packages, listed), {})


urlpatterns = [
    path(
        f"collections/<int:collection_id>/{name}s/package/<package_format:package_format>/",
        _packages_of(view).as_view({"get": "package"}),
        name=f"{name}-package",
    )
    for name, view in LISTS.items()
]
