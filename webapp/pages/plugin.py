from rest_framework import serializers

from engine.pages.findings import Kind
from webapp.collections.sections import Section, register_section
from webapp.documents.analyses import Column, DocumentAnalysis, register_analysis
from webapp.labels.labellings import register_labelling
from webapp.pages import examples, experiments, retraining, summaries  # noqa: F401 (they register)
from webapp.pages.labelling import PageLabelling
from webapp.pages.tasks import DetectRegions
from webapp.pages.volumes import pages_with

register_section(
    Section(
        "pages",
        "Footnotes and tables",
        position=30,
        overview=summaries.overview,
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
                pages_with(kind),
                serializers.IntegerField(read_only=True, allow_null=True),
                display="{:,}".format,
            )
            for kind in Kind
        ],
    )
)
register_labelling(PageLabelling())
