from django.apps import AppConfig
from django.db.backends.signals import connection_created
from django.utils.module_loading import autodiscover_modules

from webapp.runs.write_queue import join_queue


class RunsConfig(AppConfig):
    name = "webapp.runs"

    def ready(self) -> None:
        connection_created.connect(join_queue)
        # Each app's plugin.py registers its tasks and its parts of the frame.
        autodiscover_modules("plugin")
