"""The optional `tesseract` program."""

import subprocess
from dataclasses import dataclass

PROGRAM = "tesseract"
# Orientation and script detection: a data file, but not a language.
NOT_A_LANGUAGE = "osd"


@dataclass(frozen=True)
class Tesseract:
    version: str
    languages: list[str]


def find_tesseract() -> Tesseract | None:
    try:
        version = _ask("--version")[0].removeprefix(PROGRAM).strip()
        languages = _ask("--list-langs")[1:]
    except (OSError, subprocess.SubprocessError, IndexError):
        return None
    return Tesseract(version, [language for language in languages if language != NOT_A_LANGUAGE])


def _ask(option: str) -> list[str]:
    answer = subprocess.run(
        [PROGRAM, option], capture_output=True, text=True, timeout=10, check=True
    )
    return answer.stdout.splitlines()
