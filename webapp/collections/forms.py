from typing import Any

from django import forms

from engine.packages.pages.requirements import FORMATS
from engine.reading.paged import COLOUR_MODES
from engine.text.languages import language_label
from webapp.collections.models import MOST_DPI, ROLE_HELP, Collection, OcrPages, Role
from webapp.collections.options import change_settings, clean_language, installed_tesseract
from webapp.collections.sections import switches
from webapp.ui.forms import EditForm


class NewCollectionForm(forms.ModelForm):
    class Meta:
        model = Collection
        fields = ["name"]


class RenameForm(EditForm, forms.ModelForm):
    pass


class SettingsForm(EditForm, NewCollectionForm):
    automatic = forms.MultipleChoiceField(
        label="After each upload",
        choices=switches,
        widget=forms.CheckboxSelectMultiple,
        required=False,
    )

    ocr_pages = forms.ChoiceField(
        label="Pages to read by OCR", choices=OcrPages.choices, widget=forms.RadioSelect
    )
    ocr_language = forms.CharField(label="Language of the scans", max_length=100, required=False)

    least_dpi = forms.IntegerField(
        label="Least resolution of images, in dpi",
        min_value=1,
        max_value=MOST_DPI,
        required=False,
        help_text="Leave it empty to allow any. An image with a lower resolution, or in a colour "
        "mode or format that is not allowed below, is still taken in and gets a finding. "
        "Changing these three settings checks the collection's images again.",
    )
    colour_modes = forms.MultipleChoiceField(
        label="Colour modes allowed",
        choices=[(mode, mode.capitalize()) for mode in COLOUR_MODES],
        widget=forms.CheckboxSelectMultiple,
        required=False,
        help_text="Tick none to allow any.",
    )
    image_formats = forms.MultipleChoiceField(
        label="Formats allowed for pages",
        choices=[(name, name) for name in FORMATS],
        widget=forms.CheckboxSelectMultiple,
        required=False,
        help_text="Tick none to allow any.",
    )

    def __init__(self, **options: Any) -> None:
        super().__init__(**options)
        collection, tesseract = self.instance, installed_tesseract()
        self.initial["automatic"] = [
            key for key, _ in switches() if key not in collection.switched_off
        ]
        for name in ("ocr_pages", "ocr_language", "colour_modes", "image_formats"):
            self.initial[name] = getattr(collection, name)
        self.initial["least_dpi"] = str(collection.least_dpi or "")
        named = (
            (f"{language_label(one)} ({one})" for one in tesseract.languages) if tesseract else ()
        )
        self.fields["ocr_language"].help_text = (
            "Leave it empty to have each document's own found. Join several with +. Setting it "
            "has pages that were read otherwise read again. "
            f"Installed: {', '.join(named) or 'none'}."
        )

    def clean_ocr_language(self) -> str:
        return clean_language(self.cleaned_data["ocr_language"], self.instance.ocr_language)

    def clean_least_dpi(self) -> str:
        """As text, which is what an EditForm compares."""
        return str(self.cleaned_data["least_dpi"] or "")

    def save(self, commit: bool = True) -> Collection:
        values = dict(self.cleaned_data)
        on = values.pop("automatic")
        values["switched_off"] = [key for key, _ in switches() if key not in on]
        values["least_dpi"] = int(values["least_dpi"] or 0) or None
        change_settings(self.instance, values)
        return self.instance


class RoleForm(forms.Form):
    role = forms.ChoiceField(choices=Role.choices, help_text=ROLE_HELP)


class MemberForm(RoleForm):
    username = forms.CharField(label="User name")

    field_order = ["username", "role"]


class RoleChangeForm(MemberForm):
    shown_role = forms.ChoiceField(choices=Role.choices)
