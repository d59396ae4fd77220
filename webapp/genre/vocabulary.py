"""The genres that a collection uses: the shipped ones, the library's own, or both."""

from collections.abc import Iterable, Mapping

from engine.genre.labels import GenreNames
from engine.genre.vocabulary import GENRES, OTHER, genre_label
from engine.reading.tables import column_name
from webapp.collections.models import Collection
from webapp.genre.models import Scheme
from webapp.labels.keys import assign_keys
from webapp.learning.models import OwnModel

# The genres beyond the paper's. With Shift they take no key from those or from a library's own.
FURTHER_KEYS = {
    "letter": "Shift+l",
    "press-release": "Shift+r",
    "legislation": "Shift+g",
    "legal-decision": "Shift+d",
    "contract": "Shift+c",
    "agenda": "Shift+a",
    "exam": "Shift+e",
    "poster": "Shift+p",
    "map": "Shift+m",
    "sheet-music": "Shift+s",
    "other": "Shift+n",
}
PLURALS = {column_name(f"{genre}s"): genre for genre in FURTHER_KEYS}


class Names(GenreNames):
    """Resolves a typed name to one of these genres or of ours, however it is spelled."""

    def __init__(self, genres: Iterable[str]) -> None:
        super().__init__()
        self._genres = set(map(super().resolve, genres))

    def resolve(self, typed: str) -> str:
        name = super().resolve(typed)
        # Libraries had "Letters" and "Maps" before we did, and their tables and folders still do.
        return name if name in self._genres else PLURALS.get(column_name(name), name)


def scheme_of(collection: Collection) -> Scheme:
    return Scheme.objects.filter(collection=collection).first() or Scheme(collection=collection)


def genres_of(collection: Collection) -> dict[str, str]:
    """Each genre's name for readers, by the value that is stored."""
    return _genres_in(scheme_of(collection))


def in_order(genres: Mapping[str, str]) -> list[tuple[str, str]]:
    """By name, and “None of these” after those that it speaks of."""
    return sorted(genres.items(), key=lambda pair: (pair[0] == OTHER, pair[1].casefold()))


def present_name(genres: Mapping[str, str], given: str) -> str:
    """A program may still send "Letters", for a genre of its own that has become one of ours."""
    if given in genres:
        return given
    genre = Names(genres).resolve(given)
    return genre if genre in FURTHER_KEYS else given


def study_genres(collection: Collection) -> dict[str, str]:
    """The paper's and the library's own. A study adds its own “None of these”."""
    scheme = scheme_of(collection)
    return {
        genre: label
        for genre, label in _genres_in(scheme).items()
        if genre != OTHER and (genre in scheme.own or genre not in FURTHER_KEYS)
    }


def keys_of(scheme: Scheme) -> dict[str, str]:
    further = {genre_label(genre): key for genre, key in FURTHER_KEYS.items()}
    had = further | {label: key for label, key in scheme.keys.items() if key}
    return assign_keys(_genres_in(scheme).values(), had)


def names_since(collection: Collection, model: OwnModel | None) -> dict[str, str]:
    """The present names of the genres that this model learned under others."""
    return scheme_of(collection).renamed.get(str(model.pk), {}) if model else {}


def _genres_in(scheme: Scheme) -> dict[str, str]:
    genres = scheme.own if scheme.own_only else [*GENRES, *scheme.own]
    return {genre: genre_label(genre) for genre in genres}
