from django.urls import include, path

from webapp.acceptance import views

app_name = "acceptance"
in_collection = [
    path("", views.index, name="index"),
    path("new/", views.new, name="new"),
    path("<int:check_id>/", views.detail, name="detail"),
    path("<int:check_id>/end/", views.end, name="end"),
    path("<int:check_id>/next/", views.next_line, name="next"),
    path("<int:check_id>/drawn-lines/<int:line_id>/", views.line, name="line"),
]
urlpatterns = [path("collections/<int:collection_id>/acceptance-checks/", include(in_collection))]
