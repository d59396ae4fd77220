from django import forms

from webapp.ocr.models import TestRun, TestSet
from webapp.ui.forms import DropInput


class TestSetForm(forms.ModelForm):
    truth = forms.FileField(
        label="Ground truth",
        widget=DropInput,
        allow_empty_file=True,
        help_text="The correct text, as one plain text file for each page, line or book.",
    )

    class Meta:
        model = TestSet
        fields = ["name"]


class TestRunForm(forms.ModelForm):
    output = forms.FileField(
        label="OCR output",
        widget=DropInput,
        allow_empty_file=True,
        help_text="Plain text files, named like the ground truth: 12.txt goes with 12.gt.txt.",
    )

    class Meta:
        model = TestRun
        fields = ["engine", "version"]
        labels = {"version": "Version (optional)"}
        help_texts = {
            "engine": "The OCR program, such as Tesseract.",
            "version": "Whatever tells this run from others: a release, a model, a setting.",
        }
