from django.urls import include, path

from webapp.experiments.views import experiments, labelling, studies

app_name = "experiments"

patterns = [
    path("experiments/<int:experiment_id>/", experiments.detail, name="detail"),
    path("experiments/<int:experiment_id>/rename/", experiments.rename, name="rename"),
    path("experiments/<int:experiment_id>/delete/", experiments.delete, name="delete"),
    path("experiments/<slug:key>/", experiments.index, name="index"),
    path("experiments/<slug:key>/new/<slug:kind_key>/", experiments.start, name="start"),
    path("experiments/<slug:key>/new-study/", studies.start, name="start-study"),
    path("studies/<int:study_id>/", studies.detail, name="study"),
    path("studies/<int:study_id>/finish/", studies.finish, name="finish-study"),
    path("studies/<int:study_id>/close/", studies.close, name="close-study"),
    path("studies/<int:study_id>/delete/", studies.delete, name="delete-study"),
    path("studies/<int:study_id>/documents/<int:position>/", labelling.label, name="specimen"),
]
urlpatterns = [path("collections/<int:collection_id>/", include(patterns))]
