from django.urls import include, path

from webapp.learning import views

app_name = "learning"
of_analysis = [
    path("", views.models, name="models"),
    path("retrain/", views.retrain, name="retrain"),
    path("shipped/use/", views.switch, name="use-shipped"),
    path("<int:model_id>/", views.model, name="model"),
    path("<int:model_id>/use/", views.switch, name="use"),
    path("<int:model_id>/rename/", views.rename, name="rename"),
    path("<int:model_id>/delete/", views.delete, name="delete"),
]
urlpatterns = [path("collections/<int:collection_id>/models/<slug:key>/", include(of_analysis))]
