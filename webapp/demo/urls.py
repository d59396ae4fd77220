from django.urls import path

from webapp.demo import views

app_name = "demo"
urlpatterns = [path("demo/", views.tour, name="tour")]
