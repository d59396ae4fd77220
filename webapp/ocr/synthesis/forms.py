"""The recipe as a form. `Recipe` checks the values, so that its limits are written once."""

import re
from collections.abc import Iterator
from typing import Any

from django import forms

from engine.errors import InputError
from engine.ocr.conditions import MAX_CELL_LENGTH
from engine.ocr.scripts import LANGUAGES
from engine.ocr.synthesis.recipe import CHOICES, MAX_PAGES, MAX_SEED, PAGE_SIZES_PT, RANGES, Recipe
from webapp.ocr.engines import available_engines
from webapp.ocr.models import Synthesis, SynthesisFile
from webapp.ocr.synthesis.drafting import default_name, known_fonts
from webapp.ui.forms import DropInput, RowsField

MAX_NAME_LENGTH = 200
LANGUAGE_CHOICES = sorted(
    ((code, each.name) for code, each in LANGUAGES.items()), key=lambda c: c[1]
)
LABELS = {
    "kinds": "Kinds of text",
    "fonts": "Fonts",
    "sizes": "Sizes",
    "columns": "Columns",
    "mixed": "Mixed on one page",
    "dpis": "Resolutions",
    "colour_modes": "Colour modes",
    "formats": "Image formats",
    "skews": "Skew",
    "noises": "Noise",
    "blurs": "Blur",
    "papers": "Paper",
    "faxes": "Fax",
    "angles": "Camera angles",
    "distances": "Camera distances",
    "lightings": "Lighting",
}
GROUPS = {
    "Text": ("more_languages", "kinds", "text"),
    "Type": ("fonts", "font_files", "skip_unprintable", "sizes", "columns", "page_size", "mixed"),
    "Scanning": ("dpis", "skews", "noises", "blurs", "colour_modes", "formats", "papers", "faxes"),
    "Camera": ("angles", "distances", "lightings"),
    "The set": ("sweep", "name", "pages", "seed"),
}
# Ticks have no order of their own, and a sweep starts from the first value of each list.
FIRST = Recipe().as_record()


class NumbersField(forms.CharField):
    def __init__(self, name: str) -> None:
        self.name, limits = name, RANGES[name]
        unit = f" {limits.unit}" if limits.unit else ""
        super().__init__(label=LABELS[name], help_text=f"{limits.least} to {limits.most}{unit}.")

    def prepare_value(self, value: Any) -> Any:
        return ", ".join(map(str, value)) if isinstance(value, list) else value

    def clean(self, value: Any) -> list[float]:
        text = super().clean(value)
        # "0,5" may be a half, and must not silently become a zero and a five.
        if re.search(r"(?<![\d.])0,\d", text):
            raise forms.ValidationError("Write a half as 0.5, and put a space after each comma.")
        try:
            numbers = map(float, re.findall(r"[^\s,;]+", text))
            return [RANGES[self.name].checked(str(self.label).lower(), n) for n in numbers]
        except InputError as refusal:
            raise forms.ValidationError(str(refusal)) from None
        except ValueError:
            raise forms.ValidationError("Give only numbers, with commas between them.") from None


class TicksField(forms.MultipleChoiceField):
    widget = forms.CheckboxSelectMultiple


class FilesInput(forms.FileInput):
    allow_multiple_selected = True


class FilesField(forms.FileField):
    widget = FilesInput

    def clean(self, data: Any, initial: Any = None) -> list[Any]:
        return [forms.FileField.clean(self, file) for file in data or []]


def _ticks(name: str) -> TicksField:
    values = sorted(CHOICES[name], key=lambda value: value not in FIRST[name])
    spell = str.upper if name == "formats" else str.capitalize
    choices = [(value, spell(value)) for value in values]
    return TicksField(label=LABELS[name], choices=choices, required=name != "mixed")


class OrderForm(forms.Form):
    name = forms.CharField(
        label="Name of the test set (optional)", required=False, max_length=MAX_NAME_LENGTH
    )
    engine = forms.ChoiceField(label="Engine to test", required=False)

    def __init__(self, **options: Any) -> None:
        super().__init__(**options)
        engines = [(engine.key, engine.name) for engine in available_engines()]
        field: Any = self.fields["engine"]
        field.choices = [*engines, ("", "None: only make the test set")]
        field.initial = field.choices[0][0]
        if not engines:
            field.help_text = "This server has no engine. An administrator can install Tesseract."


