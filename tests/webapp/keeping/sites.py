"""What a site holds, read without the backup's own code."""

import gzip
import json
import tarfile

from django.apps import apps
from django.conf import settings

from webapp.runs.models import StorageMark


def every_row():
    """But for the mark of its storage folder, which a restored site does not inherit."""
    return {
        model._meta.label: list(model._base_manager.order_by("pk").values())
        for model in apps.get_models(include_auto_created=True)
        if model._meta.managed and model.__module__.startswith("webapp.")
        if model is not StorageMark
    }


def every_file():
    found = settings.MEDIA_ROOT.rglob("*")
    return {path: path.read_bytes() for path in found if path.is_file() and path.name[0] != "."}


def members_of(archive):
    with tarfile.open(archive) as tar:
        return {member.name: tar.extractfile(member).read() for member in tar}


def manifest_of(archive):
    return json.loads(gzip.decompress(members_of(archive)["pressmark.json.gz"]))
