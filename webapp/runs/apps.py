from django.apps import AppConfig
from django.utils.module_loading import autodiscover_modules


class RunsConfig(AppConfig):
    name = "webapp.runs"

    def ready(self) -> None:
        # Each app's plugin.py registers its tasks and its parts of the frame.
        autodiscover_modules("plugin")
