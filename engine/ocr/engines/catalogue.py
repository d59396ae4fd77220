"""The engines of this machine: Tesseract, and those that an administrator has declared."""

import os
import re
import tomllib
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any

from platformdirs import user_data_path

from engine.errors import InputError
from engine.ocr.engines.engine import (
    MAX_NAME_LENGTH,
    MAX_TIMEOUT_S,
    PLACEHOLDERS,
    Engine,
    placeholders_in,
)
from engine.reading.text import decode, read_bytes
from engine.text.tesseract import PROGRAM, Tesseract

FILE_VARIABLE = "PRESSMARK_ENGINES"
OFFICE_SUFFIXES = ("rtf", "doc", "odt")
OUTPUT_SUFFIXES = ("txt", "xml", "hocr", "html", "tsv", "pdf", "rtf", "docx", "odt")
TRIED_SUFFIXES = ("txt", "docx", *OFFICE_SUFFIXES)

# No argument or variable of a program can hold a NUL.
_TEXT = {"type": "string", "not": {"pattern": "\0"}}
_LIST = {"type": "array", "items": _TEXT, "minItems": 1}
_TABLE = {"type": "object", "additionalProperties": _TEXT}
_NAME = (
    f"a text in quotes, of 1 to {MAX_NAME_LENGTH} characters",
    _TEXT | {"pattern": r"\S", "maxLength": MAX_NAME_LENGTH},
)
# What each setting must be, in words and as a JSON Schema.
SETTINGS: dict[str, tuple[str, dict[str, Any]]] = {
    "name": _NAME,
    "command": ('a list of the program and its arguments, such as ["ocr", "{image}"]', _LIST),
    "suffix": (f"one of {', '.join(OUTPUT_SUFFIXES)}", {"enum": OUTPUT_SUFFIXES}),
    "version": _NAME,
    "version_command": ('a list, such as ["ocr", "--version"]', _LIST),
    "languages": ("a list of codes, or a table of them", {"anyOf": [_LIST, _TABLE]}),
    "language_separator": ("a text in quotes", _TEXT),
    "timeout_s": (
        f"a number above 0, up to {MAX_TIMEOUT_S}",
        # TOML's nan would pass an exclusiveMinimum.
        {"type": "number", "not": {"maximum": 0}, "maximum": MAX_TIMEOUT_S},
    ),
    "memory_mb": ("a whole number above 0", {"type": "integer", "minimum": 1}),
    "environment": ("a table of texts in quotes", _TABLE),
    "other_outputs": (
        f"a table with a command for any of {', '.join(TRIED_SUFFIXES)}",
        _TABLE | {"propertyNames": {"enum": TRIED_SUFFIXES}, "additionalProperties": _LIST},
    ),
}


@dataclass
class Catalogue:
    engines: dict[str, Engine] = field(default_factory=dict)
    # What is wrong with the configuration. A faulty declaration fails alone.
    problems: list[str] = field(default_factory=list)

    def engine(self, key: str) -> Engine:
        if key in self.engines:
            return self.engines[key]
        if key == PROGRAM:
            raise InputError("Tesseract is not installed. Ask an administrator to install it.")
        known = f"Use one of: {', '.join(self.engines)}." if self.engines else "There is none here."
        raise InputError(" ".join([f"There is no engine “{key[:40]}”.", known, *self.problems]))


def configuration_file() -> Path | None:
    """A file that the environment names must exist. The one in the data folder need not."""
    if named := os.environ.get(FILE_VARIABLE):
        return Path(named).expanduser()
    folder = Path(os.environ.get("PRESSMARK_DATA") or user_data_path("pressmark")).expanduser()
    return file if (file := folder / "engines.toml").exists() else None


def read_catalogue(file: Path | None, tesseract: Tesseract | None) -> Catalogue:
    catalogue = Catalogue({PROGRAM: _built_in(tesseract)} if tesseract else {})
    if file is None:
        return catalogue
    try:
        tables = tomllib.loads(decode(read_bytes(file)).text)
    except (InputError, tomllib.TOMLDecodeError) as error:
        catalogue.problems.append(f"{file.name}: {str(error).removesuffix('.')}.")
        return catalogue
    for key, table in tables.items():
        try:
            catalogue.engines[key] = _declared(key, table)
        except InputError as refusal:
            catalogue.problems.append(f"{file.name}, [{key}]: {refusal}")
    return catalogue


def _built_in(tesseract: Tesseract) -> Engine:
    command = (PROGRAM, "{image}", "{output_base}", "-l", "{language}")
    return Engine(
        PROGRAM,
        "Tesseract",
        command,
        version=tesseract.version,
        languages={code: code for code in tesseract.languages},
        # This is how it is asked for any format, so a release that gains one will show it.
        other_outputs={suffix: (*command, suffix) for suffix in OFFICE_SUFFIXES},
    )


def _declared(key: str, table: Any) -> Engine:
    # It is slow to import, and most machines declare no engine.
    from jsonschema import Draft202012Validator

    if not isinstance(table, dict) or not re.fullmatch(r"[\w.-]{1,40}", key):
        raise InputError("Start each engine with a short heading, such as [my-ocr].")
    for name, value in table.items():
        if name not in SETTINGS:
            raise InputError(f"“{name}” is not a setting. Use {', '.join(SETTINGS)}.")
        expected, schema = SETTINGS[name]
        if not Draft202012Validator(schema).is_valid(value):
            raise InputError(f"“{name}” must be {expected}.")
    if "command" not in table:
        raise InputError(f"Add “command”: {SETTINGS['command'][0]}.")
    if ("version" in table) == ("version_command" in table):
        raise InputError("Give either “version” or “version_command”.")
    if isinstance(codes := table.get("languages"), list):
        table["languages"] = {code: code for code in codes}
    table.setdefault("name", key)
    engine = Engine(key, **table)
    _check_placeholders(engine)
    return engine


def _check_placeholders(engine: Engine) -> None:
    for command in (engine.command, *engine.other_outputs.values()):
        used = placeholders_in(command)
        if unknown := used - set(PLACEHOLDERS):
            known = ", ".join(f"{{{name}}}" for name in PLACEHOLDERS)
            raise InputError(f"{{{min(unknown)}}} is not a placeholder. Use {known}.")
        if "image" not in used or placeholders_in(command[:1]):
            raise InputError("A command names its program first, and has {image} after it.")
        if "language" in used and not (engine.takes_language and engine.languages):
            raise InputError("{language} needs “languages”, and a place in “command”.")
