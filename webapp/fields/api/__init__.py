from webapp.fields.api import models, sets
from webapp.ui.api import Router

SETS = "collections/<int:collection_id>/fragment-sets"
MODELS = "collections/<int:collection_id>/field-models"

router = Router()
router.register(SETS, sets.FragmentSets, basename="fragment-set")
router.register(f"{SETS}/<int:set_id>/documents", sets.SetDocuments, basename="set-document")
router.register(f"{SETS}/<int:set_id>/fragments", sets.Fragments, basename="fragment")
router.register(f"{SETS}/<int:set_id>/patterns", sets.Patterns, basename="pattern")
router.register(MODELS, models.FieldModels, basename="field-model")
router.register(f"{MODELS}/<int:model_id>/features", models.Features, basename="feature")
urlpatterns = router.urls
