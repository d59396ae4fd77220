"""What every form that reviews something sends beside its answers."""

from django.http import HttpRequest
from django.utils.http import url_has_allowed_host_and_scheme

# More digits than this do not fit a database's integer.
ID_DIGITS = 18


def number_in(text: str | None) -> int | None:
    return int(text) if text and text.isdecimal() and len(text) <= ID_DIGITS else None


def seen_change(request: HttpRequest) -> int | None:
    return number_in(request.POST.get("seen"))


def next_url(request: HttpRequest) -> str:
    """The page to go on to, if the request names one of this site."""
    wanted = request.POST.get("next") or request.GET.get("next", "")
    is_ours = wanted.startswith("/") and url_has_allowed_host_and_scheme(wanted, allowed_hosts=None)
    return wanted if is_ours else ""
