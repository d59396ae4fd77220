from engine.audit.rendering.wording import rate
from webapp.audit import keeping_up, summaries
from webapp.audit.fields import RateField
from webapp.audit.filters import DocumentQualityFilter
from webapp.audit.models import VolumeQuality
from webapp.audit.rereading.tasks import ReadAgain, SampleAgain
from webapp.audit.tasks import EstimateQuality
from webapp.collections.sections import Group, Section, Tab
from webapp.documents.analyses import Column, DocumentResults, Sort, result_value
from webapp.documents.models import Document
from webapp.parts import Analysis

COLUMN = Column(
    "estimated_cer",
    "Estimated OCR errors",
    result_value(VolumeQuality.objects.all(), "cer"),
    RateField(help_text="The estimated character error rate of its OCR, if it has any."),
    display=rate,
)

AUDIT = Analysis(
    key=keeping_up.KEY,
    needs=["text"],
    section=Section(
        keeping_up.KEY,
        "Quality",
        Group.OCR,
        [
            Tab("At a glance", "audit:index"),
            Tab("Volumes", "audit:volumes"),
            Tab("Pages", "audit:pages"),
            Tab("Reading again", "audit:rereading"),
        ],
        position=45,
        overview=summaries.overview,
        headlines=summaries.headlines,
        switch_label="Estimate the quality of each page's OCR",
    ),
    tasks=[EstimateQuality, SampleAgain, ReadAgain],
    results=DocumentResults(
        EstimateQuality,
        stale=keeping_up.stale_documents,
        panel=summaries.panel,
        columns=[COLUMN],
        filters={"quality": DocumentQualityFilter()},
        sorts=[
            Sort("estimated_cer", "quality__cer", "Best OCR, by estimate", "Worst OCR, by estimate")
        ],
        outlines=summaries.outlines,
        hints=summaries.hints_for,
        search_note=summaries.search_note,
    ),
    settings_changed=keeping_up.follow_settings,
    brought_back={Document: keeping_up.follow_restoring},
    renumbered=keeping_up.follow_pages,
    text_changed=keeping_up.follow_text,
    regions_changed=keeping_up.follow_regions,
)
