"""Unpacks ZIP files within limits, never using a member's name as a path."""

import errno
import lzma
import os
import shutil
import struct
import zipfile
import zlib
from collections.abc import Iterator
from contextlib import suppress
from dataclasses import dataclass
from pathlib import Path

from engine import limits
from engine.errors import InputError, ServerError
from engine.reading.formats import format_of, read_head
from engine.reading.names import clean_path

ENCRYPTED_FLAG = 0x1
UTF8_NAME_FLAG = 0x800
# Office files and EPUBs are ZIPs too, but their parts are not a user's files.
PACKAGE_MARKERS = {"[Content_Types].xml", "word/document.xml", "mimetype"}
# The end of a ZIP of over 65,535 entries: its ZIP64 record, that one's locator, the plain record.
ZIP64_END = struct.Struct("<4s28xQ16x20x22x")
# An extra field's kind and length. That of a Unicode path goes on with a version and a checksum.
EXTRA_FIELD = struct.Struct("<HH")
UNICODE_PATH = 0x7075
# Windows writes names in the DOS code page of its language, and does not say which that is.
NAME_ENCODINGS = (
    *("cp437", "cp720", "cp737", "cp775", "cp850", "cp852", "cp857", "cp862", "cp866"),
    *("cp874", "cp932", "cp949", "gb18030", "big5hkscs"),
)
# A name or two show little, so another must fit this many times better than the commonest.
WESTERN, CLEAR_LEAD = "cp850", 3.5
ZIP_ERRORS = (zipfile.BadZipFile, zlib.error, lzma.LZMAError, EOFError, ValueError)


@dataclass(frozen=True)
class Member:
    """A file of a ZIP or PDF portfolio: unpacked to `file`, or else refused with `error`."""

    path: str
    size_bytes: int
    file: Path | None = None
    error: str = ""


def is_archive(path: Path) -> bool:
    """Whether this is a ZIP of files, though perhaps a damaged one."""
    if format_of(read_head(path)) != "ZIP":
        return False
    if _lists_far_too_much(path):
        return True
    with suppress(*ZIP_ERRORS, NotImplementedError), zipfile.ZipFile(path) as archive:
        return PACKAGE_MARKERS.isdisjoint(archive.namelist())
    return True


def unpack(path: Path, folder: Path) -> list[Member]:
    """Unpack into numbered files in `folder`. A bad member fails alone."""
    if _lists_far_too_much(path):
        raise _too_large()
    try:
        archive = zipfile.ZipFile(path)
    except (*ZIP_ERRORS, NotImplementedError):
        raise InputError("This ZIP is damaged or cut short. Make or download it again.") from None
    with archive:
        files = _files_of(archive)
        _check_limits(list(files), folder)
        members = [
            _unpack(archive, entry, clean_path(name), folder / str(number))
            for number, (entry, name) in enumerate(files.items())
        ]
    _check_inner_archives(members)
    return members


def _files_of(archive: zipfile.ZipFile) -> dict[zipfile.ZipInfo, str]:
    """Each with its name. The names are judged together, since one alone shows little."""
    names = {entry: _name_of(entry) for entry in archive.infolist()}
    unknown = b"\n".join(name for name in names.values() if isinstance(name, bytes))
    encoding = _code_page_of(unknown)
    decoded = (
        (entry, name if isinstance(name, str) else name.decode(encoding, "replace"))
        for entry, name in names.items()
    )
    return {entry: name for entry, name in decoded if name[-1:] not in "/\\"}


def _code_page_of(names: bytes) -> str:
    import chardet  # Late, since few archives need it.

    ranked = chardet.detect_all(
        names,
        ignore_threshold=True,
        include_encodings=NAME_ENCODINGS,
        no_match_encoding=None,
        empty_input_encoding=None,
    )
    western = next((one["confidence"] for one in ranked if one["encoding"] == WESTERN), 0)
    is_clear = ranked[0]["confidence"] > CLEAR_LEAD * western
    return (is_clear and ranked[0]["encoding"]) or WESTERN


