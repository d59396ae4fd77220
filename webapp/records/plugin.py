from django.dispatch import receiver

from webapp.accounts.models import User
from webapp.collections.sections import Section, register_section
from webapp.documents.analyses import DocumentAnalysis, pages_added, register_analysis
from webapp.documents.models import Document, year_given
from webapp.labels.labellings import register_labelling
from webapp.records import summaries
from webapp.records.labelling import RecordLabelling, set_year
from webapp.records.models import DocumentRecord
from webapp.records.tasks import SuggestRecords

register_section(
    Section(
        "records",
        "Records",
        position=15,
        overview=summaries.overview,
        headlines=summaries.headlines,
        switch_label="Suggest a catalogue record for each document",
    )
)
register_analysis(
    DocumentAnalysis("records", SuggestRecords, panel=summaries.panel, outlines=summaries.outlines)
)
register_labelling(RecordLabelling())


@receiver(pages_added)
def forget_suggestion(document: Document, **_: object) -> None:
    DocumentRecord.objects.filter(document=document).update(model="")


@receiver(year_given)
def take_year(document: Document, year: int | None, by: User, **_: object) -> None:
    set_year(document, year, by=by)
