from collections.abc import Mapping
from dataclasses import asdict
from typing import Any

from django import forms

from engine.errors import InputError
from engine.patterns.own_regexes import read_regexes
from engine.patterns.settings import (
    LEVEL_NAMES,
    MAX_NEIGHBOURS,
    MAX_PATTERN_TOKENS,
    Method,
    Selection,
    Settings,
)
from webapp.collections.models import Collection
from webapp.fields.models import NAME_LENGTH, FieldModel
from webapp.fields.summaries import models_of
from webapp.fields.tasks.reading import MAX_FIRST_PAGES
from webapp.ui.forms import DropInput, encoding_field

MAX_SUPPORT = 1_000_000
DEFAULTS = asdict(Settings())


class NameForm(forms.Form):
    name = forms.CharField(label="Name (optional)", max_length=NAME_LENGTH, required=False)


class RunForm(NameForm):
    group_separator = forms.CharField(
        label="Group separator in document names",
        help_text="With “-”, shop7-001 and shop7-002 are never split between training and "
        "testing. A column named group does the same.",
        max_length=10,
        required=False,
    )


class UploadForm(RunForm):
    file = forms.FileField(
        label="Lines",
        help_text="A table (CSV, TSV or XLSX), JSON Lines, or PAGE-XML, ALTO or hOCR files.",
        widget=DropInput,
    )
    encoding = encoding_field()


class ModelField(forms.ModelChoiceField):
    def label_from_instance(self, model: FieldModel) -> str:
        return f"{model.fragment_set} › {model}"


class DocumentsForm(NameForm):
    first_pages = forms.IntegerField(
        label="Pages to read, from the start of each",
        initial=1,
        min_value=1,
        max_value=MAX_FIRST_PAGES,
    )

    def __init__(self, *, collection: Collection, **options: Any) -> None:
        super().__init__(**options)
        if trained := models_of(collection).exclude(file=None):
            self.fields["model"] = ModelField(
                trained, label="Label them with", empty_label="No model", required=False
            )


class ApplyForm(forms.Form):
    def __init__(self, *, collection: Collection, **options: Any) -> None:
        super().__init__(**options)
        self.fields["fragment_set"] = forms.ModelChoiceField(
            collection.fragment_sets.exclude(fragment_count=0),
            label="Set of lines",
            empty_label=None,
        )


class TrialForm(forms.Form):
    text = forms.CharField(
        label="Any text",
        help_text="Paste a few lines of a document, since the lines around one count too.",
        widget=forms.Textarea({"rows": 10, "dir": "auto"}),
    )


class RegexesField(forms.CharField):
    """A list of regexes, typed one a line."""

    def prepare_value(self, value: Any) -> Any:
        return "\n".join(map(str, value)) if isinstance(value, list | tuple) else value

    def clean(self, value: Any) -> list[str]:
        try:
            return read_regexes(super().clean(self.prepare_value(value)))
        except InputError as refusal:
            raise forms.ValidationError(str(refusal)) from None


class MiningForm(forms.Form):
    min_support = forms.IntegerField(
        label="Minimum support",
        help_text="A pattern must be in this many documents.",
        min_value=1,
        max_value=MAX_SUPPORT,
    )
    max_tokens = forms.IntegerField(
        label="Longest pattern",
        help_text="In words and signs.",
        min_value=1,
        max_value=MAX_PATTERN_TOKENS,
    )
    separators = forms.CharField(
        help_text="Signs that part words and are then ignored, as spaces are.",
        max_length=100,
        required=False,
    )
    levels = forms.MultipleChoiceField(
        label="A word in a pattern can stand for",
        choices=[(level.value, name) for level, name in LEVEL_NAMES.items()],
        widget=forms.CheckboxSelectMultiple,
    )

    def __init__(self, *args: Any, **options: Any) -> None:
        super().__init__(*args, **options)
        self.initial = DEFAULTS | dict(self.initial)

    def settings(self) -> Settings:
        return Settings(
            **{name: one for name, one in self.cleaned_data.items() if name in DEFAULTS}
        )

    @classmethod
    def settings_from(cls, given: Mapping[str, Any]) -> Settings:
        """For the API: the defaults, but for those given."""
        form = cls(DEFAULTS | dict(given))
        if unknown := given.keys() - form.fields.keys():
            raise InputError(f"“{min(unknown)}” is no setting. Use: {', '.join(form.fields)}.")
        for name, problems in form.errors.items():
            raise InputError(f"{name}: {problems[0]}")
        return form.settings()


class SettingsForm(MiningForm):
    method = forms.ChoiceField(
        choices=[
            (Method.DEFAULT.value, "The default: patterns, fixed features and order"),
            (Method.PAPER.value, "The paper’s: mined patterns alone"),
        ]
    )
    neighbours = forms.IntegerField(
        help_text="How many lines before and after to look at.",
        min_value=0,
        max_value=MAX_NEIGHBOURS,
    )
    selection = forms.ChoiceField(
        label="Select features",
        choices=[
            (Selection.PER_LABEL.value, "For each label"),
            (Selection.PLAIN.value, "Once for all"),
        ],
    )
    top_n = forms.IntegerField(
        label="Most features to keep", help_text="0 keeps all.", min_value=0, max_value=MAX_SUPPORT
    )
    fusion = forms.BooleanField(label="Fuse features that complement each other", required=False)
    prune_below = forms.FloatField(
        label="Prune below this relevance",
        help_text="While mining, drop patterns that cannot reach it. 0 drops none.",
        min_value=0,
        max_value=1,
    )
    own_regexes = RegexesField(
        label="Your own regexes",
        help_text="One a line. Each becomes a fixed feature.",
        widget=forms.Textarea({"rows": 3, "dir": "ltr"}),
        required=False,
    )


class TrainingForm(RunForm, SettingsForm):
    field_order = ["name", "method"]
