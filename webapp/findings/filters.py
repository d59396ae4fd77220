import django_filters
from django import forms
from django.db.models import Q, QuerySet

from engine.packages.findings import Kind
from webapp.documents.models import Upload
from webapp.findings.models import Finding, State
from webapp.ui.listing import IdFilter, NamedConditionFilter
from webapp.ui.search import WordsFilter

STATES = {
    "": ("Open or accepted", ~Q(state=State.MENDED)),
    **{state.value: (str(state.label), Q(state=state)) for state in State},
    "all": ("Any", Q()),
}


def in_report_of(upload: Upload) -> Q:
    """Its own findings, and those of the documents that its files went to."""
    theirs = Q(document__in=upload.files.values("document"))
    mended_earlier = Q(state=State.MENDED, settled_at__lt=upload.run.created_at)
    return Q(upload=upload) | Q(last_upload=upload) | (theirs & ~mended_earlier)


class FindingFilters(django_filters.FilterSet):
    q = WordsFilter(["path", "document__name", "document__title"], label="Search paths and titles")
    kind = django_filters.ChoiceFilter(
        label="Kind", choices=[(kind.value, kind.label) for kind in Kind], empty_label="Any"
    )
    state = NamedConditionFilter(STATES, label="State")
    upload = IdFilter(label="The id of an upload, for its report's", method="in_report")
    document = IdFilter(label="The id of one document")
    no_document = django_filters.BooleanFilter(
        "document", "isnull", label="Whether it belongs to no document", widget=forms.HiddenInput
    )
    id = IdFilter(label="The id of one finding")

    def in_report(self, findings: QuerySet[Finding], name: str, pk: int) -> QuerySet[Finding]:
        upload = Upload.objects.select_related("run").filter(pk=pk).first()
        return findings.filter(in_report_of(upload)) if upload else findings.none()
