"""Authors' names as catalogues file them: a family and a given name, or an organisation's.

nameparser divides a person's name. It is told here which language's habits apply, and which
names are written surname first.
"""

import tomllib
import unicodedata
from collections.abc import Mapping
from dataclasses import dataclass, replace
from functools import cache, lru_cache
from pathlib import Path
from typing import TYPE_CHECKING

import regex

from engine.catalogue.languages import language_of

if TYPE_CHECKING:
    from nameparser import Parser

PERSON, ORGANISATION = "person", "organisation"
KINDS = (PERSON, ORGANISATION)
# What a person can say of a name. The rest is always read from the name as it is printed.
DIVISION = ("kind", "family", "given")
# Anything longer is a sentence that was taken for an author.
LONGEST_PERSON = 120

# nameparser's packs, by bibliographic code.
PACKS = {"spa": "es", "cat": "es", "glg": "es", "por": "pt", "dut": "nl", "rus": "ru"}
SCRIPT_PACKS = {r"\p{Cyrillic}": "ru", r"\p{Arabic}": "ar", r"\p{Devanagari}": "hi"}

QUALIFIED = regex.compile(
    r"(?P<name>.+?)"
    r"(?:,? (?P<addition>(?i:jr|sr|ph\.? ?d|esq)\.?)|, (?P<addition>II|III|IV))?"
    r"(?:, (?P<dates>(?:(?:b|d|ca|fl)\. |approximately )?-?\d{3,4}\??(?:[-–][^,]{0,20})?))?",
    regex.DOTALL,
)
DEGREES = regex.compile(r"(?:, (?:Ph\.? ?D|M\.?Sc|B\.?Sc|MBA|MPH|MD|RN|FRS|Dr|Prof)\.?)+$")
# "Горская Н.И.", and "Smith JA" as medical journals have it.
INITIALS_LAST = regex.compile(
    r"(?P<family>[^.]*\p{Ll}) (?P<given>(?:\p{Lu}\.[ -]?)+\p{Lu}?|(?!II|IV)[A-Z]{1,2})"
    r"|(?P<family>[^.]{2,}) (?P<given>(?:\p{Lu}\.[ -]?)+)"
)
CAPITALS_FIRST = regex.compile(
    r"(?P<family>(?:[\p{Lu}'’-]{2,} )*\p{Lu}[\p{Lu}'’-]{2,}) (?P<given>\p{Lu}\p{Ll}.*)"
)
CAPITALS_LAST = regex.compile(
    r"(?P<given>.*\p{Ll}\.?) (?![IVX]+$)(?P<family>\p{Lu}[\p{Lu}'’ -]{3,})"
)
RUSSIAN_SURNAME = regex.compile(r"(?i)\p{Cyrillic}{2,}(?:[оеё]ва?|ин|[сц]кий|[сц]кая|енко|[ую]к)")
# Given names that end as surnames do.
RUSSIAN_GIVEN = {"валентин", "вениамин", "константин", "мартин", "яков", "любовь"}
PINYIN = regex.compile(
    r"(?i)(?:(?:[zcs]h|[bpmfdtnlgkhjqxrzcsyw])(?:iao|[iu]?a[io]?|[iu]?e|ei|ou|[iu]?o|iu|ui|i|u)"
    r"(?:ng?)?-?){1,2}"
)
HAN = regex.compile(r"[\p{Han}々ヶ]{2,7}")
HAN_THEN_KANA = regex.compile(
    r"(?P<family>[\p{Han}々ヶ]{1,3})(?P<given>[\p{Hiragana}\p{Katakana}ー]+子?)"
)
# A foreign name in Chinese or Japanese keeps its order, with dots between its parts.
DOTTED = regex.compile(r"(?P<given>.+)[·・•‧](?P<family>[\p{Han}\p{Katakana}ー＝]+)")


