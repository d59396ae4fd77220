"""The plan of one page, as plain data that can wait in a queue."""

from collections.abc import Mapping
from dataclasses import asdict, dataclass
from typing import Any, Self


@dataclass(frozen=True)
class Paragraph:
    text: str
    language: str
    font: str
    size_pt: float


@dataclass(frozen=True)
class Sheet:
    """A page as it is printed. Its number is its place in the printable PDF."""

    number: int
    kind: str
    page_size: str
    columns: int
    paragraphs: tuple[Paragraph, ...]

    @property
    def name(self) -> str:
        return f"{self.number:04}"

    @property
    def conditions(self) -> dict[str, str]:
        def single(values: set[str]) -> str:
            return values.pop() if len(values) == 1 else "mixed"

        return {
            # As Tesseract takes several.
            "language": "+".join(sorted({each.language for each in self.paragraphs})),
            "kind": self.kind,
            "font": single({each.font for each in self.paragraphs}),
            "size": single({f"{each.size_pt:g}" for each in self.paragraphs}),
            "columns": str(self.columns),
            "paper_size": self.page_size.capitalize(),
        }


@dataclass(frozen=True)
class Capture:
    """How a sheet becomes an image. `recipe.RANGES` has the units."""

    resolution: int = 300
    colour_mode: str = "grey"
    format: str = "png"
    skew: float = 0
    noise: float = 0
    blur: float = 0
    paper: str = "white"
    fax: str = "none"
    angle: float = 0
    distance: float = 1
    lighting: str = "even"

    @property
    def is_photograph(self) -> bool:
        return (self.angle, self.distance, self.lighting) != (0, 1, "even")

    @property
    def conditions(self) -> dict[str, str]:
        return {name: str(value) for name, value in asdict(self).items()}


@dataclass(frozen=True)
class PagePlan:
    name: str
    sheet: Sheet
    capture: Capture

    @property
    def conditions(self) -> dict[str, str]:
        return self.sheet.conditions | self.capture.conditions | {"source": "synthetic"}

    def as_record(self) -> dict[str, Any]:
        record = asdict(self)
        record["sheet"]["paragraphs"] = list(record["sheet"]["paragraphs"])
        return record

    @classmethod
    def from_record(cls, record: Mapping[str, Any]) -> Self:
        paragraphs = tuple(Paragraph(**each) for each in record["sheet"]["paragraphs"])
        sheet = Sheet(**record["sheet"] | {"paragraphs": paragraphs})
        return cls(record["name"], sheet, Capture(**record["capture"]))
