"""What Pressmark knows of an engine, and the arguments that it is called with."""

import hashlib
import json
import re
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field

from engine.errors import InputError
from engine.ocr.languages import language_codes
from engine.text.languages import language_label

MAX_NAME_LENGTH = 100
MAX_TIMEOUT_S = 1800
PLACEHOLDER = re.compile(r"\{([a-z_]+)\}")
PLACEHOLDERS = ("image", "output", "output_base", "language")


@dataclass(frozen=True)
class Engine:
    key: str
    name: str
    # The program and its arguments. With no place for an output file, it prints the text.
    command: Sequence[str]
    suffix: str = "txt"
    # Either is given.
    version: str = ""
    version_command: Sequence[str] = ()
    # What the engine calls each language, by the code that users choose.
    languages: Mapping[str, str] = field(default_factory=dict)
    language_separator: str = "+"
    # Of CPU time.
    timeout_s: float = 300
    memory_mb: int = 4096
    environment: Mapping[str, str] = field(default_factory=dict)
    # By suffix, commands that write other formats. Only the checklist tries them.
    other_outputs: Mapping[str, Sequence[str]] = field(default_factory=dict)

    @property
    def takes_language(self) -> bool:
        return "language" in placeholders_in(self.command)

    @property
    def fingerprint(self) -> str:
        """Of its options, which may hold secrets. A new version may lie at another path."""
        options = json.dumps([self.command[1:], self.environment], sort_keys=True)
        return hashlib.sha256(options.encode()).hexdigest()[:8]

    def language_argument(self, language: str) -> str:
        """Made of the engine's own words alone, so nothing that a user typed reaches a command."""
        if not self.takes_language:
            return ""
        own = {language_label(code).casefold(): word for code, word in self.languages.items()}
        own |= {code.casefold(): word for code, word in self.languages.items()}
        codes = language_codes(language)
        unknown = [code for code in codes if code not in own]
        if unknown or not codes:
            cause = (
                f"{self.name} has no language “{language_label(unknown[0][:40])}” here"
                if unknown
                else f"{self.name} needs to be told the language"
            )
            named = ", ".join(f"{language_label(code)} ({code})" for code in self.languages)
            raise InputError(f"{cause}. It has: {named or 'none'}.")
        return self.language_separator.join(own[code] for code in codes)


def placeholders_in(command: Sequence[str]) -> set[str]:
    return {name for argument in command for name in PLACEHOLDER.findall(argument)}


def filled_in(command: Sequence[str], values: Mapping[str, str]) -> list[str]:
    return [PLACEHOLDER.sub(lambda found: values[found[1]], argument) for argument in command]
