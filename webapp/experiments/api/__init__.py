from webapp.experiments.api import experiments, studies
from webapp.ui.api import Router

COLLECTION = "collections/<int:collection_id>"
STUDY = f"{COLLECTION}/studies/<int:study_id>"

router = Router()
router.register(f"{COLLECTION}/experiments", experiments.Experiments, basename="experiment")
router.register(f"{COLLECTION}/studies", studies.Studies, basename="study")
router.register(f"{STUDY}/documents", studies.Specimens, basename="specimen")
router.register(f"{STUDY}/answers", studies.Answers, basename="blind-answer")
urlpatterns = router.urls
