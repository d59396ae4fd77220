from decimal import Decimal
from typing import Any

from django import forms
from django.utils.html import format_html

from engine.ocr.conditions import MAX_CELL_LENGTH
from engine.ocr.foldings import FOLDINGS
from engine.ocr.levels import Levels
from webapp.ocr.models import TestRun, TestSet
from webapp.ocr.models.runs import NAMES
from webapp.ui.forms import DropInput, EditForm, RowsField, encoding_field

FOLDING_CHOICES = [(name, folding.label) for name, folding in FOLDINGS.items()]
MAX_MARKER_LENGTH = 10


class ExtrasForm(forms.Form):
    truth = forms.FileField(
        label="More ground truth (optional)",
        widget=DropInput,
        required=False,
        allow_empty_file=True,
        help_text="Each file becomes a page, or gives its text to a page that has none.",
    )
    images = forms.FileField(
        label="Page images (optional)",
        widget=DropInput,
        required=False,
        help_text="Named like the ground truth: 12.jpg goes with 12.gt.txt.",
    )
    new_pages = forms.BooleanField(
        label="Make a page of each image that has no ground truth",
        required=False,
        help_text="Its text is drafted by Tesseract or typed, and then checked line by line.",
    )
    conditions = forms.FileField(
        label="Conditions (optional)",
        required=False,
        help_text="A CSV or XLSX table with a row for each page: a column “page” with its name, "
        "and one for each condition, such as font, resolution or language.",
    )
    encoding = encoding_field()
    truth_group = forms.CharField(
        label="File group of the ground truth (optional)",
        required=False,
        help_text="Only for a METS, to use another group than the one that Pressmark finds.",
    )


class TestSetForm(ExtrasForm, forms.ModelForm):
    truth = forms.FileField(
        label="Ground truth",
        widget=DropInput,
        required=False,
        allow_empty_file=True,
        help_text="The correct text, in a file for each page, line or book: plain text, PAGE-XML, "
        "ALTO, hOCR, a PDF or a word processor’s file. Page images may be among them. "
        "Or drop a package with its METS: each engine of an OCR-D workspace then becomes a run. "
        "If you have none, give page images alone.",
    )
    field_order = ["name", "truth"]

    class Meta:
        model = TestSet
        fields = ["name"]


class TruthGroupForm(forms.Form):
    group = forms.CharField(strip=False)


class FoldingsForm(forms.Form):
    foldings = forms.MultipleChoiceField(
        label="Differences to overlook (foldings)",
        choices=[
            (
                name,
                format_html(
                    '<span>{}<br><small class="muted">{}</small></span>',
                    each.label,
                    each.description,
                ),
            )
            for name, each in FOLDINGS.items()
        ],
        widget=forms.CheckboxSelectMultiple,
        required=False,
        help_text="Runs are ranked only against others with the same foldings.",
    )


class RunNamesForm(forms.ModelForm):
    class Meta:
        model = TestRun
        fields = NAMES
        labels = {"version": "Version (optional)", "options": "Language and options (optional)"}
        help_texts = {
            "engine": "The OCR program, such as Tesseract.",
            "version": "Its release or model.",
            "options": "What it was told, such as Hindi. Each choice has a history of its own.",
        }


class RenameRunForm(EditForm, RunNamesForm):
    pass


class TestRunForm(FoldingsForm, RunNamesForm):
    output = forms.FileField(
        label="OCR output",
        widget=DropInput,
        allow_empty_file=True,
        help_text="Files named like the ground truth (12.hocr goes with 12.gt.txt), "
        "one file with all the pages in order, or a whole package with its METS.",
    )
    names = forms.FileField(
        label="Table of names (optional)",
        required=False,
        help_text="For files that are named otherwise and have no METS: a CSV or XLSX table of "
        "the columns “truth” and “output”.",
    )
    output_group = forms.CharField(
        label="File group",
        required=False,
        help_text="To score just this group of a METS. Otherwise each engine’s becomes a run.",
    )
    timings = forms.FileField(
        label="Timings",
        required=False,
        help_text="A CSV or XLSX table of the columns “page” and “seconds”, to report the speed.",
    )
    folding_table = forms.FileField(
        label="Your own folding table",
        required=False,
        help_text="A CSV or XLSX table of the columns “from” and “to”: a text, and what to read "
        "in its place.",
    )
    encoding = encoding_field()
    reject_marker = forms.CharField(
        required=False,
        max_length=MAX_MARKER_LENGTH,
        help_text="What the engine writes for a character that it gives up on, such as ~.",
    )


class PercentField(forms.DecimalField):
    """Shows a fraction as a percentage."""

    def __init__(self, label: str) -> None:
        super().__init__(label=label, required=False, min_value=0, max_value=100)

    def clean(self, value: Any) -> float | None:
        percentage: Decimal | None = super().clean(value)
        return None if percentage is None else float(percentage / 100)

    def prepare_value(self, value: Any) -> Any:
        return f"{100 * value:.10g}" if isinstance(value, float) else value


class LevelsForm(forms.Form):
    char_accuracy = PercentField("Least character accuracy, in %")
    word_accuracy = PercentField("Least word accuracy, in %")
    judge_again = forms.BooleanField(
        label="Also judge again the runs that have already passed or failed",
        required=False,
        help_text="Their reports change. Those on earlier versions of the ground truth never do.",
    )
    # The levels that the page was opened with.
    seen = forms.CharField(required=False, widget=forms.HiddenInput)

    def levels(self) -> Levels:
        return Levels(self.cleaned_data["char_accuracy"], self.cleaned_data["word_accuracy"])


class CorrectionForm(forms.Form):
    text = forms.CharField(
        label="Ground truth",
        required=False,
        widget=forms.Textarea({"dir": "auto", "spellcheck": "false", "rows": 22}),
    )
    based_on = forms.IntegerField(min_value=1, widget=forms.HiddenInput)
    is_blank = forms.BooleanField(
        label="This page has no text", required=False, widget=forms.HiddenInput
    )

    def clean(self) -> dict[str, Any]:
        given = self.cleaned_data
        if not given.pop("is_blank", False) and given.get("text") == "":
            self.fields["is_blank"].widget = forms.CheckboxInput()
            raise forms.ValidationError(
                "The text is empty, and nothing was saved. If the page is blank, tick the box "
                "below the text and save again. Otherwise, open the page again for its text."
            )
        return given


class ConditionForm(forms.Form):
    condition = forms.CharField(max_length=MAX_CELL_LENGTH)
    value = forms.CharField(max_length=MAX_CELL_LENGTH, required=False)
    based_on = forms.IntegerField(min_value=0, required=False)
    pages = RowsField(
        None,
        error_messages={"required": "Tick the pages to set it on, or set it on all of them."},
    )

    def __init__(self, *, test_set: TestSet, needs_choice: bool, **options: Any) -> None:
        super().__init__(**options)
        pages: Any = self.fields["pages"]
        pages.queryset, pages.required = test_set.pages.all(), needs_choice
