"""A file that was kept out stops counting once it has come in, or an editor has dismissed it."""

from collections import Counter, defaultdict
from collections.abc import Iterable, Iterator, Sequence
from typing import NamedTuple

from django.db import transaction
from django.db.models import Exists, OuterRef, Q, QuerySet

from webapp.batching import batches
from webapp.documents.models import KEPT_OUT, Document, Outcome, Upload, UploadedFile
from webapp.documents.outstanding import CLEARABLE, IN_CANCELLED, UNMENDED
from webapp.runs.models import UNSUCCESSFUL, Item, Run, RunState
from webapp.runs.tasks import all_tasks


class File(NamedTuple):
    id: int
    upload_id: int
    path: str
    sha256: str
    outcome: str
    document_id: int | None

    @property
    def name(self) -> str:
        return self.path.rpartition("/")[2]


def dismiss(files: QuerySet[UploadedFile]) -> int:
    """Clears those of the files that count, and says how many they were."""
    return _clear(list(files.filter(CLEARABLE).values_list("pk", flat=True)))


def count_again(upload: Upload) -> None:
    """For a run that is taken up again: what is read anew may fail anew."""
    upload.files.filter(is_cleared=True).exclude(original=None).update(is_cleared=False)


def clear_mended(upload: Upload) -> None:
    """For an upload whose run has finished."""
    own_collection = UploadedFile.objects.filter(upload__collection=upload.collection_id)
    # Apart, since each has an index that serves it.
    problems = _read(own_collection.filter(UNMENDED)) + _read(own_collection.filter(IN_CANCELLED))
    if problems:
        _clear(_mended(problems, upload))
    # One that was left open or cancelled may have been overtaken.
    if own := [file for file in problems if file.upload_id == upload.pk]:
        for later in Upload.objects.filter(collection=upload.collection_id, pk__gt=upload.pk):
            _clear(_mended(own, later))
    _clear_runs([upload.pk])


def _read(files: QuerySet[UploadedFile]) -> list[File]:
    return [File(*row) for row in files.order_by().values_list(*File._fields)]


def _sound_files(upload_id: int) -> list[File]:
    settled = UploadedFile.objects.filter(upload=upload_id, original=None)
    return _read(settled.exclude(outcome__in=[*KEPT_OUT, Outcome.PENDING]))


def _mended(problems: Sequence[File], upload: Upload) -> list[int]:
    sound = _sound_files(upload.pk)
    by_path = {file.path: file for file in sorted(sound)}
    names = {file.name for file in sound}
    mended, elsewhere = [], defaultdict(list)
    for problem in problems:
        if _mends(by_path.get(problem.path), problem):
            mended.append(problem.id)
        elif problem.name in names:
            elsewhere[problem.upload_id].append(problem)
    for upload_id, own in elsewhere.items():
        renamed = _renamed_folders(upload_id, sound)
        for problem in own:
            paths = (
                new + problem.path.removeprefix(old)
                for old in _folders_around(problem.path)
                for new in renamed.get(old, ())
            )
            if any(_mends(by_path.get(path), problem) for path in paths):
                mended.append(problem.id)
    return mended


def _mends(file: File | None, problem: File) -> bool:
    if file is None:
        return False
    if file.outcome == Outcome.SKIPPED and problem.outcome in (Outcome.REFUSED, Outcome.FAILED):
        return False
    # What came earlier says nothing of a rescan that was refused.
    is_later = file.upload_id > problem.upload_id or file.id > problem.id
    return is_later or (bool(file.sha256) and file.sha256 == problem.sha256)


def _renamed_folders(earlier_id: int, sound: Sequence[File]) -> dict[str, list[str]]:
    """By each folder or ZIP of an earlier upload, those that hold most of its files unchanged.

    Names alone would not do: every volume has a 0003.tif. Nor would one file, such as a licence
    that comes with every item, unless it is a page of a volume.
    """
    twins = defaultdict(list)
    for file in sound:
        twins[file.name, file.sha256].append(file)
    earlier = UploadedFile.objects.filter(upload=earlier_id).exclude(sha256="")
    earlier = earlier.exclude(outcome__in=[*KEPT_OUT, Outcome.UNPACKED])
    volumes = set(earlier.filter(document__format=Document.VOLUME).values_list("pk", flat=True))
    held: Counter[str] = Counter()
    shared: Counter[tuple[str, str]] = Counter()
    of_one_volume = set()
    for file in _read(earlier):
        held.update(_folders_around(file.path))
        for twin in twins.get((file.name, file.sha256), ()):
            shared[pair := _differing_folders(file.path, twin.path)] += 1
            if file.id in volumes and file.document_id == twin.document_id:
                of_one_volume.add(pair)
    renamed = defaultdict(list)
    for (old, new), count in shared.items():
        if 2 * count > held[old] and (count > 1 or (old, new) in of_one_volume):
            renamed[old].append(new)
    return renamed


def _folders_around(path: str) -> Iterator[str]:
    """Each with its last slash, from the upload's top, which is "", inwards."""
    yield ""
    yield from (path[: at + 1] for at, character in enumerate(path) if character == "/")


def _differing_folders(one: str, other: str) -> tuple[str, str]:
    """What is left of two paths without the end that they share."""
    ours, theirs = one.split("/"), other.split("/")
    while ours and theirs and ours[-1] == theirs[-1]:
        del ours[-1], theirs[-1]
    return "".join(f"{part}/" for part in ours), "".join(f"{part}/" for part in theirs)


def _clear(file_ids: Sequence[int]) -> int:
    count = 0
    for batch in batches(file_ids):
        with transaction.atomic():
            files = UploadedFile.objects.filter(pk__in=batch)
            count += files.filter(is_cleared=False).update(is_cleared=True)
            _clear_runs(set(files.values_list("upload", flat=True)))
    return count


def _clear_runs(upload_ids: Iterable[int]) -> None:
    """A run whose only failures were files has none left to count when all those are cleared."""
    about_files = [
        name
        for name, task in all_tasks().items()
        if any(model is UploadedFile for model, _ in task.subjects.values())
    ]
    files = UploadedFile.objects.filter(upload__run=OuterRef("pk"), outcome__in=KEPT_OUT)
    failures = Item.objects.filter(stage__run=OuterRef("pk"), state__in=UNSUCCESSFUL)
    Run.objects.filter(
        Exists(files),
        ~Exists(files.filter(~Q(outcome=Outcome.MISSING), is_cleared=False)),
        Exists(failures),
        ~Exists(failures.exclude(stage__task_name__in=about_files)),
        upload__in=upload_ids,
        state__in=[RunState.FINISHED, RunState.CANCELLED],
    ).update(is_cleared=True)
