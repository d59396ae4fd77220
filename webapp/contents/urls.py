from django.urls import include, path

from webapp.contents import views

app_name = "contents"
in_collection = [
    path("notes/", views.note_list, name="notes"),
    path("tables/", views.table_list, name="tables"),
    path("captions/", views.caption_list, name="captions"),
    path("page-contents/<int:page_id>/tables/<int:position>/", views.table, name="table"),
]
urlpatterns = [path("collections/<int:collection_id>/footnotes/", include(in_collection))]
