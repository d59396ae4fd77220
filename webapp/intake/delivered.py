"""A document's package: what it said, its files, and the scans that it replaced."""

import posixpath
from typing import Any

from django import forms
from django.contrib import messages
from django.http import HttpRequest, HttpResponse, StreamingHttpResponse
from django.shortcuts import get_object_or_404, redirect
from django.views.decorators.http import require_POST
from drf_spectacular.types import OpenApiTypes
from drf_spectacular.utils import extend_schema
from rest_framework import serializers
from rest_framework.decorators import action
from rest_framework.request import Request
from rest_framework.response import Response

from engine.reading.sections import Section
from webapp.accounts.models import user_of
from webapp.collections.access import collection_view
from webapp.collections.models import Collection, Role
from webapp.collections.viewsets import CollectionViewSet
from webapp.documents.downloads import OPAQUE, document_response, zip_response
from webapp.documents.models import Document
from webapp.intake.arranging import put_back
from webapp.intake.models import Description
from webapp.ui.forms import refusal_as_message


class SectionSerializer(serializers.Serializer):
    level = serializers.IntegerField(help_text="From 0.")
    title = serializers.CharField()
    page = serializers.IntegerField(allow_null=True)


class Delivered(CollectionViewSet):
    """What came with a document in its package."""

    queryset = Document.objects.all()
    serializer_class = SectionSerializer
    pagination_class = None

    @extend_schema(responses=SectionSerializer(many=True))
    @action(detail=True)
    def contents(self, request: Request, **_: Any) -> Response:
        """Its table of contents, from its package or else from a PDF's bookmarks."""
        stated = Description.objects.filter(document=self.get_object())
        sections = stated.values_list("contents", flat=True).first() or []
        return Response([dict(zip(Section._fields, one, strict=True)) for one in sections])

    @extend_schema(responses={(200, OPAQUE): OpenApiTypes.BINARY})
    @action(detail=True)
    def delivered(self, request: Request, **_: Any) -> StreamingHttpResponse:
        """A ZIP of its package's files, each as it last came. With none, its original."""
        document = self.get_object()
        if not (kept := list(document.kept_files.values_list("path", "original"))):
            return document_response(document)
        # A bag's manifests lie above the folder of its METS.
        paths = [posixpath.normpath(f"/{document.path}/{path}") for path, _ in kept]
        top = posixpath.commonpath([posixpath.dirname(path) for path in paths])
        inner = (posixpath.relpath(path, top) for path in paths)
        return zip_response(document, zip(inner, (sha256 for _, sha256 in kept), strict=True))


class EarlierForm(forms.Form):
    earlier = forms.IntegerField()


@collection_view(Role.EDITOR)
@require_POST
def put_scan_back(
    request: HttpRequest, collection: Collection, document_id: int, number: int
) -> HttpResponse:
    document = get_object_or_404(collection.documents, pk=document_id)
    page = get_object_or_404(document.pages, number=number)
    if (form := EarlierForm(request.POST)).is_valid():
        with refusal_as_message(request):
            put_back(page, form.cleaned_data["earlier"], user_of(request))
            messages.success(request, "The other scan is back, with its labels.")
    return redirect(f"{document.get_absolute_url()}?page={number}")
