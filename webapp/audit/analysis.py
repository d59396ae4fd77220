from webapp.audit import keeping_up, summaries
from webapp.audit.rereading.tasks import ReadAgain, SampleAgain
from webapp.audit.tasks import EstimateQuality
from webapp.collections.sections import Section
from webapp.documents.analyses import DocumentResults
from webapp.documents.models import Document
from webapp.parts import Analysis

AUDIT = Analysis(
    key=keeping_up.KEY,
    needs=["text"],
    section=Section(
        keeping_up.KEY,
        "Quality",
        position=35,
        overview=summaries.overview,
        switch_label="Estimate the quality of each page's OCR",
    ),
    tasks=[EstimateQuality, SampleAgain, ReadAgain],
    results=DocumentResults(EstimateQuality, stale=keeping_up.stale_documents),
    settings_changed=keeping_up.follow_settings,
    brought_back={Document: keeping_up.follow_restoring},
    renumbered=keeping_up.follow_pages,
    text_changed=keeping_up.follow_text,
    regions_changed=keeping_up.follow_regions,
)
