"""What a document's genre makes of its record, in each format."""

from dataclasses import dataclass


@dataclass(frozen=True)
class Material:
    # Leader/06 and 07: the type of record, and its bibliographic level.
    marc_type: str
    # 008/18 to 34. Little is coded but the form of item, "o" for online. Blanks are undefined.
    fixed_data: str
    # RDA's term and code, for 336.
    content: tuple[str, str] = ("text", "txt")
    mods_type: str = "text"
    dcmi_type: str = "Text"


BOOK = Material("am", "|||||o|||||||| ||")
ARTICLE = Material("aa", BOOK.fixed_data)
SERIAL = Material("as", "uu p|o||||||   ||")
MAP = Material("em", "|||||| a  |o | ||", ("cartographic image", "cri"), "cartographic", "Image")
MUSIC = Material("cm", "|||||o|||||||| | ", ("notated music", "ntm"), "notated music")

BY_GENRE = {"periodical": SERIAL, "newsletter": SERIAL, "map": MAP, "sheet-music": MUSIC}
# A body is the creator of what records its own affairs or decisions. Other works it only issues.
OF_THEIR_ISSUER = frozenset(
    {"agenda", "business-report", "legal-decision", "legislation", "minutes", "press-release"}
)
