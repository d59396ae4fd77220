from webapp.ui.api import Router

router = Router()
urlpatterns = router.urls
