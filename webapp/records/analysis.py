from webapp.collections.sections import Group, Section, Tab
from webapp.documents.analyses import DocumentResults
from webapp.parts import Analysis
from webapp.records import summaries
from webapp.records.delivered import ImportDelivered
from webapp.records.labelling import RecordLabelling, set_year
from webapp.records.shown import index_shown
from webapp.records.tasks import SuggestRecords

RECORDS = Analysis(
    key="records",
    needs=["text", "genre"],
    section=Section(
        "records",
        "Records",
        Group.CATALOGUE,
        [
            Tab("List", "records:index", also=["records"]),
            Tab("Labels", "labels:history", "records"),
        ],
        position=15,
        overview=summaries.overview,
        headlines=summaries.headlines,
        switch_label="Suggest a catalogue record for each document",
    ),
    tasks=[ImportDelivered, SuggestRecords],
    after_upload=[ImportDelivered],
    results=DocumentResults(
        SuggestRecords,
        stale=SuggestRecords.stale,
        panel=summaries.panel,
        outlines=summaries.outlines,
    ),
    labelling=RecordLabelling(),
    set_year=set_year,
    renamed=index_shown,
)
