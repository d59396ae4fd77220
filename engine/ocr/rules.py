"""What a run was told to overlook or to treat specially. Every report records it."""

import unicodedata
from collections.abc import Mapping
from dataclasses import dataclass, field
from typing import Any

from engine.errors import InputError
from engine.ocr.foldings import FOLDINGS, apply_table
from engine.ocr.text import normalise

# Stands for the reject marker in an output. As a noncharacter it equals nothing in the truth,
# so a marker is an error even where the truth has the same sign.
REJECT = "\ufdd0"


@dataclass(frozen=True)
class Rules:
    foldings: tuple[str, ...] = ()
    table: dict[str, str] = field(default_factory=dict)
    reject_marker: str = ""

    def __post_init__(self) -> None:
        if unknown := set(self.foldings) - FOLDINGS.keys():
            raise InputError(f"There is no folding “{min(unknown)}”: use {', '.join(FOLDINGS)}.")
        # One spelling for the same rules, so that runs can be told to be comparable.
        in_order = tuple(name for name in FOLDINGS if name in self.foldings)
        object.__setattr__(self, "foldings", in_order)
        marker = unicodedata.normalize("NFC", self.reject_marker.strip())
        object.__setattr__(self, "reject_marker", marker)

    @classmethod
    def from_record(cls, record: Mapping[str, Any]) -> "Rules":
        return cls(**record)

    @property
    def folding_labels(self) -> list[str]:
        own = ["The team's own table"] if self.table else []
        return [*own, *(FOLDINGS[name].label for name in self.foldings)]

    def folds_like(self, other: "Rules") -> bool:
        """A reject marker belongs to its engine, so it does not keep runs from being compared."""
        return (self.foldings, self.table) == (other.foldings, other.table)

    def prepare_truth(self, text: str) -> str:
        """A normalised truth as it is compared. Differences are offsets into this."""
        return self._fold(text.replace(REJECT, "\ufffd"))

    def prepare_output(self, text: str) -> str:
        text = text.replace(REJECT, "\ufffd")
        return self._fold(text.replace(self.reject_marker, REJECT) if self.reject_marker else text)

    def shown(self, prepared: str) -> str:
        """With the engine's own reject marker back in its places."""
        return prepared.replace(REJECT, self.reject_marker)

    def _fold(self, text: str) -> str:
        if self.table:
            text = normalise(apply_table(text, self.table))
        for name in self.foldings:
            text = FOLDINGS[name].apply(text)
        return normalise(text) if self.foldings else text
