"""The set of each genre."""

import hashlib

from django.utils.text import slugify

from engine.genre.vocabulary import GENRES

SLUG_LENGTH = 40


def set_spec(genre: str) -> str:
    """A setSpec is ASCII, in which two of a library's own names may be alike, or nothing."""
    if genre in GENRES:
        return genre
    mark = hashlib.sha256(genre.encode()).hexdigest()[:8]
    return "-".join(filter(None, ["local", slugify(genre)[:SLUG_LENGTH], mark]))
