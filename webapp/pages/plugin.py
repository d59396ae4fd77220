from django.db.models import OuterRef, Subquery
from django.dispatch import receiver
from rest_framework import serializers

from engine.pages.findings import Kind
from webapp.collections.sections import Section, register_section
from webapp.documents.analyses import (
    Column,
    DocumentAnalysis,
    pages_added,
    register_analysis,
    result_value,
)
from webapp.documents.filters import offer_filter
from webapp.documents.models import Document, Page
from webapp.labels.labellings import register_labelling
from webapp.pages import examples, experiments, retraining, summaries  # noqa: F401 (they register)
from webapp.pages.filters import HasKindFilter
from webapp.pages.labelling import PageLabelling
from webapp.pages.models import PageResult, Tally
from webapp.pages.tasks import DetectRegions

register_section(
    Section(
        "pages",
        "Footnotes and tables",
        position=30,
        overview=summaries.overview,
        headlines=summaries.headlines,
        switch_label="Find the pages with footnotes and tables",
    )
)
register_analysis(
    DocumentAnalysis(
        "pages",
        DetectRegions,
        panel=summaries.panel,
        outlines=summaries.outlines,
        columns=[
            Column(
                f"{kind}_pages",
                f"Pages with {kind}s",
                result_value(Tally.objects.all(), f"{kind}s"),
                serializers.IntegerField(read_only=True, allow_null=True),
                display="{:,}".format,
            )
            for kind in Kind
        ],
    )
)
for kind in Kind:
    offer_filter(f"{kind}s", HasKindFilter(kind))
register_labelling(PageLabelling())


@receiver(pages_added)
def renumber_results(document: Document, **_: object) -> None:
    number = Page.objects.filter(pk=OuterRef("pk")).order_by().values("number")
    PageResult.objects.filter(document=document).update(number=Subquery(number))
