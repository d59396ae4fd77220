from django.apps.registry import Apps


def fill(apps: Apps) -> None:
    """The table that this filled is dropped later, and the search app fills its own."""
