"""Fonts for the scripts of documents' text, for browsers on computers that lack them."""

from datetime import timedelta
from functools import cache

from django.contrib.auth.decorators import login_not_required
from django.http import Http404, HttpRequest, HttpResponse
from django.views.decorators.http import require_safe

from engine.reading.fonts import font_for
from webapp.documents.images import renderers

# Each has a face in frontend/css/fonts.css. Latin's has Greek and Cyrillic, Han's kana and Hangul.
SCRIPTS = {
    *("latin", "armenian", "georgian", "hebrew", "arabic", "ethiopic"),
    *("bengali", "devanagari", "gujarati", "gurmukhi", "kannada", "malayalam", "oriya"),
    *("sinhala", "tamil", "telugu", "thai", "lao", "khmer", "myanmar", "tibetan", "han"),
}
BROWSER_CACHE_S = int(timedelta(days=30).total_seconds())


@login_not_required
@require_safe
def font(request: HttpRequest, script: str) -> HttpResponse:
    if script not in SCRIPTS:
        raise Http404
    headers = {"Cache-Control": f"public, max-age={BROWSER_CACHE_S}"}
    return HttpResponse(_file(script), content_type="font/otf", headers=headers)


@cache
def _file(script: str) -> bytes:
    """Together they take under 6 MB."""
    return renderers.call(font_for, script)
