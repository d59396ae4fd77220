from webapp.intake.ingest import ReadFiles
from webapp.intake.texts import AttachTexts
from webapp.intake.traces import DOCUMENT_OF_FILE, clear_uploads
from webapp.intake.uploads import close_idle_uploads
from webapp.intake.volumes import AssembleVolumes
from webapp.parts import Part

INTAKE = Part(
    tasks=[ReadFiles, AssembleVolumes, AttachTexts],
    references=[DOCUMENT_OF_FILE],
    trace_clearers=[clear_uploads],
    checks=[close_idle_uploads],
)
