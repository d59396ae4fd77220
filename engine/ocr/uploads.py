"""Reads an uploaded truth or output: one text file, or a ZIP of them."""

import tempfile
from collections.abc import Iterator
from dataclasses import dataclass
from pathlib import Path

from engine import limits
from engine.errors import InputError
from engine.ocr.pairing import page_name, reason_to_skip
from engine.ocr.text import read_text
from engine.reading.archives import Member, is_archive, unpack
from engine.reading.text import read_bytes

# An upload's texts are held in memory and stored in one transaction.
MAX_UPLOAD_CODE_POINTS = 100_000_000


@dataclass(frozen=True)
class UploadedText:
    """A file with its normalised text, or else the reason why it was skipped or refused."""

    path: str
    size_bytes: int
    text: str = ""
    encoding: str = ""
    reason: str = ""
    is_skipped: bool = False


def read_upload(file: Path, name: str, scratch: Path) -> list[UploadedText]:
    """Every file of the upload, each failing alone."""
    if not is_archive(file):
        return [_read(Member(name, file.stat().st_size, file))]
    texts, length = [], 0
    for member in _members(file, scratch, depth=1):
        texts.append(_read(member))
        length += len(texts[-1].text)
        if length > MAX_UPLOAD_CODE_POINTS or len(texts) > limits.ZIP_MEMBERS:
            raise InputError(
                f"This upload holds more than {MAX_UPLOAD_CODE_POINTS:,} characters or "
                f"{limits.ZIP_MEMBERS:,} files. Split it into several test sets."
            )
    return texts


def _members(archive: Path, scratch: Path, depth: int) -> Iterator[Member]:
    """A ZIP within the ZIP stands for a folder: the browser packs several ZIPs into one."""
    with tempfile.TemporaryDirectory(dir=scratch) as folder:
        for member in unpack(archive, Path(folder)):
            may_unpack = depth < limits.ZIP_DEPTH and not reason_to_skip(member.path)
            if not (may_unpack and member.file and is_archive(member.file)):
                yield member
                continue
            try:
                for inner in _members(member.file, scratch, depth + 1):
                    path = f"{page_name(member.path)}/{inner.path}"
                    yield Member(path, inner.size_bytes, inner.file, inner.error)
            except InputError as refusal:
                yield Member(member.path, member.size_bytes, error=str(refusal))


def _read(member: Member) -> UploadedText:
    if reason := reason_to_skip(member.path):
        return UploadedText(member.path, member.size_bytes, reason=reason, is_skipped=True)
    try:
        if member.file is None:
            raise InputError(member.error)
        transcript = read_text(read_bytes(member.file))
    except InputError as refusal:
        return UploadedText(member.path, member.size_bytes, reason=str(refusal))
    return UploadedText(member.path, member.size_bytes, transcript.text, transcript.encoding)
