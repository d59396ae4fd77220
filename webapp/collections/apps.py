from django.apps import AppConfig
from django.utils.module_loading import autodiscover_modules


class CollectionsConfig(AppConfig):
    name = "webapp.collections"

    def ready(self) -> None:
        # Each app's binning.py says how its things go into the bin and come back.
        autodiscover_modules("binning")
