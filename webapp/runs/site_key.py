"""Guards against a worker with another secret key, which would silently drop every message."""

from django.utils.crypto import salted_hmac

from engine.errors import InputError
from webapp.runs.models import SiteKey


def _fingerprint() -> str:
    return salted_hmac("pressmark.site-key", "", algorithm="sha256").hexdigest()


def declare_site_key() -> None:
    """Make this machine's key the site's."""
    SiteKey.objects.update_or_create(pk=1, defaults={"fingerprint": _fingerprint()})


def require_site_key() -> None:
    key, _ = SiteKey.objects.get_or_create(pk=1, defaults={"fingerprint": _fingerprint()})
    if key.fingerprint != _fingerprint():
        raise InputError(
            "This machine's secret key differs from the site's. "
            "Set PRESSMARK_SECRET_KEY to the site's key."
        )
