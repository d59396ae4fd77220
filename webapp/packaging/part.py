from webapp.packaging.restoring import RestoreDocuments
from webapp.parts import Part

PACKAGING = Part(tasks=[RestoreDocuments], after_upload=[RestoreDocuments])