@dataclass(frozen=True)
class Name:
    printed: str
    kind: str = PERSON
    # What it files under, so "van" is with the given name. Empty for a name such as "Plato".
    family: str = ""
    given: str = ""
    # Such as "Jr.".
    addition: str = ""
    dates: str = ""

    def __str__(self) -> str:
        return ", ".join(filter(None, [self.heading, self.addition, self.dates]))

    @property
    def is_organisation(self) -> bool:
        return self.kind == ORGANISATION

    @property
    def heading(self) -> str:
        return ", ".join(filter(None, [self.family, self.given])) or self.printed

    @property
    def division(self) -> dict[str, str]:
        return {part: getattr(self, part) for part in DIVISION}


def divided(printed: str, division: Mapping[str, str]) -> Name:
    """As a person or a catalogue has divided it."""
    if division["kind"] == ORGANISATION:
        return Name(printed, ORGANISATION)
    name = replace(_person(printed, ""), family=division["family"], given=division["given"])
    # Someone may have typed these into the name itself.
    repeated = {part: "" for part in ("addition", "dates") if getattr(name, part) in name.heading}
    return replace(name, **repeated)


@lru_cache(maxsize=4096)
def parse_name(printed: str, language: str = "") -> Name:
    """`language` is the ISO 639 code of the document that prints it."""
    if is_organisation(printed):
        return Name(printed, ORGANISATION)
    known = language_of(language)
    return _person(printed, known.bibliographic if known else "")


def is_organisation(printed: str) -> bool:
    name, lists = _qualified(printed)[0], _word_lists()
    words = regex.findall(r"[\w&]+", _folded(name))
    if len(name) > LONGEST_PERSON or regex.fullmatch(r"\p{Lu}{2,5}|\w+\.(?:com|org|net)", name):
        return True
    if regex.fullmatch(r"[^ ,]+, [^ ,]+(?: \p{Lu}\.)*", name):
        # "Board, Jane" is a person and "Adobe, Inc." is not.
        return words[-1:] in (["inc"], ["ltd"], ["llc"])
    is_long = len(words) > 2 and not regex.search(r"(?<![\w.])\p{Lu}\. ", name)
    endings = (*lists["endings"], *(lists["long_endings"] if len(name) > 4 else ()))
    return (
        any(word in lists["words"] or word.endswith(endings) for word in words)
        or (is_long and not lists["weak_words"].isdisjoint(words))
        or not lists["joining_words"].isdisjoint(words[:-1])
    )


def _person(printed: str, language: str) -> Name:
    name, addition, dates = _qualified(printed)
    name = DEGREES.sub("", name).replace(" - ", "-")
    if "," in name:
        family, _, given = (part.strip() for part in name.partition(","))
    elif len(name) > LONGEST_PERSON:
        family, given = "", name
    else:
        family, given = _east_asian(name, language) or _by_form(name) or _parsed(name, language)
        if name.isupper():
            family = _particles_lowered(family)
        family, given = _filed(family, given)
    return Name(printed, PERSON, _recased(family), _recased(given, least=3), addition, dates)


def _qualified(printed: str) -> tuple[str, str, str]:
    parts = QUALIFIED.fullmatch(printed)
    return (parts["name"], parts["addition"] or "", parts["dates"] or "") if parts else ("", "", "")


def _east_asian(name: str, language: str) -> tuple[str, str] | None:
    if parts := DOTTED.fullmatch(name) or HAN_THEN_KANA.fullmatch(name):
        return parts["family"], parts["given"]
    if regex.fullmatch(r"\p{Han}(?: \p{Han}){2,}", name):
        name = name.replace(" ", "")
    if not HAN.fullmatch(name):
        return None
    if language != "jpn":
        chinese = _parser("zh").parse(name)
        # 田中太郎 begins with a Chinese surname, but no Chinese given name is so long.
        if chinese.family and 0 < len(chinese.given) <= 2:
            return chinese.family, chinese.given
    lists = _word_lists()
    listed = [n for n in (4, 3) if name[:n] in lists["japanese"]]
    is_single = len(name) < 4 and name[0] in lists["japanese"]
    is_single &= name[:2] not in lists["japanese_pairs"]
    length = listed[0] if listed else 1 if is_single else 2
    return name[:length], name[length:]


