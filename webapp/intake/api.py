from typing import Any

from django.http import StreamingHttpResponse
from django.shortcuts import get_object_or_404
from drf_spectacular.types import OpenApiTypes
from drf_spectacular.utils import extend_schema
from rest_framework import mixins, serializers, status
from rest_framework.decorators import action
from rest_framework.parsers import MultiPartParser
from rest_framework.request import Request
from rest_framework.response import Response

from engine import limits
from webapp.accounts.models import user_of
from webapp.collections.viewsets import CollectionViewSet
from webapp.documents.models import Upload, UploadedFile, Volumes
from webapp.intake import clearing, joining_api, uploads
from webapp.intake.delivered import Delivered
from webapp.intake.filters import ApiFileFilters
from webapp.intake.report_file import report_file
from webapp.runs.api import DismissedSerializer
from webapp.ui.api import Router, validated
from webapp.ui.exports import ExportMixin, download_response

PATH_LENGTH = 2000


class UploadSerializer(serializers.ModelSerializer):
    name = serializers.CharField(
        write_only=True,
        max_length=PATH_LENGTH,
        default="files",
        help_text="What is sent. If your open batch has this name, it is resumed.",
    )
    is_open = serializers.BooleanField(source="run.is_open", read_only=True)
    url = serializers.CharField(source="get_absolute_url", read_only=True)
    files_to_come = serializers.IntegerField(
        source="expected.count", read_only=True, help_text="Announced, and not here yet."
    )

    class Meta:
        model = Upload
        fields = ["id", "name", "volumes", "is_open", "is_announced", "files_to_come", "run", "url"]
        read_only_fields = ["is_announced", "run"]

    def create(self, data: dict[str, Any]) -> Upload:
        collection, user = self.context["view"].collection, self.context["request"].user
        volumes = data.get("volumes", Volumes.AUTO)
        return uploads.resume_or_open(collection, user, data["name"], volumes)


class ExpectSerializer(serializers.Serializer):
    paths = serializers.ListField(
        child=serializers.CharField(max_length=PATH_LENGTH, trim_whitespace=False),
        allow_empty=False,
        max_length=limits.REQUEST_FIELDS,
        help_text="Each as it will be given as its file's `path`.",
    )
    more = serializers.BooleanField(default=False, help_text="Another call goes on with the list.")


class UnsentSerializer(serializers.Serializer):
    path = serializers.CharField(max_length=PATH_LENGTH, trim_whitespace=False)
    reason = serializers.CharField(max_length=300)


class FileSerializer(serializers.ModelSerializer):
    name = serializers.CharField()
    catalogue_id = serializers.CharField(source="document.catalogue_id", default="")

    class Meta:
        model = UploadedFile
        fields = [
            "id",
            "name",
            "path",
            "outcome",
            "reason",
            "is_cleared",
            "document",
            "catalogue_id",
            "upload",
            "size_bytes",
            "sha256",
            "stamp",
        ]


class Uploads(
    mixins.ListModelMixin, mixins.CreateModelMixin, mixins.RetrieveModelMixin, CollectionViewSet
):
    """Batches of files: open one, say what to expect, post files with its id, then close it."""

    queryset = Upload.objects.select_related("run")
    serializer_class = UploadSerializer

    @extend_schema(request=ExpectSerializer)
    @action(detail=True, methods=["post"])
    def expect(self, request: Request, **_: Any) -> Response:
        """Say which files will come, so that any that never arrives is noticed."""
        uploads.expect(self.get_object(), **validated(ExpectSerializer, request))
        return Response(self.get_serializer(self.get_object()).data)

    @extend_schema(request=None)
    @action(detail=True, methods=["post"])
    def close(self, request: Request, **_: Any) -> Response:
        """Say that no more files will come, so that volumes are made and the analyses start."""
        uploads.close_upload(self.get_object())
        return Response(self.get_serializer(self.get_object()).data)

    @extend_schema(request=UnsentSerializer, responses=FileSerializer)
    @action(detail=True, methods=["post"])
    def unsent(self, request: Request, **_: Any) -> Response:
        """List a file that could not be sent among the batch's outcomes."""
        file = uploads.refuse_unread(self.get_object(), **validated(UnsentSerializer, request))
        return Response(FileSerializer(file).data)

    @extend_schema(responses={(200, "text/html"): OpenApiTypes.BINARY})
    @action(detail=True)
    def report(self, request: Request, **_: Any) -> StreamingHttpResponse:
        """What came and what is wrong with it, as one HTML file that needs no other."""
        upload = self.get_object()
        name, page = f"delivery-report-{upload.pk}.html", report_file(upload)
        return download_response(name, "text/html; charset=utf-8", [page.encode()])


