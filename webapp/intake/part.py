from webapp.documents.models import Document
from webapp.intake import joining
from webapp.intake.assembling import AssemblePackages
from webapp.intake.ingest import ReadFiles
from webapp.intake.texts import AttachTexts
from webapp.intake.traces import DOCUMENT_OF_FILE, clear_earlier_scans, clear_uploads
from webapp.intake.uploads import close_idle_uploads
from webapp.parts import Part

INTAKE = Part(
    tasks=[ReadFiles, AssemblePackages, AttachTexts],
    references=[DOCUMENT_OF_FILE],
    brought_back={Document: joining.take_out},
    trace_clearers=[joining.give_up_orphans, clear_uploads, clear_earlier_scans],
    checks=[close_idle_uploads],
)
