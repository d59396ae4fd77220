"""The signs of what a line is. `languages/en.toml` says what each list of phrases means."""

from functools import lru_cache

import regex

from engine.records.phrases import UNSPACED, Cue


def _cue(*keys: str) -> Cue:
    return Cue(keys)


UNIVERSITY = _cue("university")
INSTITUTION = _cue("university", "institution")
COURT = _cue("court")
ORGANISATION = _cue("organisation", "court")
LEGAL_FORM = _cue("legal_form")
PUBLISHER = _cue("publisher")
ANY_BODY = INSTITUTION | ORGANISATION | PUBLISHER
TEAM = _cue("team")
ADDRESS = _cue("address")

SUBMISSION = _cue("submission")
THESIS = _cue("thesis", "submission")
SCHOLARLY = _cue("thesis", "submission", "scholarly")
KIND = _cue("kind")
MINUTES = _cue("minutes")
BANNER = _cue("banner")
VERSUS = _cue("versus")
PARTY = _cue("party")

JOURNAL = _cue("journal")
VOLUME = _cue("volume")
SERIAL = _cue("serial", "volume")
PUBLISHED_IN = _cue("published_in")
PUBLISHED_BY = _cue("published_by")
COPYRIGHT = _cue("copyright")
RIGHTS = _cue("rights", "copyright")
RIGHTS_RESERVED = _cue("rights_reserved")
CC_TERMS = {term: _cue(f"cc_{term.lower()}") for term in ("BY", "NC", "ND", "SA")}
ISBN = _cue("isbn")
COVER_SHEET = _cue("cover_sheet")
CITATION = _cue("citation")
OTHER_WORK = _cue("other_work")

PUBLISHED = _cue("published")
ONLINE = _cue("online")
EDITION = _cue("edition")
EARLIER_EDITION = _cue("earlier_edition")
DATED = _cue("dated")
PERIOD = _cue("period")
ACCEPTED = _cue("accepted")
RECEIVED = _cue("received")
NOT_OF_ISSUE = _cue("not_of_issue")

HEADING = _cue("heading", "abstract", "keywords", "references")
NUMBERED = _cue("numbered")
ABSTRACT = _cue("abstract")
KEYWORDS = _cue("keywords")
AFTER_ABSTRACT = _cue("after_abstract", "copyright")
REFERENCES = _cue("references")
SUBJECT = _cue("subject")
ADDRESSEE = _cue("addressee")
SALUTATION = _cue("salutation")
CLOSING = _cue("closing")

BY = _cue("by", "author")
AUTHOR = _cue("author")
CONTRIBUTED = _cue("contributed")
OTHER_ROLE = _cue("other_role", "contributed")
CONTACT = _cue("contact")
ATTENDEES = _cue("attendees")
HONORIFIC = _cue("honorific")
QUALIFICATION = _cue("qualification")
CONJUNCTION = _cue("conjunction")
PARTICLE = _cue("particle")
SUBTITLE_WORD = _cue("subtitle_word")
SMALL_WORD = _cue("small_word")
GIVEN_NAME = _cue("given_name")
FAMILY_NAME = _cue("family_name")
DEGREE = _cue("degree")
DEGREE_SUBJECT = _cue("degree_subject")
THESIS_FOR_DEGREE = _cue("thesis_for_degree")

LINK = regex.compile(r"(?i)@|https?:|www\.|\.(?:com|org|edu|net|gov)\b")
POSTCODE = regex.compile(
    r"\b\d{5}\b|\b[A-Z]{1,2}\d[A-Z\d]? \d[A-Z]{2}\b|\b\d{4} ?[A-Z]{2} +\p{Lu}\p{Ll}"
)
# A leader of dots, as in a table of contents or a form.
LEADER = regex.compile(r"(?:\. ?){4}|…{2}")
NUMBER_AFTER = regex.compile(r"\.? ?(?:\d+|[IVX]+|\p{Lu})\b")
CHAPTER_NUMBER = regex.compile(r"第.{1,6}[章回节節条條]|§")
IS_UNSPACED = regex.compile(f"[{UNSPACED}]")


@lru_cache(maxsize=4096)
def is_heading(text: str) -> bool:
    """Whether it is only a section's usual name, or its number."""
    if len(text) > 40:
        return False
    if (found := HEADING.ends(text)) and regex.fullmatch(r"(?i)[\W\divx]*", text[: found.start]):
        return True
    found = NUMBERED.starts(text)
    return bool(found and regex.fullmatch(r"\.? \w+\W*", text[found.end :]) and is_numbered(text))


def is_numbered(text: str) -> bool:
    found = NUMBERED.starts(text)
    return bool(CHAPTER_NUMBER.match(text) or (found and NUMBER_AFTER.match(text, found.end)))


@lru_cache(maxsize=4096)
def is_unfinished(text: str) -> bool:
    """A title does not end so."""
    found = SMALL_WORD.ends(text)
    is_small = found and found.end == len(text) and not regex.search(r"\p{Ll} \p{Lu}$", text)
    return bool(is_small) or text.endswith((",", "&", "-", "–"))


@lru_cache(maxsize=4096)
def starts_with_by(text: str) -> bool:
    found = BY.starts(text)
    if found is None or not AUTHOR.starts(text):
        return found is not None
    # "Student" and "Author" are labels, where "Student Life" is not.
    return " " in text[found.start : found.end] or AUTHOR.after_label(text) is not None


@lru_cache(maxsize=4096)
def has_legal_form(text: str) -> bool:
    """As "Tides S.A." has, and "S. A. Varga" has not."""
    return any(
        not regex.match(r"\p{L}\. ?\p{L}\.? ?\p{Lu}", text, pos=found.start)
        for found in LEGAL_FORM.all_in(text)
    )


def names_a_body(text: str) -> bool:
    return ANY_BODY.is_in(text) or has_legal_form(text)


def is_address(text: str) -> bool:
    return ADDRESS.is_in(text) or bool(POSTCODE.search(text))


@lru_cache(maxsize=4096)
def word_count(text: str) -> float:
    """Two characters of a script without spaces are about a word."""
    return len(IS_UNSPACED.sub(" ", text).split()) + len(IS_UNSPACED.findall(text)) / 2
