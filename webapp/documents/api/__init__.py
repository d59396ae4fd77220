from webapp.documents.api.documents import Documents, Pages
from webapp.documents.api.uploads import Files, Uploads
from webapp.ui.api import Router

IN_COLLECTION = "collections/<int:collection_id>"

router = Router()
router.register(f"{IN_COLLECTION}/uploads", Uploads, basename="upload")
router.register(f"{IN_COLLECTION}/files", Files, basename="file")
router.register(f"{IN_COLLECTION}/documents", Documents, basename="document")
router.register(f"{IN_COLLECTION}/documents/<int:document_id>/pages", Pages, basename="page")
urlpatterns = router.urls
