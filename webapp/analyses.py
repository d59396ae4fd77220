"""What the site is made of. Analyses follow an upload in this order."""

from webapp.acceptance.analysis import ACCEPTANCE
from webapp.audit.analysis import AUDIT
from webapp.audit.tasks import EstimateQuality
from webapp.collections.binning import COLLECTIONS
from webapp.contents.analysis import CONTENTS
from webapp.contents.tasks import ReadContents
from webapp.demo.part import DEMO
from webapp.documents.part import DOCUMENTS
from webapp.experiments.part import EXPERIMENTS
from webapp.fields.analysis import FIELDS
from webapp.findings.checking import JudgePages, LookAtPages
from webapp.findings.part import FINDINGS
from webapp.genre.analysis import GENRE
from webapp.genre.tasks import PredictGenres
from webapp.intake.part import INTAKE
from webapp.labels.binning import LABELS
from webapp.learning.part import LEARNING
from webapp.ocr.analysis import OCR
from webapp.packaging.part import PACKAGING
from webapp.pages.analysis import PAGES
from webapp.pages.tasks import DetectRegions
from webapp.parts import Part
from webapp.public.harvesting.part import HARVESTING
from webapp.records.analysis import RECORDS
from webapp.records.delivered import ImportDelivered
from webapp.records.tasks import SuggestRecords
from webapp.runs.part import RUNS
from webapp.runs.tasks import Task
from webapp.text.analysis import TEXT
from webapp.text.tasks import ReadOpenings

# A bag's text is restored before its pages are checked.
FRAME = [COLLECTIONS, RUNS, DOCUMENTS, INTAKE, PACKAGING, FINDINGS, LABELS, LEARNING, EXPERIMENTS]
ANALYSES = [TEXT, GENRE, PAGES, CONTENTS, FIELDS, OCR, RECORDS, AUDIT, ACCEPTANCE]
# Workers prefer the earlier lanes, where a whole document is one item and cannot be shared.
LANES: list[list[type[Task]]] = [
    [ImportDelivered, ReadOpenings, PredictGenres, SuggestRecords],
    [LookAtPages, JudgePages, EstimateQuality],
    [LookAtPages, DetectRegions, ReadContents, EstimateQuality],
    [ReadOpenings, ReadContents, EstimateQuality],
]
PARTS = [*FRAME, *ANALYSES, HARVESTING, DEMO, Part(lanes=LANES)]
