"""The site's own settings, on a data folder that is thrown away."""

import atexit
import os
import shutil
import tempfile

_folder = os.environ["PRESSMARK_DATA"] = tempfile.mkdtemp(prefix="pressmark-tests-")
atexit.register(shutil.rmtree, _folder, ignore_errors=True)
# Tests must never reach the database of a real site.
os.environ["DATABASE_URL"] = os.environ.get("TEST_DATABASE_URL", "")
os.environ["PRESSMARK_FILES"] = ""

from webapp.settings import *  # noqa: E402, F403

# A command that a test runs gets SQLite, since the test's own database ends with the test.
os.environ["DATABASE_URL"] = ""

PASSWORD_HASHERS = ["django.contrib.auth.hashers.MD5PasswordHasher"]
# Otherwise every test's client would list all the static files anew.
WHITENOISE_AUTOREFRESH = True