def _name_of(entry: zipfile.ZipInfo) -> str | bytes:
    """Bytes, if the name is not Unicode."""
    if entry.flag_bits & UTF8_NAME_FLAG:
        return entry.filename
    written = entry.orig_filename.encode("cp437")
    # macOS writes UTF-8 names without setting the flag.
    for name in (*_unicode_paths(entry.extra, written), written):
        with suppress(UnicodeError):
            return name.decode("utf-8")
    return written


def _unicode_paths(extra: bytes, written: bytes) -> Iterator[bytes]:
    """The checksum shows that the file was not renamed by a program that ignores this field."""
    opening = struct.pack("<BL", 1, zlib.crc32(written))
    start = 0
    while start + EXTRA_FIELD.size <= len(extra):
        kind, length = EXTRA_FIELD.unpack_from(extra, start)
        start += EXTRA_FIELD.size + length
        value = extra[start - length : start]
        if kind == UNICODE_PATH and value.startswith(opening) and value != opening:
            yield value.removeprefix(opening)


def _lists_far_too_much(path: Path) -> bool:
    """zipfile holds every entry in memory before it says how many there are."""
    with path.open("rb") as file:
        if file.seek(0, os.SEEK_END) < ZIP64_END.size:
            return False
        file.seek(-ZIP64_END.size, os.SEEK_END)
        signature, entry_count = ZIP64_END.unpack(file.read())
    # Folders are entries too, and each file may lie in a few of its own.
    return signature == b"PK\x06\x06" and entry_count > 4 * limits.ZIP_MEMBERS


def _too_large() -> InputError:
    return InputError(
        f"This ZIP holds more than {limits.ZIP_MEMBERS:,} files or "
        f"{limits.ZIP_BYTES // limits.GIB} GB, with those of any ZIPs in it. "
        "Split it into smaller ones."
    )


def _check_inner_archives(members: list[Member]) -> None:
    """The limits hold for a ZIP and the ZIPs in it together, or nesting would multiply them."""
    count = total_bytes = 0
    for member in members:
        sizes = _sizes_within(member.file) or [member.size_bytes]
        count, total_bytes = count + len(sizes), total_bytes + sum(sizes)
        if count > limits.ZIP_MEMBERS or total_bytes > limits.ZIP_BYTES:
            raise _too_large()


def _sizes_within(file: Path | None) -> list[int]:
    """Empty for all but a ZIP that will be unpacked: one that is refused fails alone."""
    if file and is_archive(file) and not _lists_far_too_much(file):
        with suppress(*ZIP_ERRORS, NotImplementedError), zipfile.ZipFile(file) as archive:
            sizes = [entry.file_size for entry in _files_of(archive)]
            if len(sizes) <= limits.ZIP_MEMBERS and sum(sizes) <= limits.ZIP_BYTES:
                return sizes
    return []


def _check_limits(entries: list[zipfile.ZipInfo], folder: Path) -> None:
    # The stated sizes can be trusted: zipfile reads no further than a member says.
    total_bytes = sum(entry.file_size for entry in entries)
    if not entries:
        raise InputError("This ZIP holds no files.")
    if len(entries) > limits.ZIP_MEMBERS or total_bytes > limits.ZIP_BYTES:
        raise _too_large()
    if 2 * total_bytes > shutil.disk_usage(folder).free:
        raise ServerError("There is not enough free disk space to unpack this ZIP.")


def _unpack(archive: zipfile.ZipFile, entry: zipfile.ZipInfo, path: str, target: Path) -> Member:
    if entry.flag_bits & ENCRYPTED_FLAG:
        error = "This file is locked with the ZIP's password. Make a ZIP without one."
    elif entry.file_size > limits.FILE_BYTES:
        error = f"This file is larger than {limits.FILE_BYTES // limits.GIB} GB. Split it."
    else:
        try:
            with archive.open(entry) as source, target.open("wb") as sink:
                shutil.copyfileobj(source, sink)
            return Member(path, entry.file_size, file=target)
        except NotImplementedError:
            error = "The ZIP packs this file in an unusual way. Unpack it and upload the folder."
        except (*ZIP_ERRORS, OSError) as failure:
            # Damage gives no number from bzip2, and EINVAL from a seek. Any other is the disk's.
            if isinstance(failure, OSError) and failure.errno not in (None, errno.EINVAL):
                raise
            error = "This file is damaged inside the ZIP. Make or download the ZIP again."
    return Member(path, entry.file_size, error=error)
