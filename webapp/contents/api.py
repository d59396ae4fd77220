from collections.abc import Sequence
from typing import Any

from django.shortcuts import get_object_or_404
from drf_spectacular.utils import extend_schema
from rest_framework import mixins, serializers, status
from rest_framework.decorators import action
from rest_framework.request import Request
from rest_framework.response import Response

from engine.pages.contents import Contents, Note, Table
from webapp.accounts.models import user_of
from webapp.collections.models import Role
from webapp.collections.viewsets import CollectionViewSet
from webapp.contents import export_api, filters, summaries
from webapp.contents.current import Placed, joined, with_parts
from webapp.contents.editing import Edit, correct_table, layout_of, page_of_table
from webapp.contents.labelling import MOST_FIELDS, corrected, corrections_of
from webapp.contents.models import PageContents, Passage
from webapp.documents.models import Page
from webapp.labels.api import ChangeSerializer, SeenSerializer
from webapp.labels.changes import latest_change_id
from webapp.ui.api import Router, validated
from webapp.ui.api_defaults import Pagination


class BoxField(serializers.ListField):
    """x0, y0, x1 and y1, in fractions of the page from its top left."""

    child = serializers.FloatField()


class AnchorSerializer(serializers.Serializer):
    words = serializers.CharField(allow_blank=True, help_text="Up to three before the marker.")
    box = BoxField(allow_null=True)


class PageNoteSerializer(serializers.Serializer):
    marker = serializers.CharField(allow_blank=True, help_text="Empty if it is carried over.")
    text = serializers.CharField(allow_blank=True)
    boxes = serializers.ListField(child=BoxField())
    anchor = AnchorSerializer(allow_null=True)


class CellSerializer(serializers.Serializer):
    row = serializers.IntegerField(help_text="From 0.", min_value=0)
    column = serializers.IntegerField(min_value=0)
    text = serializers.CharField(allow_blank=True)
    row_span = serializers.IntegerField(read_only=True)
    column_span = serializers.IntegerField(read_only=True)


class GridSerializer(serializers.Serializer):
    row_edges = serializers.ListField(child=serializers.FloatField())
    column_edges = serializers.ListField(child=serializers.FloatField())
    turn = serializers.IntegerField(
        help_text="The edges are fractions of the page once it is turned clockwise by this."
    )


class PageIllustrationSerializer(serializers.Serializer):
    box = BoxField()
    caption = serializers.CharField(allow_blank=True)
    caption_box = BoxField(allow_null=True)


class PageTableSerializer(PageIllustrationSerializer):
    grid = GridSerializer(allow_null=True, help_text="Null if no text was found in it.")
    header_rows = serializers.IntegerField()
    cells = CellSerializer(many=True, help_text="Those that are not blank.")
    layout = serializers.SerializerMethodField(help_text="A correction sends this back.")

    def get_layout(self, table: Table) -> str:
        return layout_of(table)


class PageContentsSerializer(serializers.Serializer):
    id = serializers.IntegerField(source="page.pk")
    document = serializers.IntegerField(source="page.document_id")
    page = serializers.IntegerField(source="page.number")
    notice = serializers.CharField(allow_blank=True, help_text="Why something is missing.")
    notes = PageNoteSerializer(source="contents.notes", many=True)
    tables = PageTableSerializer(source="contents.tables", many=True)
    illustrations = PageIllustrationSerializer(source="contents.illustrations", many=True)
    set_aside = serializers.DictField(help_text="The corrections that no longer fit a table.")
    seen = serializers.IntegerField(help_text="A correction sends this back.")


def _boundaries() -> serializers.ListField:
    return serializers.ListField(
        child=serializers.FloatField(min_value=0, max_value=1),
        required=False,
        help_text="The grid's edges, without the outer two.",
    )


class TableCorrectionSerializer(SeenSerializer):
    layout = serializers.CharField()
    cells = serializers.ListField(child=CellSerializer(), default=list, max_length=MOST_FIELDS)
    confirmed = serializers.ListField(
        child=CellSerializer(),
        default=list,
        max_length=MOST_FIELDS,
        help_text="Cells that were read rightly, and whose figures are then no longer doubtful.",
    )
    unmerge = serializers.ListField(
        child=serializers.IntegerField(min_value=0),
        min_length=2,
        max_length=2,
        required=False,
        help_text="The row and column of a cell that should span no others.",
    )
    row_boundaries = _boundaries()
    column_boundaries = _boundaries()
    turn = serializers.IntegerField(required=False, help_text="0, 90, 180 or 270, as in `grid`.")
    header_rows = serializers.IntegerField(min_value=0, required=False)
    caption = serializers.CharField(allow_blank=True, required=False)


class PassageSerializer(serializers.Serializer):
    document = serializers.IntegerField(source="passage.document_id")
    name = serializers.CharField(source="passage.document.name")
    catalogue_id = serializers.CharField(source="passage.document.catalogue_id", allow_blank=True)
    page = serializers.IntegerField(source="passage.number")
    last_page = serializers.IntegerField(source="passage.last_number")
    page_ids = serializers.ListField(child=serializers.IntegerField(), help_text="Of its pages.")
    position = serializers.IntegerField(
        source="passage.position",
        help_text="Among its first page's of its kind, from 1. On the others it is the first.",
    )


