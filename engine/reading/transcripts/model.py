"""What every format is read into."""

from dataclasses import dataclass

from engine.geometry import Box


@dataclass(frozen=True)
class Region:
    text: str
    box: Box


@dataclass(frozen=True)
class TranscriptPage:
    text: str
    # Text regions in reading order; none if the file gives no regions or no page size.
    regions: tuple[Region, ...] = ()


@dataclass(frozen=True)
class Transcript:
    format: str
    # Empty for a PDF or an office document.
    encoding: str
    pages: list[TranscriptPage]

    @property
    def text(self) -> str:
        return "\n".join(page.text for page in self.pages if page.text)
