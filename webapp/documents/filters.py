import django_filters
from django.db.models import BigIntegerField, Exists, OuterRef, Q, QuerySet

from webapp.documents.models import Document, Outcome, Page
from webapp.ui.listing import SortFilter
from webapp.ui.search import WordsFilter, containing


class DocumentWords(WordsFilter):
    def matching(self, word: str) -> Q:
        pages = Page.objects.filter(containing("text", word), document=OuterRef("pk"))
        return super().matching(word) | Q(Exists(pages))


class InDocumentsNamed(WordsFilter):
    """For rows of which a document has many: each document is searched once, not once a row."""

    def filter(self, queryset: QuerySet, value: str | None) -> QuerySet:
        if not value:
            return queryset
        return queryset.filter(document__in=super().filter(Document.objects.all(), value))


class DocumentFilters(django_filters.FilterSet):
    q = DocumentWords(["name", "path", "title"], label="Search names and text")
    sort = SortFilter(
        default_label="First added",
        fields={"id": "added", "name": "name", "page_count": "pages"},
        choices=[
            ("-added", "Last added"),
            ("name", "Name"),
            ("-pages", "Most pages"),
            ("pages", "Fewest pages"),
        ],
    )


class FileFilters(django_filters.FilterSet):
    q = WordsFilter(["path"], label="Search paths")
    outcome = django_filters.ChoiceFilter(label="Outcome", choices=Outcome.choices)


class ApiFileFilters(FileFilters):
    upload = django_filters.NumberFilter(
        label="The id of one upload", min_value=0, max_value=BigIntegerField.MAX_BIGINT
    )
