"""Searches files for words, inside whatever packs them."""

import gzip
import io
import tarfile
import zipfile


def traces_in(name, data, words):
    """Pairs of a place and a word. The search index leaves out a word's first letters."""
    found = [(name, word) for word in words if word[3:].lower().encode() in data.lower()]
    if name.endswith(".gz"):
        found += traces_in(name[:-3], gzip.decompress(data), words)
    elif name.endswith(".tar"):
        with tarfile.open(fileobj=io.BytesIO(data)) as archive:
            for member in filter(tarfile.TarInfo.isfile, archive):
                found += traces_in(member.name, archive.extractfile(member).read(), words)
    elif data.startswith(b"PK\3\4"):
        with zipfile.ZipFile(io.BytesIO(data)) as archive:
            for member in archive.namelist():
                found += traces_in(f"{name}/{member}", archive.read(member), words)
    return found


def traces_under(folder, words):
    paths = [path for path in folder.rglob("*") if path.is_file()]
    return [
        trace
        for path in paths
        for trace in traces_in(str(path.relative_to(folder)), path.read_bytes(), words)
    ]
