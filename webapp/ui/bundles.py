"""Many files in one field, as frontend/js/bundle.js sends them.

Django holds every file of a request open and drops its folder, so a form cannot carry a test set's
thousands one by one. A bundle is a line of JSON with their paths and sizes, then their bytes.
"""

import json
from zipfile import ZipFile, ZipInfo

from django.core.exceptions import BadRequest
from django.core.files.uploadedfile import TemporaryUploadedFile, UploadedFile

from engine import limits

CONTENT_TYPE = "application/x.pressmark-bundle"
LONGEST_PATH = 4096


def as_zip(bundle: UploadedFile) -> UploadedFile:
    """It has no dates, so the same files make the same ZIP."""
    members = _members(bundle)
    packed = TemporaryUploadedFile(f"{bundle.name}.zip", "application/zip", 0, None)
    with ZipFile(packed, "w") as archive:
        for member in members:
            size = member.file_size
            with archive.open(member, "w") as content:
                for start in range(0, size, limits.MIB):
                    content.write(bundle.read(min(limits.MIB, size - start)))
    packed.size = packed.tell()
    packed.seek(0)
    return packed


def _members(bundle: UploadedFile) -> list[ZipInfo]:
    bundle.seek(0)
    try:
        members = [_member(*entry) for entry in json.loads(bundle.readline(limits.REQUEST_BYTES))]
    except (ValueError, TypeError, RecursionError):
        raise BadRequest("A bundle's list of files cannot be read.") from None
    end = bundle.tell() + sum(member.file_size for member in members)
    if end != bundle.size or len(members) > limits.ZIP_MEMBERS:
        raise BadRequest("A bundle does not hold what it lists, or lists too much.")
    return members


def _member(path: object, size: object) -> ZipInfo:
    if not (isinstance(path, str) and 0 < len(path.encode()) <= LONGEST_PATH):
        raise ValueError(path)
    if not (isinstance(size, int) and size >= 0):
        raise ValueError(size)
    member = ZipInfo(path)
    member.file_size = size
    return member
