"""Reads JSON Lines, or a JSON list of objects, as a table with a column for each key."""

import json
import re
import unicodedata
from collections.abc import Iterator, Mapping, Sequence
from typing import Any

from engine import limits
from engine.errors import InputError
from engine.geometry import Box
from engine.reading.tables import Header, Row, Table
from engine.reading.text import decode, storable

BETWEEN_OBJECTS = re.compile(r"[\s\ufeff,\[\]]*")
# Numbers stay as they were written, like the cells of any table.
DECODER = json.JSONDecoder(parse_int=str, parse_float=str)
BOX_KEYS = ("box", "bbox")


def read_json_lines(
    data: bytes, required: Sequence[str], aliases: Mapping[str, str], encoding: str = ""
) -> Table:
    decoded = decode(data, encoding)
    header = Header(required, aliases)
    rows: list[Row] = []
    for line, record in _objects(decoded.text):
        if len(rows) == limits.TABLE_ROWS:
            raise InputError(f"This file has more than {limits.TABLE_ROWS:,} lines. Split it.")
        values = dict(zip(header.names(list(record)), record.values(), strict=True))
        if missing := [name for name in required if name not in values]:
            raise InputError(f"Line {line} lacks the key “{missing[0]}”. Add it to every object.")
        for key in BOX_KEYS:
            if isinstance(edges := values.get(key), list):
                values |= dict(zip(Box._fields, edges, strict=False))
        rows.append(Row(line, {name: _cell(value) for name, value in values.items()}))
    columns = {name: name for row in rows for name in row.cells}
    return Table(columns, rows, decoded.encoding)


def _objects(text: str) -> Iterator[tuple[int, dict[str, Any]]]:
    """Each with the line that it starts on."""
    line, start, end = 1, 0, 0
    while (gap := BETWEEN_OBJECTS.match(text, end)) and gap.end() < len(text):
        line += text.count("\n", start, gap.end())
        start = gap.end()
        try:
            record, end = DECODER.raw_decode(text, start)
        except (ValueError, RecursionError):
            record = None
        if not isinstance(record, dict):
            raise InputError(f"Line {line} is not a whole JSON object. Correct or remove it.")
        yield line, record


def _cell(value: Any) -> str:
    if value is None:
        return ""
    text = value if isinstance(value, str) else json.dumps(value, ensure_ascii=False)
    return unicodedata.normalize("NFC", storable(text).strip())
