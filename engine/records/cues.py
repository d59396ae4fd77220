"""The stock phrases of covers and title pages."""

import regex


def _any(phrases: str) -> regex.Pattern:
    return regex.compile(rf"(?i)(?<!\w)(?:{phrases})(?!\w)")


MONTH = (
    "january|february|march|april|may|june|july|august|september|october|november|december"
    "|jan|feb|mar|apr|jun|jul|aug|sept?|oct|nov|dec"
    "|januar|februar|märz|mai|juni|juli|oktober|dezember"
)
YEAR = r"(?<![\d/.])(?:1[5-9]|20)\d\d(?!\d)"

DATE = regex.compile(rf"(?i)\b(?:{MONTH})\b.{{0,8}}{YEAR}|^\W*{YEAR}\W*$")
INSTITUTION = _any(
    r"univer[sz]\w+|institut\w*|college|school|department|dept|facult\w+|fakult\w+|laborator\w+"
    r"|labs?|cent(?:er|re)|academy|hochschule|polytechnic|division"
)
BODY = _any(
    r"press|publish\w+|publications?|books|society|association|council|foundation|library|inc|ltd"
    r"|llc|gmbh|corp\w*|company|agency|office|ministry|committee|commission|group|project|team"
    r"|services?|survey|administration|bureau|board|program\w*|research|sciences?|engineering"
)
PLACE = _any(r"street|avenue|road|box|suite|usa|u\.s\.a?|united states|\d{5}|tel|phone|fax")
LINK = regex.compile(r"(?i)@|https?:|www\.|\.(?:com|org|edu|net|gov)\b")
SERIAL = _any(
    r"journal|proceedings|transactions|conference|symposium|workshop|vol|volume|issue|no\.|pp"
    r"|issn|isbn|doi|series|edition|version|revision|draft|preprint|page"
)
KIND = _any(
    r"thesis|theses|dissertations?|\w+arbeit|(?:technical|research|final|project) (?:report|note)"
    r"|working paper|(?:original|research|review) (?:article|paper)|submitted|fulfil+ment|degree"
    r"|doctor|master|bachelor"
)
RIGHTS = _any(r"©|copyright|rights|licen[cs]ed?|permission|e-?books?|e-?texts?|download\w*|free")
HEADING = regex.compile(
    r"(?i)^\W*(?:[\divx]+\W+)?(?:(?:table of )?contents|abstract|summary|introduction|preface"
    r"|foreword|acknowledge?ments?|dedication|declaration|key ?words|index|references|notes?"
    r"|disclaimer|notice|title|authors?|(?:chapter|part|book|act|section|list of) \w+)\W*$"
)
FOLIO = regex.compile(r"(?i)^page \d+|(?:\. ?){4}")
BY_WORDS = (
    r"(?:(?:written|prepared|presented|submitted|vorgelegt) )?(?:by|von|par|por)\b:?"
    r"|(?:authors?|author\(s\)|autor|verfasser|candidate|student|name) ?(?::|$)"
)
BY = regex.compile(rf"(?i)^\W*(?:{BY_WORDS})")
ENDS_WITH_BY = regex.compile(rf"(?i)(?<!\w)(?:{BY_WORDS})\W*$")
# No person is called by one of these.
NOT_A_PERSON = _any(
    r"press|publish\w+|publications?|society|association|council|foundation|library|inc|ltd|llc"
    r"|gmbh|corporation|company|agency|office|ministry|committee|commission|group|project|team"
    r"|alliance|theses|thesis|dissertations?|report|journal|edition|chapter|annex|appendix"
    r"|univer[sz]\w+|institut\w*|college|school|department|faculty|laborator\w+|of|the|for"
)
# People whom a title page names besides the authors.
OTHER_ROLE = _any(
    r"supervis\w+|advis[oe]rs?|committee|chair\w*|examiners?|professor|prof|dean|director|secretary"
    r"|edit(?:ed|ors?)|translat\w+|illustrat\w+|foreword|approved|certified|accepted|reviewers?"
    r"|betreuer\w*|gutachter\w*|prüfer\w*|(?:produced|published|scanned|communicated|designed) by"
    r"|dedicated|thanks|based on|direction"
)
# A title does not end on one of these, and seldom starts with one in small letters.
UNFINISHED = regex.compile(r"(?i)(?:\b(?:of|the|an?|and|for|in|on|to|with|from|at|by)|[,&-])$")

ALL = (DATE, INSTITUTION, BODY, PLACE, LINK, SERIAL, KIND, RIGHTS, HEADING, BY, OTHER_ROLE)
