from django.urls import path

from webapp.genre import views

app_name = "genre"
urlpatterns = [path("collections/<int:collection_id>/genres/", views.index, name="index")]
