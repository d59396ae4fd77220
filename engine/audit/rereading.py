"""Says what new OCR would gain, from a few pages of a volume that Tesseract reads again."""

from dataclasses import dataclass


@dataclass(frozen=True)
class Gain:
    # How many were read again.
    pages: int
    # Their estimated error rate as they are, and with the new reading wherever it is better.
    before: float
    after: float

    @property
    def is_worthwhile(self) -> bool:
        return self.before - self.after >= 0.01
