"""People's names as catalogues file them."""

from dataclasses import dataclass

import regex

QUALIFIED = regex.compile(
    r"(?P<name>.+?)"
    r"(?:,? (?P<addition>(?i:jr|sr|ph\.? ?d|esq)\.?)|, (?P<addition>II|III|IV))?"
    r"(?:, (?P<dates>\d{3,4}[-–]\d{0,4}))?",
    regex.DOTALL,
)
ONE_WORD_AFTER_INITIAL = regex.compile(
    r"(?P<forenames>[^,]*\b\p{Lu}\.) ?(?P<surname>\p{Lu}[\p{L}\p{M}'’-]+)"
)


@dataclass(frozen=True)
class Heading:
    name: str
    # Such as "Jr.".
    addition: str = ""
    dates: str = ""

    def __str__(self) -> str:
        return ", ".join(filter(None, [self.name, self.addition, self.dates]))

    @property
    def is_surname_first(self) -> bool:
        return "," in self.name


def heading_of(given: str) -> Heading:
    """A name is turned round only if its form shows the surname: "J. Doe", but not "Li Na"."""
    parts = QUALIFIED.fullmatch(given)
    if not parts:
        return Heading(given)
    name = parts["name"]
    if known := ONE_WORD_AFTER_INITIAL.fullmatch(name):
        name = f"{known['surname']}, {known['forenames']}"
    return Heading(name, parts["addition"] or "", parts["dates"] or "")
