"""What every form that reviews something sends beside its answers."""

from django.http import HttpRequest

# More digits than this do not fit a database's integer.
ID_DIGITS = 18


def number_in(text: str | None) -> int | None:
    return int(text) if text and text.isdecimal() and len(text) <= ID_DIGITS else None


def seen_change(request: HttpRequest) -> int | None:
    return number_in(request.POST.get("seen"))
