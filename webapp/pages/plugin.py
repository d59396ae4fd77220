from rest_framework import serializers

from webapp.collections.sections import Section, register_section
from webapp.documents.analyses import Column, DocumentAnalysis, register_analysis
from webapp.pages import summaries
from webapp.pages.tasks import FindFootnotes

register_section(
    Section(
        "pages",
        "Footnotes",
        position=30,
        overview=summaries.overview,
        switch_label="Find the pages with footnotes",
    )
)
register_analysis(
    DocumentAnalysis(
        "pages",
        FindFootnotes,
        panel=summaries.panel,
        outlines=summaries.outlines,
        columns=[
            Column(
                "footnote_pages",
                "Pages with footnotes",
                summaries.found_in_document(),
                serializers.IntegerField(read_only=True, allow_null=True),
                display="{:,}".format,
            )
        ],
    )
)
