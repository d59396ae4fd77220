from django.urls import include, path

from webapp.fields.views import contents, models, sets

app_name = "fields"
in_collection = [
    path("", sets.index, name="index"),
    path("upload/", sets.upload, name="upload"),
    path("from-documents/", sets.from_documents, name="from-documents"),
    path("sets/<int:set_id>/", contents.documents, name="set"),
    path("sets/<int:set_id>/lines/", contents.lines, name="lines"),
    path("sets/<int:set_id>/patterns/", contents.patterns, name="patterns"),
    path("sets/<int:set_id>/add-documents/", sets.add_new_documents, name="add-documents"),
    path("sets/<int:set_id>/mine/", sets.mine, name="mine"),
    path("sets/<int:set_id>/train/", models.train, name="train"),
    path("sets/<int:set_id>/rename/", sets.rename, name="rename-set"),
    path("sets/<int:set_id>/delete/", sets.delete, name="delete-set"),
    path("lines/<int:line_id>/", contents.line, name="line"),
    path("models/<int:model_id>/", models.features, name="model"),
    path("models/<int:model_id>/score/", models.score, name="score"),
    path("models/<int:model_id>/try/", models.trial, name="try"),
    path("models/<int:model_id>/apply/", models.apply, name="apply"),
    path("models/<int:model_id>/rename/", models.rename, name="rename-model"),
    path("models/<int:model_id>/delete/", models.delete, name="delete-model"),
]
urlpatterns = [path("collections/<int:collection_id>/fields/", include(in_collection))]