class NoteSerializer(PassageSerializer):
    marker = serializers.CharField(source="passage.marker", allow_blank=True)
    text = serializers.CharField(source="passage.text")
    anchor = AnchorSerializer(source="whole.anchor", allow_null=True)
    boxes = serializers.ListField(
        child=serializers.ListField(child=BoxField()), help_text="For each of its pages."
    )


class CaptionSerializer(PassageSerializer):
    kind = serializers.CharField(source="passage.kind", help_text="What it is the caption of.")
    caption = serializers.CharField(source="passage.caption")
    caption_box = BoxField(source="whole.caption_box", allow_null=True)


class WholeTableSerializer(PassageSerializer):
    caption = serializers.CharField(source="passage.caption", allow_blank=True)
    boxes = serializers.ListField(
        child=serializers.ListField(child=BoxField()), help_text="For each of its pages."
    )
    rows = serializers.IntegerField(source="passage.row_count")
    columns = serializers.IntegerField(source="passage.column_count")
    header_rows = serializers.IntegerField(source="whole.header_rows")
    corrected = serializers.BooleanField(
        source="passage.is_corrected", help_text="Whether a person has changed any part of it."
    )
    cells = CellSerializer(source="whole.cells", many=True, help_text="Those that are not blank.")


class TablePagination(Pagination):
    page_size = 20


class Passages(mixins.ListModelMixin, CollectionViewSet):
    def paginate_queryset(self, queryset: Any) -> Any:
        shown = super().paginate_queryset(queryset) or []
        return [_described(passage, parts) for passage, parts in with_parts(shown)]


def _described(passage: Passage, placed: Sequence[Placed]) -> dict[str, Any]:
    parts = [one.part for one in placed]
    return {
        "passage": passage,
        "whole": joined(parts),
        "page_ids": [one.page_id for one in placed],
        "boxes": [part.boxes if isinstance(part, Note) else [part.box] for part in parts],
    }


class Notes(Passages):
    """The footnotes, each joined over its pages."""

    queryset = filters.NOTES
    serializer_class = NoteSerializer
    filterset_class = filters.NoteFilters


class Tables(Passages):
    """The tables as they have been corrected, each joined over its pages."""

    queryset = filters.TABLES
    serializer_class = WholeTableSerializer
    filterset_class = filters.TableFilters
    pagination_class = TablePagination


class Captions(Passages):
    """The captions of tables and illustrations."""

    queryset = filters.CAPTIONS
    serializer_class = CaptionSerializer
    filterset_class = filters.CaptionFilters


class ContentsStateSerializer(serializers.Serializer):
    """Counts of the pages that have regions, and are missing from the lists."""

    unread = serializers.IntegerField(help_text="They are about to be read, or have failed.")
    awaiting_ocr = serializers.IntegerField()
    without_text = serializers.IntegerField(help_text="Or without the places of their words.")
    with_corrections_set_aside = serializers.SerializerMethodField(help_text="Pages' ids.")

    def get_with_corrections_set_aside(self, state: dict[str, Any]) -> list[int]:
        return list(state["with_corrections_set_aside"].values_list("pk", flat=True))


class PagesContents(CollectionViewSet):
    queryset = Page.objects.defer("text")
    url_lookups = {"collection_id": "document__collection"}
    serializer_class = PageContentsSerializer
    roles = {"correct": Role.REVIEWER}

    def retrieve(self, request: Request, pk: int, **_: Any) -> Response:
        """What one page's regions say, by the page's id."""
        seen, page = (
            latest_change_id(self.collection),
            get_object_or_404(self.get_queryset(), pk=pk),
        )
        row = PageContents.objects.filter(pk=pk).first()
        set_aside = corrected(row, corrections_of([pk]).get(pk, {})).set_aside if row else {}
        described = {
            "page": page,
            "notice": summaries.notice_on(page, row),
            "contents": row.current if row else Contents(),
            "set_aside": set_aside,
            "seen": seen,
        }
        return Response(PageContentsSerializer(described).data)

    @extend_schema(request=TableCorrectionSerializer, responses={201: ChangeSerializer, 204: None})
    @action(detail=True, methods=["post"], url_path="tables/<int:position>")
    def correct(self, request: Request, pk: int, position: int, **_: Any) -> Response:
        """Correct the page's table at this position, from 1. What is not given stays."""
        page = page_of_table(self.collection, pk, position)
        given = validated(TableCorrectionSerializer, request)
        guards = {name: given.pop(name) for name in ("layout", "seen")}
        for name in ("cells", "confirmed"):
            given[name] = {(one["row"], one["column"]): one["text"] for one in given[name]}
        change = correct_table(
            self.collection, page.pk, position, Edit(**given), by=user_of(request), **guards
        )
        if change is None:
            return Response(status=status.HTTP_204_NO_CONTENT)
        return Response(ChangeSerializer(change).data, status.HTTP_201_CREATED)

    @extend_schema(responses=ContentsStateSerializer)
    @action(detail=False)
    def state(self, request: Request, **_: Any) -> Response:
        """What the lists of notes, tables and captions still lack."""
        return Response(ContentsStateSerializer(summaries.state_of(self.collection)).data)


router = Router()
for _name, _viewset in {"note": Notes, "table": Tables, "caption": Captions}.items():
    router.register(f"collections/<int:collection_id>/{_name}s", _viewset, _name)
router.register("collections/<int:collection_id>/page-contents", PagesContents, "page-contents")
urlpatterns = [*router.urls, *export_api.urlpatterns]
