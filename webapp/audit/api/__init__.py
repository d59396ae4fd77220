from django.urls import URLPattern

from webapp.audit.rereading import api as rereading

urlpatterns: list[URLPattern] = [*rereading.urlpatterns]
