from django.db.models import OuterRef, Subquery
from rest_framework import serializers

from engine.pages.findings import Kind
from webapp.collections.sections import Group, Section, Tab
from webapp.documents.analyses import Column, DocumentResults, result_value
from webapp.documents.models import Document, Page
from webapp.pages import summaries
from webapp.pages.examples import DetectLabelled
from webapp.pages.experiments.comparison import PaperComparison
from webapp.pages.experiments.sample import MeasureLayouts
from webapp.pages.filters import HasKindFilter
from webapp.pages.labelling import PageLabelling
from webapp.pages.models import PageResult, Tally
from webapp.pages.retraining import LEARNER
from webapp.pages.tallies import recount
from webapp.pages.tasks import DetectRegions, stale_documents
from webapp.parts import Analysis

COLUMNS = [
    Column(
        f"{kind}_pages",
        f"Pages with {kind}s",
        result_value(Tally.objects.all(), f"{kind}s"),
        serializers.IntegerField(read_only=True, allow_null=True),
        display="{:,}".format,
    )
    for kind in Kind
]


def renumber_results(document: Document) -> None:
    number = Page.objects.filter(pk=OuterRef("pk")).order_by().values("number")
    results = PageResult.objects.filter(page__document=document)
    results.update(document=document, number=Subquery(number))
    Tally.objects.filter(document=document).delete()
    recount([document.pk])


# It needs no OCR: it reads the image, and the type that is stored with a PDF's page.
PAGES = Analysis(
    key="pages",
    section=Section(
        "pages",
        "Footnotes and tables",
        Group.CONTENTS,
        [
            Tab("Gallery", "pages:index"),
            Tab("Notes, tables, captions", "contents:notes", also=["contents"]),
            Tab("Volumes", "pages:volumes"),
            Tab("Thresholds", "pages:thresholds"),
            Tab("Labels", "labels:history", "pages", also=["pages:import"]),
            Tab("Models", "learning:models", "pages", also=["learning"]),
            Tab("Experiments", "experiments:index", "pages", also=["experiments"]),
        ],
        position=30,
        overview=summaries.overview,
        headlines=summaries.headlines,
        switch_label="Find the pages with footnotes, tables and illustrations",
    ),
    tasks=[DetectRegions, DetectLabelled, MeasureLayouts],
    results=DocumentResults(
        DetectRegions,
        stale=stale_documents,
        panel=summaries.panel,
        columns=COLUMNS,
        filters={f"{kind}s": HasKindFilter(kind) for kind in Kind},
        outlines=summaries.outlines,
    ),
    labelling=PageLabelling(),
    learner=LEARNER,
    experiments=[PaperComparison()],
    renumbered=renumber_results,
)
