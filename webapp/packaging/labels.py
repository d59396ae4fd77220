"""Records a bag's labels: imported or confirmed as they were, and by nobody of this site."""

from collections import defaultdict
from collections.abc import Mapping, Sequence
from typing import Any

from engine.errors import InputError
from webapp.collections.models import Collection
from webapp.documents.models import Upload
from webapp.genre.models import GENRE_LENGTH
from webapp.genre.schemes import edit_own_genres
from webapp.genre.vocabulary import Names, genres_of, scheme_of
from webapp.labels.changes import current_values
from webapp.labels.labellings import WHOLE, Labelling, labelling_for
from webapp.labels.models import Change, Label
from webapp.packaging.state import REMEDY
from webapp.records import name_labels
from webapp.ui.templatetags.ui import counted

SOURCE = "an uploaded bag"


def add_genres(upload: Upload, said: Mapping[str, Any]) -> None:
    """A collection that held nothing takes the whole list. Any other gains the genre it needs."""
    collection = upload.collection
    own, known = said["own_genres"], scheme_of(collection).own
    if not own or set(own) <= set(known):
        return
    if not known and not collection.documents.exclude(files__upload=upload).exists():
        edit_own_genres(collection, {}, own, said["own_genres_only"])
        return
    genres = genres_of(collection)
    used = [one["value"] for one in said["labels"] if one["analysis"] == "genre"]
    if new := [one for one in own if one in used and Names(genres).resolve(one) not in genres]:
        edit_own_genres(collection, {}, new, None)


def restore_labels(
    upload: Upload, keys: Sequence[str], said: Mapping[int, Sequence[Mapping[str, Any]]]
) -> None:
    """`said` is by subject. A field that has a label here keeps it. The collection is locked."""
    collection = upload.collection
    if any(one["analysis"] not in keys for labels in said.values() for one in labels):
        raise InputError(f"It has a label of an unknown kind. {REMEDY}")
    for labelling in map(labelling_for, keys):
        current, new = current_values(labelling, list(said)), defaultdict(list)
        for pk, labels in said.items():
            for one in labels:
                if one["analysis"] == labelling.key and one["field"] not in current.get(pk, ()):
                    value = _cleaned(collection, labelling, one["field"], one["value"])
                    new[one["origin"]].append((pk, value))
        for origin, values in new.items():
            change = _change(upload, labelling, origin, len({pk for pk, _ in values}))
            # One for each field, since PostgreSQL does not keep the order of a mapping.
            Label.objects.bulk_create(
                Label(change=change, value=value, **{f"{labelling.subject}_id": pk})
                for pk, value in values
            )
        if changed := {pk for values in new.values() for pk, _ in values}:
            labelling.refresh(collection, sorted(changed))


def _cleaned(collection: Collection, labelling: Labelling, field: str, value: Any) -> Any:
    """As a label stores it, if a person could have given it here."""
    try:
        if labelling.key == "genre":
            return _genre(collection, field, value)
        given = {field: value}
        if labelling.key == "records" and (named := name_labels.by_printed(given)):
            parts = value if isinstance(value, dict) else {}
            given = {"names": [parts | {"printed": printed} for printed in named]}
        cleaned = labelling.cleaner(collection)(given)
    except InputError as fault:
        raise InputError(f"It has a faulty label. {fault} {REMEDY}") from None
    # A date brings its year along, which has a label of its own.
    return {field: cleaned[field]} if field in cleaned else cleaned


def _genre(collection: Collection, field: str, value: Any) -> str:
    """One that the collection does not use is kept, and needs review, as after it is dropped."""
    is_name = isinstance(value, str) and 0 < len(value.strip()) <= GENRE_LENGTH
    if field != WHOLE or not is_name or "\0" in value:
        raise InputError(f"A genre is a name of up to {GENRE_LENGTH} characters.")
    genres = genres_of(collection)
    return value if value in genres else Names(genres).resolve(value)


def _change(upload: Upload, labelling: Labelling, origin: str, more_subjects: int) -> Change:
    """One for the whole upload, so that it is undone as a whole."""
    own = {"collection": upload.collection, "analysis": labelling.key, "origin": origin}
    earlier = Change.objects.filter(**own, source=SOURCE, is_undone=False, notes__upload=upload.pk)
    change = earlier.first() or Change(**own, source=SOURCE)
    count = change.notes.get("subjects", 0) + more_subjects
    change.notes = {"upload": upload.pk, "subjects": count}
    change.summary = counted(count, labelling.subject)
    change.save()
    return change
