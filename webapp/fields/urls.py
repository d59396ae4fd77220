from django.urls import include, path

from webapp.fields import views

app_name = "fields"
in_collection = [
    path("", views.index, name="index"),
    path("upload/", views.upload, name="upload"),
    path("sets/<int:set_id>/", views.set_detail, name="set"),
    path("sets/<int:set_id>/train/", views.train, name="train"),
    path("sets/<int:set_id>/rename/", views.rename_set, name="rename-set"),
    path("sets/<int:set_id>/delete/", views.delete_set, name="delete-set"),
    path("models/<int:model_id>/", views.model_detail, name="model"),
    path("models/<int:model_id>/rename/", views.rename_model, name="rename-model"),
    path("models/<int:model_id>/delete/", views.delete_model, name="delete-model"),
]
urlpatterns = [path("collections/<int:collection_id>/fields/", include(in_collection))]
