"""Genres that a library already knows: from its folders' names, or from a table."""

from collections import defaultdict
from collections.abc import Collection as Several
from collections.abc import Mapping
from dataclasses import dataclass

from django.core.files.uploadedfile import UploadedFile

from engine.errors import InputError
from engine.genre.vocabulary import genre_label
from engine.reading.names import clean_path, natural_key
from engine.reading.tables import Row
from webapp.accounts.models import User
from webapp.collections.models import Collection
from webapp.documents.tables import (
    DocumentFinder,
    TableOutcome,
    group_named,
    read_document_table,
)
from webapp.genre.labelling import GenreLabelling
from webapp.genre.schemes import drop_unused, edit_own_genres
from webapp.genre.vocabulary import Names, genres_of
from webapp.labels.imports import Given, import_labels
from webapp.labels.labellings import WHOLE
from webapp.labels.models import Change, Origin
from webapp.ui.templatetags.ui import counted

NEAREST_FOLDER = 0


@dataclass(frozen=True)
class Folder:
    name: str
    genre: str
    is_new: bool
    document_ids: list[int]

    @property
    def label(self) -> str:
        return genre_label(self.genre)


def folders_at(collection: Collection, level: int) -> list[Folder]:
    """The folders at this depth, from 1, or else those that directly hold documents."""
    documents = defaultdict(list)
    for document_id, path in collection.documents.values_list("id", "path"):
        folders = path.split("/")[:-1]
        if len(folders) >= max(level, 1):
            documents[folders[level - 1].removesuffix(".zip").strip()].append(document_id)
    genres = genres_of(collection)
    names = Names(genres)
    return [
        Folder(name, genre, genre not in genres, documents[name])
        for name in sorted(filter(None, documents), key=natural_key)
        for genre in [names.resolve(name)]
    ]


def import_folders(
    collection: Collection, level: int, names: Several[str], *, by: User
) -> TableOutcome:
    chosen = [folder for folder in folders_at(collection, level) if folder.name in names]
    if not chosen:
        raise InputError("Choose at least one folder.")
    unknown = sorted(set(names) - {folder.name for folder in chosen})
    outcome = TableOutcome(problems=[f"No folder at this level is named “{n}”." for n in unknown])
    paths = dict(collection.documents.values_list("pk", "path"))
    given = {
        pk: Given(paths.get(pk, folder.name), pk, {WHOLE: folder.genre})
        for folder in chosen
        for pk in folder.document_ids
    }
    _import(collection, given, outcome, by, "folder names")
    return outcome


def import_table(
    collection: Collection, file: UploadedFile, *, add_genres: bool, by: User, encoding: str = ""
) -> TableOutcome:
    """A faulty row is named and left out; the others are taken."""
    table = read_document_table(file, ["genre"], {"label": "genre"}, encoding)
    genres = genres_of(collection)
    guess_columns = [
        "predicted_genre",
        *(["origin", "predicted"] if "predicted" in table.columns else []),
    ]
    names = Names(genres)
    outcome = TableOutcome.of(table, ["genre", "group", *guess_columns])
    unedited = 0
    given: dict[int, Given] = {}
    contradicted = set()
    for row, pk in DocumentFinder(collection).rows(table, outcome):
        genre, problem = names.resolve(row["genre"]), ""
        if outcome.is_of_export and genre in ("", names.resolve(_guess_in(row))):
            # It must not pass for a label, or the model would learn from its own answers.
            unedited += row["origin"] == Origin.PREDICTED
            given.setdefault(pk, Given(f"Line {row.line}", pk, details=group_named(row["group"])))
        elif not genre:
            problem = "it has no genre."
        elif genre not in genres and not add_genres:
            problem = f"“{row['genre']}” is not one of this collection's genres."
        else:
            one = given.setdefault(pk, Given(f"Line {row.line}", pk))
            one.details |= group_named(row["group"])
            if one.fields.setdefault(WHOLE, genre) != genre:
                contradicted.add(pk)
                problem = f"“{row['file']}” has another genre above, so neither is taken."
        if problem:
            outcome.problems.append(str(row.error(problem)))
    if unedited:
        outcome.problems.append(
            f"{counted(unedited, 'row')} with only the model's prediction. "
            "To take one as a label, empty its “origin”."
        )
    given = {pk: one for pk, one in given.items() if pk not in contradicted}
    _import(collection, given, outcome, by, clean_path(file.name or ""))
    return outcome


def _guess_in(row: Row) -> str:
    """The model's genre, in a row of our own export that held no label."""
    return row["predicted"] if row["origin"] == Origin.PREDICTED else row["predicted_genre"]


def _import(
    collection: Collection, given: Mapping[int, Given], outcome: TableOutcome, by: User, source: str
) -> None:
    named = {genre for one in given.values() for genre in one.fields.values()}
    if new := sorted(named - genres_of(collection).keys()):
        edit_own_genres(collection, {}, new, None)
    change = Change(made_by=by, source=source, notes={"new_genres": new})
    import_labels(collection, GenreLabelling(), given, outcome, change)
    # All of a genre's rows may have been overruled.
    drop_unused(collection, new)
