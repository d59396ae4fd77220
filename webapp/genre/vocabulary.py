"""The genres that a collection uses: the shipped ones, the library's own, or both."""

from collections.abc import Iterable

from engine.genre.labels import GenreNames
from engine.genre.vocabulary import GENRES, genre_label
from webapp.collections.models import Collection
from webapp.genre.models import Scheme
from webapp.labels.keys import assign_keys
from webapp.learning.models import OwnModel


def scheme_of(collection: Collection) -> Scheme:
    return Scheme.objects.filter(collection=collection).first() or Scheme(collection=collection)


def genres_of(collection: Collection) -> dict[str, str]:
    """Each genre's name for readers, by the value that is stored."""
    return _genres_in(scheme_of(collection))


def keys_of(scheme: Scheme) -> dict[str, str]:
    return assign_keys(_genres_in(scheme).values(), scheme.keys)


def names_since(collection: Collection, model: OwnModel | None) -> dict[str, str]:
    """The present names of the genres that this model learned under others."""
    return scheme_of(collection).renamed.get(str(model.pk), {}) if model else {}


def _genres_in(scheme: Scheme) -> dict[str, str]:
    genres = scheme.own if scheme.own_only else [*GENRES, *scheme.own]
    return {genre: genre_label(genre) for genre in genres}


def names_knowing(genres: Iterable[str]) -> GenreNames:
    """Resolves a typed name to one of these or of ours, however it is spelled."""
    names = GenreNames()
    for genre in genres:
        names.resolve(genre)
    return names