class RecipeForm(OrderForm):
    language = forms.ChoiceField(choices=[("", "Choose a language"), *LANGUAGE_CHOICES])
    more_languages = TicksField(choices=LANGUAGE_CHOICES, required=False)
    text = forms.FileField(
        label="Your own text",
        required=False,
        help_text="A plain text file to draw paragraphs from, instead of the short built-in text.",
    )
    fonts = forms.MultipleChoiceField(
        required=False,
        widget=forms.SelectMultiple({"size": 8}),
        help_text="With none chosen: the built-in font, and in a sweep up to three installed ones.",
    )
    font_files = FilesField(
        label="Your own fonts",
        required=False,
        help_text="TrueType or OpenType files. They are used as well as the fonts above.",
    )
    skip_unprintable = forms.BooleanField(
        label="Skip unprintable words",
        required=False,
        help_text="The preview names what a font lacks. Without this, such a font is refused.",
    )
    page_size = forms.ChoiceField(choices=[(size, size.capitalize()) for size in PAGE_SIZES_PT])
    sweep = forms.BooleanField(
        label="Change one condition at a time",
        required=False,
        help_text="Starts from the first value of each list. Without this, every combination is "
        "made, which soon comes to thousands of pages.",
    )
    pages = forms.IntegerField(
        label="Pages for each combination",
        required=False,
        min_value=1,
        max_value=MAX_PAGES,
        help_text="Empty: one of paragraphs, and all the characters and syllables.",
    )
    seed = forms.IntegerField(
        min_value=0, max_value=MAX_SEED, help_text="The same seed gives the same pages."
    )
    kept_files = RowsField(
        SynthesisFile.objects.none(),
        label="Files to use again",
        required=False,
        widget=forms.CheckboxSelectMultiple,
    )

    def __init__(self, *, earlier: Synthesis | None, **options: Any) -> None:
        super().__init__(**options)
        fields: dict[str, Any] = self.fields
        fields.update({name: NumbersField(name) for name in RANGES})
        fields.update({name: _ticks(name) for name in CHOICES if name != "languages"})
        fields["fonts"].choices = [
            (script, [(name, name) for name in names]) for script, names in known_fonts().items()
        ]
        if earlier:
            fields["kept_files"].queryset = fields["kept_files"].initial = earlier.files.all()
            self.initial = earlier.recipe_record | {
                "language": earlier.recipe.languages[0],
                "more_languages": earlier.recipe.languages[1:],
                "fonts": earlier.chosen_fonts,
                "engine": earlier.engine,
                "name": "" if earlier.name == default_name(earlier.recipe) else earlier.name,
            }

    def groups(self) -> Iterator[tuple[str, list[forms.BoundField]]]:
        return ((title, [self[name] for name in names]) for title, names in GROUPS.items())

    @property
    def wide(self) -> set[str]:
        """The fields that need a row to themselves."""
        kinds = forms.MultipleChoiceField | forms.BooleanField | forms.FileField
        return {name for name, field in self.fields.items() if isinstance(field, kinds)}

    @property
    def has_advanced_errors(self) -> bool:
        return any(name in self.errors for names in GROUPS.values() for name in names)

    def arguments(self) -> dict[str, Any]:
        """For `draft`."""
        given = dict(self.cleaned_data)
        given["languages"] = [given.pop("language"), *given.pop("more_languages")]
        recipe = {name: given.pop(name) for name in FIRST if name in given}
        return given | {"recipe": recipe}


class ScansForm(OrderForm):
    scans = forms.FileField(
        widget=DropInput,
        help_text="An image of each sheet, named by the number at its foot, such as 0001.tif. Or "
        "all the sheets in order: as images, a multi-page TIFF or a PDF.",
    )
    device = forms.CharField(
        label="Scanner or camera (optional)", required=False, max_length=MAX_CELL_LENGTH
    )
    resolution = forms.IntegerField(
        label="Resolution in dpi (optional)",
        required=False,
        min_value=int(RANGES["dpis"].least),
        max_value=int(RANGES["dpis"].most),
        help_text="A PDF is read at this resolution, or else at 300 dpi.",
    )
    field_order = ["scans", "device", "resolution", "engine", "name"]
