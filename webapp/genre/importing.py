"""Genres that a library already knows: from its folders' names, or from a table."""

from collections import defaultdict
from collections.abc import Collection as Several
from collections.abc import Mapping
from dataclasses import dataclass, replace

from django.core.files.uploadedfile import UploadedFile
from django.db import transaction

from engine.errors import InputError
from engine.genre.labels import GenreNames
from engine.genre.vocabulary import genre_label
from engine.reading.names import clean_path, natural_key
from engine.reading.tables import Table
from webapp.accounts.models import User
from webapp.collections.models import Collection
from webapp.documents.models import DETAIL_LENGTH, Document
from webapp.documents.tables import DocumentFinder, TableOutcome, read_document_table
from webapp.genre.labelling import GenreLabelling, set_own_genres
from webapp.genre.vocabulary import genres_of, names_knowing, scheme_of
from webapp.labels.changes import import_labels
from webapp.labels.models import Origin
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
    names = names_knowing(genres)
    return [
        Folder(name, genre, genre not in genres, documents[name])
        for name in sorted(filter(None, documents), key=natural_key)
        for genre in [names.resolve(name)]
    ]


def import_folders(collection: Collection, level: int, names: Several[str], *, by: User) -> int:
    chosen = [folder for folder in folders_at(collection, level) if folder.name in names]
    if not chosen:
        raise InputError("Choose at least one folder.")
    answers = {pk: folder.genre for folder in chosen for pk in folder.document_ids}
    _import(collection, answers, by, "folder names")
    return len(answers)


def import_table(
    collection: Collection, file: UploadedFile, *, add_genres: bool, by: User
) -> TableOutcome:
    """A faulty row is named and left out; the others are taken."""
    table = read_document_table(file, ["genre"], label="genre")
    genres = genres_of(collection)
    names, outcome = names_knowing(genres), TableOutcome()
    table = _without_predictions(table, names, outcome)
    answers: dict[int, str] = {}
    groups: dict[int, str] = {}
    contradicted = set()
    for row, document_id in DocumentFinder(collection).rows(table, outcome):
        genre = names.resolve(row["genre"])
        if not genre:
            problem = "it has no genre."
        elif genre not in genres and not add_genres:
            problem = f"“{row['genre']}” is not one of this collection's genres."
        elif answers.setdefault(document_id, genre) != genre:
            contradicted.add(document_id)
            problem = f"“{row['file']}” has another genre above, so neither is taken."
        else:
            groups[document_id] = row["group"][:DETAIL_LENGTH]
            continue
        outcome.problems.append(str(row.error(problem)))
    answers = {pk: genre for pk, genre in answers.items() if pk not in contradicted}
    grouped = [Document(pk=pk, group=groups[pk]) for pk in answers if groups[pk]]
    if answers:
        with transaction.atomic():
            _import(collection, answers, by, clean_path(file.name or ""))
            Document.objects.bulk_update(grouped, ["group"], batch_size=200)
    outcome.taken = len(answers)
    return outcome


def _without_predictions(table: Table, names: GenreNames, outcome: TableOutcome) -> Table:
    """In our own export, a prediction that nobody has edited must not pass for a label."""
    rows = [
        row
        for row in table.rows
        if row["origin"] != Origin.PREDICTED
        or names.resolve(row["genre"]) not in ("", names.resolve(row["predicted"]))
    ]
    if count := len(table.rows) - len(rows):
        outcome.problems.append(
            f"{counted(count, 'row')} with only the model's prediction. "
            "To take one as a label, empty its “origin”."
        )
    return replace(table, rows=rows)


@transaction.atomic
def _import(collection: Collection, answers: Mapping[int, str], by: User, source: str) -> None:
    collection.lock()
    if new := set(answers.values()) - genres_of(collection).keys():
        scheme = scheme_of(collection)
        set_own_genres(collection, [*scheme.own, *sorted(new)], own_only=scheme.own_only)
    import_labels(collection, GenreLabelling(), answers, by=by, source=source)
