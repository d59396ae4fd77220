from django import forms

from engine.fields.settings import MAX_NEIGHBOURS, MAX_PATTERN_TOKENS, Selection, Settings
from webapp.fields.models import NAME_LENGTH

MAX_SUPPORT = 1_000_000
SELECTIONS = [
    (Selection.PER_LABEL.value, "For each label"),
    (Selection.PLAIN.value, "Once for all"),
]


class RunForm(forms.Form):
    name = forms.CharField(label="Name (optional)", max_length=NAME_LENGTH, required=False)
    group_separator = forms.CharField(
        label="Group separator in document names",
        help_text="With “-”, shop7-001 and shop7-002 are never split between training and "
        "testing. A column named group does the same.",
        max_length=10,
        required=False,
    )


class UploadForm(RunForm):
    file = forms.FileField(
        label="Table of fragments",
        help_text="CSV, TSV or XLSX with the columns document, text and label, in reading order.",
    )


class TrainingForm(RunForm):
    min_support = forms.IntegerField(
        label="Minimum support",
        help_text="A pattern must be in this many documents.",
        initial=Settings.min_support,
        min_value=1,
        max_value=MAX_SUPPORT,
    )
    max_tokens = forms.IntegerField(
        label="Longest pattern",
        help_text="In words and signs.",
        initial=Settings.max_tokens,
        min_value=1,
        max_value=MAX_PATTERN_TOKENS,
    )
    neighbours = forms.IntegerField(
        help_text="How many fragments before and after to look at.",
        initial=Settings.neighbours,
        min_value=0,
        max_value=MAX_NEIGHBOURS,
    )
    selection = forms.ChoiceField(
        label="Select features", choices=SELECTIONS, initial=Settings.selection
    )
