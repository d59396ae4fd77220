from django.urls import path

from webapp.pages import views

app_name = "pages"
urlpatterns = [path("collections/<int:collection_id>/footnotes/", views.index, name="index")]
