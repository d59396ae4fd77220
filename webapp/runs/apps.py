from django.apps import AppConfig
from django.db.backends.signals import connection_created

from webapp.runs.write_queue import join_queue


class RunsConfig(AppConfig):
    name = "webapp.runs"

    def ready(self) -> None:
        connection_created.connect(join_queue)
