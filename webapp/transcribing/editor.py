"""What the line editor shows, and what it sends back."""

import unicodedata
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field
from functools import cached_property
from typing import Any

from django import forms
from rest_framework import serializers

from engine.geometry import Box, Size
from engine.ocr.text import ENDLESS_MARKS
from webapp.documents.images import LONGEST_PX
from webapp.documents.outlines import Outline
from webapp.transcribing.letters import Letter, is_right_to_left, language_tag, letters_for
from webapp.transcribing.outcomes import Outcome

# Plain text may have a whole page of a newspaper on one line.
MOST_CHARACTERS = 100_000
# So many letters have a digit for their key.
KEYED_LETTERS = 9


@dataclass(frozen=True, kw_only=True)
class LineEditor:
    # Where the form is posted, and the hidden fields that go with it.
    action: str
    hidden: Mapping[str, Any] = field(default_factory=dict)
    # What the field starts with, and the (start, end) of each doubted word in that.
    text: str
    doubts: Sequence[tuple[int, int]] = ()
    # In Tesseract's codes. With the page's text, it chooses the letters that are offered.
    language: str = ""
    page_text: str = ""
    # Without the line's own picture, the whole page is shown.
    picture_url: str = ""
    page_url: str
    page_size: Size
    box: Box | None = None
    # The lines around it, for finding one that has no box of its own.
    before: Sequence[str] = ()
    after: Sequence[str] = ()
    # The line before, and the picture that will be wanted next.
    back_url: str = ""
    next_picture_url: str = ""
    # A sentence to stand above the field, and why the last answer was refused.
    note: str = ""
    error: str = ""
    # A template of further controls, which stand in the form and may have a `data-chord`.
    extras: str = ""

    @property
    def pieces(self) -> list[tuple[str, bool]]:
        """The text in stretches, each with whether it is doubted."""
        pieces, at = [], 0
        for start, end in sorted(self.doubts):
            if start >= at:
                pieces += [(self.text[at:start], False), (self.text[start:end], True)]
                at = end
        return [piece for piece in (*pieces, (self.text[at:], False)) if piece[0]]

    @cached_property
    def letters(self) -> list[tuple[Letter, int | None]]:
        """Each with its digit, if it has one."""
        letters = letters_for(f"{self.text}\n{self.page_text}", self.language)
        return [(one, n if n <= KEYED_LETTERS else None) for n, one in enumerate(letters, 1)]

    @cached_property
    def direction(self) -> str:
        return (
            "rtl" if is_right_to_left(self.text.strip() or self.page_text, self.language) else "ltr"
        )

    @property
    def language_tag(self) -> str:
        return language_tag(self.language)

    @property
    def page_px(self) -> tuple[int, int]:
        return self.page_size.fitted(LONGEST_PX["view"])

    @property
    def outlines(self) -> list[Outline]:
        return [Outline(self.box, "line", "This line")] if self.box else []


def as_kept(text: str) -> str:
    """As an answer is kept, and so as a text must be before it is compared with one."""
    return " ".join(unicodedata.normalize("NFC", text).split())


def tidied(answer: dict[str, Any]) -> dict[str, Any]:
    """Only the outcome "text" has any, on one line. An empty field alone is no answer."""
    outcome = answer.get("outcome") or Outcome.TEXT
    if ENDLESS_MARKS.search(typed := answer.get("text", "")):
        raise forms.ValidationError("This has hundreds of accents in a row, with no letter.")
    text = as_kept(typed)
    if outcome == Outcome.TEXT and not text:
        raise forms.ValidationError("Type what the line says, or answer that it is not text.")
    return answer | {"outcome": Outcome(outcome), "text": text if outcome == Outcome.TEXT else ""}


class LineForm(forms.Form):
    outcome = forms.ChoiceField(choices=Outcome, required=False)
    text = forms.CharField(max_length=MOST_CHARACTERS, required=False)

    def clean(self) -> dict[str, Any]:
        return self.cleaned_data if self.errors else tidied(self.cleaned_data)

    @property
    def error(self) -> str:
        return " ".join(str(message) for messages in self.errors.values() for message in messages)


class LineSerializer(serializers.Serializer):
    outcome = serializers.ChoiceField(Outcome.choices, default=Outcome.TEXT)
    text = serializers.CharField(
        max_length=MOST_CHARACTERS, allow_blank=True, default="", help_text="As it is printed."
    )

    def validate(self, attrs: dict[str, Any]) -> dict[str, Any]:
        return tidied(attrs)
