"""The genres that a collection uses: the shipped ones, the library's own, or both."""

from collections.abc import Iterable

from engine.genre.labels import GenreNames
from engine.genre.vocabulary import GENRES, genre_label
from webapp.collections.models import Collection
from webapp.genre.models import Scheme


def scheme_of(collection: Collection) -> Scheme:
    return Scheme.objects.filter(collection=collection).first() or Scheme(collection=collection)


def genres_of(collection: Collection) -> dict[str, str]:
    """Each genre's name for readers, by the value that is stored."""
    scheme = scheme_of(collection)
    genres = scheme.own if scheme.own_only else [*GENRES, *scheme.own]
    return {genre: genre_label(genre) for genre in genres}


def names_knowing(genres: Iterable[str]) -> GenreNames:
    """Resolves a typed name to one of these or of ours, however it is spelled."""
    names = GenreNames()
    for genre in genres:
        names.resolve(genre)
    return names
