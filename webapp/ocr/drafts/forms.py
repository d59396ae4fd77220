from typing import Any

from django import forms

from webapp.collections.models import Collection
from webapp.ocr.drafts.sampling import LAST_SEED, MOST_PAGES
from webapp.ocr.models import TestSet
from webapp.transcribing.editor import LineForm
from webapp.ui.forms import IdField, RowsField

USUAL_COUNT = 20


class PoolForm(forms.Form):
    """What the query says beside the filters of the list of documents."""

    document = RowsField(None, required=False)
    delivery = IdField(required=False)
    number = IdField(required=False)
    test_set = IdField(required=False)

    def __init__(self, *args: Any, collection: Collection) -> None:
        super().__init__(*args)
        documents: Any = self.fields["document"]
        documents.queryset = collection.documents.only("name")


class SampleForm(forms.Form):
    count = forms.IntegerField(
        label="How many pages",
        min_value=1,
        max_value=MOST_PAGES,
        initial=USUAL_COUNT,
        help_text="Someone has to check every line of them. You can add more later.",
    )
    test_set = forms.TypedChoiceField(
        label="Put them in", required=False, coerce=int, empty_value=None
    )
    name = forms.CharField(
        label="Name of the new test set",
        required=False,
        max_length=TestSet._meta.get_field("name").max_length,
        widget=forms.TextInput({"dir": "auto"}),
    )
    seed = forms.IntegerField(
        required=False,
        min_value=0,
        max_value=LAST_SEED,
        help_text="The same seed draws the same pages from the same documents. "
        "If you give none, one is chosen and recorded.",
    )

    def __init__(self, *, collection: Collection, is_one_page: bool, **options: Any) -> None:
        super().__init__(**options)
        self._sets = collection.test_sets.in_bulk()
        fields: Any = self.fields
        fields["test_set"].choices = [("", "A new test set"), *self._sets.items()]
        if not self._sets:
            fields["test_set"].widget = forms.HiddenInput()
        if is_one_page:
            del fields["count"], fields["seed"]

    def clean(self) -> dict[str, Any]:
        given = {"count": 1} | self.cleaned_data
        test_set = self._sets.get(given.get("test_set"))
        if not (test_set or given.get("name") or self.errors):
            self.add_error("name", "Name the new test set.")
        return given | {"test_set": test_set, "name": "" if test_set else given.get("name")}


class AnswerForm(LineForm):
    revision = forms.IntegerField(min_value=0)
    has_wrong_box = forms.BooleanField(required=False)


class StepForm(forms.Form):
    """What the buttons of a draft's page send."""

    revision = forms.IntegerField(min_value=0, required=False)
    is_complete = forms.BooleanField(required=False)
