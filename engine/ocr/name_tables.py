"""A table that says which output belongs to which truth, whatever the two are called."""

import unicodedata
from collections import defaultdict
from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any

from engine.errors import InputError
from engine.ocr.conditions import listed
from engine.ocr.page_names import TABLE_NAMES, Key, is_table_named, name_key
from engine.reading.names import clean_path, is_system_file, suffix
from engine.reading.tables import HeaderError, read_table
from engine.reading.text import read_bytes

TRUTH_HEADINGS = ("ground_truth", "groundtruth", "gt", "reference", "page", "image")
OUTPUT_HEADINGS = ("ocr", "ocr_output", "alto", "hocr", "vendor", "result")
ALIASES = {
    heading + ending: column
    for column, others in (("truth", TRUTH_HEADINGS), ("output", OUTPUT_HEADINGS))
    for heading in (column, *others)
    for ending in ("", "_file", "_name", "_file_name", "_filename", "_path", "_id")
}
# Some engines write a CSV for every page, and a workbook takes a process to open.
MAX_TABLES_TRIED = 10


@dataclass(frozen=True)
class NameTable:
    path: str
    # Each is the line's number, the truth's name and the output's. A name may be empty.
    rows: Sequence[tuple[int, str, str]]
    # Sentences on what was not taken from it.
    notes: Sequence[str] = ()

    @classmethod
    def from_record(cls, record: Mapping[str, Any]) -> "NameTable":
        return cls(record["path"], [tuple(row) for row in record["rows"]], record["notes"])


@dataclass
class Links:
    """What tables say of the files at hand."""

    # The paths of the outputs, by their truth's.
    outputs: dict[str, list[str]] = field(default_factory=dict)
    # Also those whose row names no partner: the table has still spoken for them.
    named_truths: set[str] = field(default_factory=set)
    named_outputs: set[str] = field(default_factory=set)
    notes: list[str] = field(default_factory=list)


def read_names(data: bytes, encoding: str = "", path: str = "") -> NameTable:
    table = read_table(data, ["truth", "output"], ALIASES, encoding)
    rows = [(row.line, row["truth"], row["output"]) for row in table.rows]
    unused = listed("Columns not used", table.unused_columns("truth", "output"))
    return NameTable(path, rows, unused)


def find_name_tables(
    files: Mapping[str, Path], encoding: str = ""
) -> tuple[list[NameTable], dict[str, str]]:
    """The tables of names among these files, and why any that may be one cannot be read.

    Such a table is called "names", or is a CSV or XLSX that has the two columns.
    """
    paths = [path for path in files if not is_system_file(path)]
    called = [path for path in paths if is_table_named(path, "names")]
    others = [
        path
        for path in paths
        if suffix(path) in (".csv", ".xlsx")
        and not any(is_table_named(path, name) for name in TABLE_NAMES)
    ]
    tables, refusals = [], {}
    for path in called + others[:MAX_TABLES_TRIED]:
        try:
            tables.append(read_names(read_bytes(files[path]), encoding, path))
        except InputError as refusal:
            if path in called or not isinstance(refusal, HeaderError):
                refusals[path] = str(refusal)
    return tables, refusals


def link_by_tables(
    tables: Sequence[NameTable],
    truths: Mapping[str, Iterable[str]],
    outputs: Mapping[str, Iterable[str]],
) -> Links:
    """`truths` and `outputs` give, by each file's path, the other names that a row may use."""
    links = Links()
    if not tables:
        return links
    truth_index, output_index = _Index(truths), _Index(outputs)
    for table in tables:
        found = [
            (row, truth_index.find(row[1], table.path), output_index.find(row[2], table.path))
            for row in table.rows
        ]
        claims = defaultdict(set)
        for _, its_truths, its_outputs in found:
            if len(its_truths) == len(its_outputs) == 1:
                claims[its_outputs[0]].add(its_truths[0])
        unused = []
        for (line, truth, output), its_truths, its_outputs in found:
            lacks = _lack(truth, its_truths, "ground truth") + _lack(output, its_outputs, "output")
            if not lacks and len(claims[its_outputs[0]]) > 1:
                unused.append(f"line {line} (“{output}” is given to several pages)")
                continue
            if claims:
                links.named_truths.update(its_truths if len(its_truths) == 1 else ())
                links.named_outputs.update(its_outputs if len(its_outputs) == 1 else ())
            if lacks:
                unused.append(f"line {line} ({' and '.join(lacks)})")
            elif its_outputs[0] not in links.outputs.setdefault(its_truths[0], []):
                links.outputs[its_truths[0]].append(its_outputs[0])
        used = f"Rows that pair two files: {len(found) - len(unused):,} of {len(found):,}."
        notes = [used, *listed("Not used", unused), *table.notes]
        links.notes.append(f"{table.path}: {' '.join(notes)}")
    return links


def _lack(name: str, found: Sequence[str], side: str) -> list[str]:
    if not name:
        return [f"it names no {side}"]
    if len(found) > 1:
        return [f"“{name}” fits {len(found):,} files of the {side}"]
    return [] if found else [f"no {side} is called “{name}”"]


class _Index:
    """Finds files by the end of their paths, with or without an extension."""

    def __init__(self, files: Mapping[str, Iterable[str]]) -> None:
        # From the strictest reading of a name to the loosest.
        self._by_ending: list[dict[Key, dict[str, int]]] = [defaultdict(dict) for _ in range(4)]
        exact, bare, other, unpadded = self._by_ending
        for path, names in files.items():
            keys = [(exact, _parts(_spaced(path))), (bare, name_key(_spaced(path)))]
            keys += [(other, name_key(f"{_spaced(name)}.x")) for name in names]
            keys += [(unpadded, _unpadded(key)) for _, key in keys[1:]]
            for index, key in keys:
                for start in range(len(key)):
                    index[key[start:]][path] = len(key)

    def find(self, name: str, table_path: str) -> list[str]:
        if not name:
            return []
        path = clean_path(_spaced(name))
        exact, bare, other, unpadded = self._by_ending
        # In the page name "plate.iv", the last part is no extension.
        readings = [
            (index, key) for key in (_parts(path), name_key(path)) for index in (bare, other)
        ]
        for index, key in [(exact, _parts(path)), *readings, (unpadded, _unpadded(name_key(path)))]:
            if found := _by_longest_ending(index, key):
                return _nearest(found, table_path)
        return []


def _by_longest_ending(index: Mapping[Key, Mapping[str, int]], key: Key) -> list[str]:
    """A row may give more folders than were sent, but "vol2/1" is not "vol1/1"."""
    for start in range(len(key)):
        ending = key[start:]
        depths = index.get(ending, {})
        if found := [p for p, depth in depths.items() if len(ending) >= min(2, len(key), depth)]:
            return found
    return []


def _nearest(paths: list[str], table_path: str) -> list[str]:
    """A table in a volume's folder speaks of that volume, on either side."""
    for folder in reversed(_parts(table_path)[:-1]):
        if len(paths) > 1:
            paths = [path for path in paths if folder in _parts(path)[:-1]] or paths
    return paths


def _spaced(name: str) -> str:
    """A name that was pasted from a web page has no-break spaces."""
    return " ".join(name.split())


def _parts(path: str) -> Key:
    return tuple(part.strip() for part in unicodedata.normalize("NFC", path.casefold()).split("/"))


def _unpadded(key: Key) -> Key:
    """A spreadsheet turns "0012" into 12."""
    *folders, name = key
    return (*folders, name.lstrip("0") or "0") if name.isdecimal() else key
