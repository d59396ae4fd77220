from collections.abc import Sequence
from typing import Any, ClassVar

from django import forms
from django.db.models import Count

from engine.errors import InputError
from engine.genre.context.experiment import CLASSIFIER_LABELS
from engine.genre.experiments import Question
from engine.genre.vocabulary import genre_label
from webapp.experiments.kinds import OptionsForm
from webapp.genre.examples import labelled


def question_of(options: dict[str, Any]) -> Question:
    return Question(options.get("genres", ()), options.get("target", ""))


class LabelledForm(OptionsForm):
    """Options of an experiment that needs labelled documents."""

    advanced: ClassVar[Sequence[str]] = ("methods", "seed")

    seed = forms.IntegerField(
        min_value=0,
        max_value=2**32 - 1,
        initial=0,
        help_text="The same seed gives the same result. Try another to see how much is chance.",
    )

    def __init__(self, **options: Any) -> None:
        super().__init__(**options)
        counts = labelled(self.collection).order_by("genre").values_list("genre")
        self.counts: dict[str, int] = dict(counts.annotate(Count("pk")))
        choices = [(genre, f"{genre_label(genre)} ({n:,})") for genre, n in self.counts.items()]
        for name, field in self.fields.items():
            if name in ("target", "genres") and isinstance(field, forms.ChoiceField):
                field.choices = choices

    def obstacle(self) -> str:
        if len(self.counts) < 2:
            return (
                "This needs labelled documents of at least two genres. "
                "Import labels or review some documents first."
            )
        return ""


class ComparisonForm(LabelledForm):
    methods = forms.MultipleChoiceField(
        label="Classifiers",
        choices=list(CLASSIFIER_LABELS.items()),
        initial=list(CLASSIFIER_LABELS),
        widget=forms.CheckboxSelectMultiple,
    )
    field_order = ["target", "genres", "methods", "seed"]

    def clean(self) -> dict[str, Any] | None:
        super().clean()
        if not self.errors:
            try:
                question_of(self.cleaned_data).check(self.counts)
            except InputError as refusal:
                raise forms.ValidationError(str(refusal)) from None
        return self.cleaned_data


class SubsetForm(ComparisonForm):
    genres = forms.MultipleChoiceField(
        help_text="Two or more. In brackets is the number of labelled documents.",
        widget=forms.CheckboxSelectMultiple,
    )


class AgainstRestForm(ComparisonForm):
    advanced = ("genres", "methods", "seed")

    target = forms.ChoiceField(
        label="Genre to find", help_text="In brackets is the number of labelled documents."
    )
    genres = forms.MultipleChoiceField(
        label="Among",
        required=False,
        help_text="With none ticked, all the other genres take part.",
        widget=forms.CheckboxSelectMultiple,
    )