class NewFileSerializer(serializers.Serializer):
    file = serializers.FileField(allow_empty_file=True)
    path = serializers.CharField(
        default="",
        allow_blank=True,
        max_length=PATH_LENGTH,
        trim_whitespace=False,
        help_text="The file's relative path, with its name.",
    )
    upload = serializers.IntegerField(
        required=False, help_text="An open batch. Without one, yours closes by itself when idle."
    )
    document = serializers.IntegerField(
        required=False,
        help_text="The document whose text the file or ZIP is, in a batch of its own.",
    )
    stamp = serializers.CharField(
        default="",
        allow_blank=True,
        max_length=100,
        help_text="Your mark for this state of the file.",
    )


class Files(mixins.ListModelMixin, ExportMixin, CollectionViewSet):
    """Each uploaded file's outcome."""

    queryset = UploadedFile.objects.select_related("document")
    serializer_class = FileSerializer
    filterset_class = ApiFileFilters
    parser_classes = [MultiPartParser]
    url_lookups = {"collection_id": "upload__collection"}
    export_name = "uploaded-files"

    @extend_schema(request=NewFileSerializer, responses={202: FileSerializer})
    def create(self, request: Request, **_: Any) -> Response:
        """Take a document, a page's text, or a ZIP of them."""
        given = validated(NewFileSerializer, request)
        if len(request.FILES.getlist("file")) > 1:
            raise serializers.ValidationError({"file": ["Send one file a request, or a ZIP."]})
        upload = None
        if "upload" in given:
            upload = get_object_or_404(self.collection.uploads, pk=given["upload"])
        path = given["path"]
        if not path or path.endswith("/"):
            path += given["file"].name
        if "document" in given:
            document = get_object_or_404(self.collection.documents, pk=given["document"])
            file = uploads.receive_text(document, user_of(request), given["file"], path)
            return Response(FileSerializer(file).data, status.HTTP_202_ACCEPTED)
        file = uploads.receive(
            self.collection,
            user_of(request),
            given["file"],
            path,
            upload=upload,
            stamp=given["stamp"],
        )
        return Response(FileSerializer(file).data, status.HTTP_202_ACCEPTED)

    @extend_schema(request=None)
    @action(detail=True, methods=["post"])
    def dismiss(self, request: Request, **_: Any) -> Response:
        """Stop counting a file that was not taken in. Its record stays."""
        clearing.dismiss(self.get_queryset().filter(pk=self.get_object().pk))
        return Response(FileSerializer(self.get_object()).data)

    @extend_schema(request=None, responses=DismissedSerializer, filters=True)
    @action(detail=False, methods=["post"], url_path="dismiss-all")
    def dismiss_all(self, request: Request, **_: Any) -> Response:
        """The same for every such file that the list's filters match."""
        return Response({"dismissed": clearing.dismiss(self.filter_queryset(self.get_queryset()))})


router = Router()
router.register("collections/<int:collection_id>/uploads", Uploads, basename="upload")
router.register("collections/<int:collection_id>/files", Files, basename="file")
router.register("collections/<int:collection_id>/documents", Delivered, basename="document")
urlpatterns = [*router.urls, *joining_api.router.urls]
