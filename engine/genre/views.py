"""The ways to look at a document, and the methods that are made of them."""

from typing import Protocol

from engine.genre.baselines import (
    ImageView,
    LanguageView,
    PartOfSpeechView,
    StyleView,
    SubjectivityView,
)
from engine.genre.lexicon import Array, Learned, Lesson, Reading
from engine.genre.linear import AppearanceView, CueView, LayoutView, SequenceView, TopicView


class View(Protocol):
    name: str

    def can_judge(self, reading: Reading) -> bool: ...

    def fit(self, lesson: Lesson) -> Learned: ...

    def scores(self, learned: Learned, reading: Reading) -> Array:
        """One figure for each of the lesson's genres, with a mean of zero."""


DEFAULT_METHOD = "combined"
METHODS: dict[str, tuple[View, ...]] = {
    "image": (ImageView(),),
    "style": (StyleView(),),
    "language": (LanguageView(),),
    "part-of-speech": (PartOfSpeechView(),),
    "subjectivity": (SubjectivityView(),),
    "combined": (AppearanceView(), LayoutView(), SequenceView(), TopicView(), CueView()),
}
METHOD_LABELS = {
    "image": "Image (naive Bayes)",
    "style": "Style (naive Bayes)",
    "language": "Language (naive Bayes)",
    "part-of-speech": "Parts of speech (naive Bayes)",
    "subjectivity": "Subjectivity (naive Bayes)",
    "combined": "All views combined",
}
VIEW_LABELS = {
    "image": "Page image",
    "layout": "Layout",
    "style": "Style",
    "language": "Words",
    "part-of-speech": "Parts of speech",
    "subjectivity": "Subjectivity",
    "cues": "Cataloguer's cues",
}
