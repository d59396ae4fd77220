from django.urls import path

from webapp.public.harvesting import views

urlpatterns = [path("oai", views.oai, name="oai")]
