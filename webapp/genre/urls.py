from django.urls import include, path

from webapp.genre import views

app_name = "genre"
in_collection = [
    path("", views.index, name="index"),
    path("<int:document_id>/alike/", views.alike, name="alike"),
    path("own/", views.own_genres, name="own-genres"),
    path("import/table/", views.import_table, name="import-table"),
    path("import/folders/", views.import_folders, name="import-folders"),
]
urlpatterns = [path("collections/<int:collection_id>/genres/", include(in_collection))]
