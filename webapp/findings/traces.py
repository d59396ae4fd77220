"""What an erased document leaves in the findings that belong to no document."""

from collections.abc import Set
from pathlib import PurePosixPath

from engine.reading.names import page_name
from webapp.batching import batches
from webapp.findings.models import Finding

ERASED = "[erased]"


def forget_files(upload_id: int, paths: Set[str], folders: Set[str], names: Set[str]) -> None:
    """Of an upload, these files' records are going, and with them these folders and names."""
    stems = set(map(page_name, paths))
    file_names = names & {PurePosixPath(path).name for path in paths}
    gone = []
    for finding in Finding.objects.filter(upload=upload_id, document=None):
        above = map(str, PurePosixPath(finding.path).parents)
        if page_name(finding.path) in stems or not folders.isdisjoint(above):
            gone.append(finding.pk)
        # It is about another file, but may name the list that it was missed from.
        elif named := [name for name in file_names if name in finding.message]:
            for name in sorted(named, key=len, reverse=True):
                finding.message = finding.message.replace(name, ERASED)
            finding.save(update_fields=["message"])
    for batch in batches(gone):
        Finding.objects.filter(pk__in=batch).delete()
