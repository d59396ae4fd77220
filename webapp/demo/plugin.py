"""Workers load no URLs, so this is where they learn of the demo's task."""

from webapp.demo import tasks  # noqa: F401
