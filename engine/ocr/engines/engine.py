"""What Pressmark knows of an engine, and the arguments that it is called with."""

import re
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field

from engine.errors import InputError
from engine.ocr.scripts import LANGUAGES

MAX_NAME_LENGTH = 100
MAX_TIMEOUT_S = 1800
PLACEHOLDER = re.compile(r"\{([a-z_]+)\}")
PLACEHOLDERS = ("image", "output", "output_base", "language")
CODES_BY_NAME = {language.name.casefold(): code for code, language in LANGUAGES.items()}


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
    timeout_s: float = 300
    memory_mb: int = 4096
    environment: Mapping[str, str] = field(default_factory=dict)
    # By suffix, commands that write other formats. Only the checklist tries them.
    other_outputs: Mapping[str, Sequence[str]] = field(default_factory=dict)

    @property
    def takes_language(self) -> bool:
        return "language" in placeholders_in(self.command)

    def language_argument(self, language: str) -> str:
        """Made of the engine's own words alone, so nothing that a user typed reaches a command."""
        if not self.takes_language:
            return ""
        own = {code.casefold(): word for code, word in self.languages.items()}
        codes = language_codes(language)
        unknown = [code for code in codes if code not in own]
        if unknown or not codes:
            cause = (
                f"{self.name} has no language “{unknown[0][:40]}” here"
                if unknown
                else f"{self.name} needs to be told the language"
            )
            raise InputError(f"{cause}. It has: {', '.join(self.languages) or 'none'}.")
        return self.language_separator.join(own[code] for code in codes)


def language_codes(language: str) -> list[str]:
    """Both "hin+eng" and "Hindi, English" give hin and eng."""
    words = filter(None, map(str.strip, re.split("[+,;]", language.casefold())))
    return list(dict.fromkeys(CODES_BY_NAME.get(word, word) for word in words))


def language_label(code: str) -> str:
    return LANGUAGES[code].name if code in LANGUAGES else code


def placeholders_in(command: Sequence[str]) -> set[str]:
    return {name for argument in command for name in PLACEHOLDER.findall(argument)}


def filled_in(command: Sequence[str], values: Mapping[str, str]) -> list[str]:
    return [PLACEHOLDER.sub(lambda found: values[found[1]], argument) for argument in command]
