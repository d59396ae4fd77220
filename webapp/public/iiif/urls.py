from django.urls import path

from webapp.public.iiif import images, views
from webapp.public.iiif.search_results import version_1, version_2

COLLECTION, MANIFEST = "iiif/collection", "iiif/manifests/<uuid:uuid>"
CANVAS = f"{MANIFEST}/pages/<int:number>"
IMAGE = "iiif/images/<uuid:uuid>/<int:number>"
FIRST, SECOND = {"write": version_1}, {"write": version_2}

urlpatterns = [
    path(COLLECTION, views.collection, name="iiif-collection"),
    path(f"{COLLECTION}/parts/<int:number>", views.part, name="iiif-collection-part"),
    path(f"{COLLECTION}/search/1", views.search_collection, FIRST, "iiif-collection-search-1"),
    path(f"{COLLECTION}/search/2", views.search_collection, SECOND, "iiif-collection-search-2"),
    path(MANIFEST, views.manifest, name="iiif-manifest"),
    path(f"{MANIFEST}/search/1", views.search, FIRST, "iiif-search-1"),
    path(f"{MANIFEST}/search/2", views.search, SECOND, "iiif-search-2"),
    path(f"{CANVAS}/text", views.text, name="iiif-text"),
    path(f"{CANVAS}/regions", views.regions, name="iiif-regions"),
    path(IMAGE, images.base, name="iiif-image"),
    path(f"{IMAGE}/info.json", images.info, name="iiif-image-info"),
    path(
        f"{IMAGE}/<region>/<size>/<rotation>/<file_name>", images.cutout, name="iiif-image-cutout"
    ),
]
