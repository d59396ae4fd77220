import json
from collections.abc import Iterator
from contextlib import contextmanager
from typing import Any, TypeVar

from django import forms
from django.contrib import messages
from django.db.models import BigIntegerField
from django.forms.renderers import TemplatesSetting
from django.http import HttpRequest
from django.utils.http import url_has_allowed_host_and_scheme

from engine.errors import InputError
from engine.reading.text import ENCODINGS
from webapp.ui import bundles

Form = TypeVar("Form", bound=forms.BaseForm)

CHANGED_MEANWHILE = "Someone has changed this to “{}” meanwhile. Send yours again to replace it."


class BoundField(forms.BoundField):
    def __init__(self, *args: Any, **kwargs: Any) -> None:
        super().__init__(*args, **kwargs)
        self.field.label_suffix = ""


class Renderer(TemplatesSetting):
    form_template_name = "ui/form.html"
    field_template_name = "ui/field.html"
    bound_field_class = BoundField


class DropInput(forms.FileInput):
    """Takes files or folders by choice or drop. Its form gets several as one ZIP."""

    template_name = "ui/drop_input.html"

    def value_from_datadict(self, data: Any, files: Any, name: str) -> Any:
        if getattr(files.get(name), "content_type", "") == bundles.CONTENT_TYPE:
            # The last of a name is the one that counts, and the request closes them all.
            files.appendlist(name, bundles.as_zip(files[name]))
        return super().value_from_datadict(data, files, name)


class IdField(forms.IntegerField):
    widget = forms.HiddenInput

    def __init__(self, **options: Any) -> None:
        super().__init__(min_value=1, max_value=BigIntegerField.MAX_BIGINT, **options)


class RowsField(forms.ModelMultipleChoiceField):
    def clean(self, value: Any) -> Any:
        try:
            return super().clean(value)
        except OverflowError:  # SQLite's answer to an id that is too large for it.
            raise forms.ValidationError(self.error_messages["invalid_list"]) from None


class EditForm(forms.BaseForm):
    """Edits something that a colleague may change while the page is open.

    The page sends back the values that it showed, and only what was changed on it is taken.
    Its initial values are the stored ones: text, booleans, or lists of ticked choices.
    """

    def __init__(self, *args: Any, **kwargs: Any) -> None:
        super().__init__(*args, **kwargs)
        self.fields["shown"] = forms.JSONField(
            required=False,
            widget=forms.HiddenInput,
            initial=lambda: {name: self[name].initial for name in self.fields if name != "shown"},
        )

    def clean(self) -> dict[str, Any]:
        shown = self.cleaned_data.pop("shown", None)
        shown = shown if isinstance(shown, dict) else {}
        for name, sent in list(self.cleaned_data.items()):
            current = self[name].initial
            before = shown[name] if isinstance(shown.get(name), type(current)) else current
            if isinstance(sent, list):
                ticked = [one for one in sent if one not in before and one not in current]
                kept = [one for one in current if one in sent or one not in before]
                self.cleaned_data[name] = kept + ticked
            elif sent == before:
                self.cleaned_data[name] = current
            elif current not in (before, sent):
                self.add_error(name, CHANGED_MEANWHILE.format(current))
                shown[name] = current
        self.data = self.data.copy()  # type: ignore[attr-defined]
        self.data["shown"] = json.dumps(shown)
        return self.cleaned_data


def encoding_field() -> forms.ChoiceField:
    return forms.ChoiceField(
        choices=[("", "Tell from the file"), *ENCODINGS.items()],
        required=False,
        help_text="Only if Pressmark says that it cannot tell.",
    )


def bound(form_class: type[Form], request: HttpRequest, **options: Any) -> Form:
    """A form that holds what was posted, or else a blank one."""
    if request.method == "POST":
        return form_class(data=request.POST, files=request.FILES, **options)
    return form_class(**options)


def next_url(request: HttpRequest) -> str:
    """The page to go on to, if the request names one of this site."""
    wanted = request.POST.get("next") or request.GET.get("next", "")
    is_ours = wanted.startswith("/") and url_has_allowed_host_and_scheme(wanted, allowed_hosts=None)
    return wanted if is_ours else ""


@contextmanager
def refusal_on(form: forms.BaseForm) -> Iterator[None]:
    """Show an InputError as the form's error."""
    try:
        yield
    except InputError as refusal:
        form.add_error(None, str(refusal))


@contextmanager
def refusal_as_message(request: HttpRequest) -> Iterator[None]:
    """Show an InputError on the next page."""
    try:
        yield
    except InputError as refusal:
        messages.error(request, str(refusal))
