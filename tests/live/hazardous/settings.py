import multiprocessing
import os

from webapp.settings import *  # noqa: F403
from webapp.settings import STORAGES

PARTS = "tests.live.hazardous.parts.PARTS"
STORAGES["default"] = {"BACKEND": "tests.live.hazardous.disk.FailingStorage"}
PASSWORD_HASHERS = ["django.contrib.auth.hashers.MD5PasswordHasher"]
if method := os.environ.get("START_METHOD"):
    multiprocessing.set_start_method(method, force=True)
