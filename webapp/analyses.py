"""What the site is made of. Analyses follow an upload in this order."""

from webapp.acceptance.analysis import ACCEPTANCE
from webapp.audit.analysis import AUDIT
from webapp.collections.binning import COLLECTIONS
from webapp.contents.analysis import CONTENTS
from webapp.demo.part import DEMO
from webapp.documents.part import DOCUMENTS
from webapp.experiments.part import EXPERIMENTS
from webapp.fields.analysis import FIELDS
from webapp.findings.part import FINDINGS
from webapp.genre.analysis import GENRE
from webapp.intake.part import INTAKE
from webapp.labels.binning import LABELS
from webapp.learning.part import LEARNING
from webapp.ocr.analysis import OCR
from webapp.packaging.part import PACKAGING
from webapp.pages.analysis import PAGES
from webapp.public.harvesting.part import HARVESTING
from webapp.records.analysis import RECORDS
from webapp.runs.part import RUNS
from webapp.text.analysis import TEXT

# A bag's text is restored before its pages are checked.
FRAME = [COLLECTIONS, RUNS, DOCUMENTS, INTAKE, PACKAGING, FINDINGS, LABELS, LEARNING, EXPERIMENTS]
ANALYSES = [TEXT, GENRE, PAGES, CONTENTS, FIELDS, OCR, RECORDS, AUDIT, ACCEPTANCE]
PARTS = [*FRAME, *ANALYSES, HARVESTING, DEMO]