def _by_form(name: str) -> tuple[str, str] | None:
    """Where initials, capitals or an ending show the surname."""
    for form in (INITIALS_LAST, CAPITALS_FIRST, CAPITALS_LAST):
        if parts := form.fullmatch(name):
            return parts["family"], parts["given"].strip()
    if len(words := name.split()) != 2:
        return None
    first, last = words
    if _is_russian_surname(first) and not _is_russian_surname(last):
        return first, last
    chinese = _word_lists()["chinese"]
    if first.lower() in chinese and last.lower() not in chinese and PINYIN.fullmatch(last):
        return first, last
    return None


def _is_russian_surname(word: str) -> bool:
    return bool(RUSSIAN_SURNAME.fullmatch(word)) and word.lower() not in RUSSIAN_GIVEN


def _parsed(name: str, language: str) -> tuple[str, str]:
    pack = PACKS.get(language, "")
    words = _folded(name).split()
    if pack != "pt" and len(words) > 2 and words[-2] in _word_lists()["spanish"]:
        pack = "es"
    if len(words) == 3 and words[-1].endswith(("ovich", "evich", "ovna", "evna")):
        pack = "ru" if words[0].endswith(("ov", "ev", "ova", "eva", "in", "ina", "sky")) else pack
    pack = next((one for script, one in SCRIPT_PACKS.items() if regex.search(script, name)), pack)
    parsed = _parser(pack).parse(name)
    family, given = parsed.family, f"{parsed.given} {parsed.middle}".strip()
    if pack == "pt":
        # A Portuguese name files under its last surname, to which "Filho" belongs.
        *earlier, last = family.split() or [""]
        kin = regex.match(r"(?i)filh[oa]|net[oa]|j[uú]nior|sobrinho", parsed.suffix)
        family, given = f"{last} {kin[0]}" if kin else last, " ".join([given, *earlier]).strip()
    # The parser spaces initials out, and they are kept as they were printed.
    closed = regex.sub(r"(?<=\b\p{Lu}\.) (?=\p{Lu}\.)", "", given)
    return (family, closed if closed in name else given) if family or given else ("", name)


def _particles_lowered(family: str) -> str:
    *before, last = family.split() or [""]
    particles = _word_lists()["particles"]
    return " ".join([*(one.lower() if one.lower() in particles else one for one in before), last])


def _filed(family: str, given: str) -> tuple[str, str]:
    """ "Beethoven, Ludwig van", but "De Bosschere, Koen": the bearer's own capital decides."""
    words, particles = family.split(), _word_lists()["particles"]
    while given and len(words) > 1 and words[0] in particles:
        given += f" {words.pop(0)}"
    return " ".join(words), given


def _recased(part: str, least: int = 2) -> str:
    """Capitals are a title page's doing, but a few of them may be initials."""
    if len(regex.findall(r"\p{Lu}(?!\.)", part)) < least:
        return part
    lowered = regex.sub(r"\b\p{Lu}[\p{Lu}\p{M}]+\b", lambda word: word[0].title(), part)
    return regex.sub(r"\bMc\p{Ll}", lambda start: f"Mc{start[0][2].upper()}", lowered)


def _folded(text: str) -> str:
    parted = unicodedata.normalize("NFD", text.lower().replace(".", ""))
    return unicodedata.normalize("NFC", regex.sub("[\u0300-\u036f]", "", parted))


@cache
def _word_lists() -> dict[str, frozenset[str]]:
    tables = tomllib.loads(Path(__file__).with_name("name_words.toml").read_text("utf-8"))
    return {
        name: frozenset(_folded(words).split())
        for table in tables.values()
        for name, words in table.items()
    }


@cache
def _parser(pack: str) -> "Parser":
    from nameparser import Parser, locales, parser_for  # Late: it takes 0.2 s.

    return parser_for(locales.get(pack)) if pack else Parser()
