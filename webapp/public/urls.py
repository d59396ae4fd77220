from django.urls import include, path

from webapp.public.harvesting import urls as harvesting
from webapp.public.iiif import urls as iiif
from webapp.public.reading import urls as reading

app_name = "public"
under_link = [*reading.urlpatterns, *harvesting.urlpatterns, *iiif.urlpatterns]
urlpatterns = [path("shared/<secret>/", include(under_link))]
