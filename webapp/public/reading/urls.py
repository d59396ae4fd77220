from django.urls import path

from webapp.public.reading import views

urlpatterns = [
    path("", views.index, name="index"),
    path("documents/<uuid:uuid>/", views.document, name="document"),
    path("evidence/<int:finding_id>.jpg", views.finding_picture, name="finding-picture"),
]
