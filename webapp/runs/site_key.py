"""Guards against a worker with another secret key, which would silently drop every message."""

from django.db import connection
from django.utils.crypto import salted_hmac

from engine.errors import InputError
from webapp.runs.models import SiteKey
from webapp.runs.site_storage import declare_storage, require_storage


def _fingerprint() -> str:
    return salted_hmac("pressmark.site-key", "", algorithm="sha256").hexdigest()


def declare_site_key() -> None:
    """Make this machine's key and storage folder the site's."""
    declare_storage()
    SiteKey.objects.update_or_create(pk=1, defaults={"fingerprint": _fingerprint()})


def require_site_key() -> None:
    """Refuse a machine that lacks the site's key or its storage folder."""
    key, is_first = SiteKey.objects.get_or_create(pk=1, defaults={"fingerprint": _fingerprint()})
    if key.fingerprint != _fingerprint():
        raise InputError(
            "This machine's secret key differs from the site's. "
            "Set PRESSMARK_SECRET_KEY to the site's key."
        )
    # A site on SQLite has no other machine.
    if is_first or connection.vendor == "sqlite":
        declare_storage()
    require_storage()
