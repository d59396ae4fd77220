"""What the experiments share: choosing a set of lines, and holding it still while they run."""

from copy import deepcopy
from dataclasses import fields, replace
from typing import Any

from django import forms
from django.db.models import Max

from engine.errors import InputError
from engine.export import Sheet
from engine.patterns.settings import Settings, check_separators
from engine.text.fragments import Fragment
from webapp.collections.models import Collection
from webapp.experiments.kinds import Kind, OptionsForm
from webapp.experiments.models import Experiment
from webapp.fields.forms import DEFAULTS, SettingsForm
from webapp.fields.models import FragmentSet, for_engine

MINING_FIELDS = ("max_tokens", "separators", "levels")


def setting(name: str, **changes: Any) -> forms.Field:
    """A field of the training form, so that a setting reads the same wherever it is asked for."""
    field = deepcopy(SettingsForm.base_fields[name])
    initial = DEFAULTS[name]
    vars(field).update(
        {"initial": list(initial) if isinstance(initial, tuple) else initial} | changes
    )
    return field


def seed_field() -> forms.Field:
    return forms.IntegerField(
        min_value=0,
        max_value=2**32 - 1,
        initial=0,
        help_text="It decides which documents are drawn.",
    )


class LinesForm(OptionsForm):
    fragment_set = forms.TypedChoiceField(label="Set of lines", coerce=int)
    max_tokens = setting("max_tokens")
    separators = setting("separators")
    levels = setting("levels")

    def __init__(self, *, collection: Collection, **options: Any) -> None:
        super().__init__(collection=collection, **options)
        self.sets = [
            one for one in collection.fragment_sets.exclude(fragment_count=0) if self.suits(one)
        ]
        self.fields["fragment_set"] = forms.TypedChoiceField(
            label="Set of lines",
            choices=[(one.pk, one.name) for one in self.sets],
            coerce=int,
            initial=self.sets[0].pk if self.sets else None,
        )

    def suits(self, fragment_set: FragmentSet) -> bool:
        return True

    def obstacle(self) -> str:
        return "" if self.sets else "There is no set of lines yet. Add one under Fields."

    def clean_separators(self) -> str:
        try:
            check_separators(self.cleaned_data["separators"])
        except InputError as refusal:
            raise forms.ValidationError(str(refusal)) from None
        return self.cleaned_data["separators"]


class FieldsKind(Kind):
    analysis = "fields"

    def name(self, options: dict[str, Any]) -> str:
        return f"{self.label}: {FragmentSet.objects.get(pk=options['fragment_set'])}"


def settings_of(experiment: Experiment) -> Settings:
    return Settings(**{name: one for name, one in experiment.options.items() if name in DEFAULTS})


def fix_lines(experiment: Experiment) -> list[Fragment]:
    """Note the set's extent and labels in `experiment.sample`. Its text is not copied."""
    lines = _set_of(experiment).fragments
    last = lines.aggregate(last=Max("pk"))["last"] or 0
    fragments = for_engine(lines.filter(pk__lte=last))
    experiment.sample = {
        "last": last,
        "labels": [one.label for one in fragments],
        "documents": len({one.document for one in fragments}),
    }
    return fragments


def lines_of(experiment: Experiment) -> list[Fragment]:
    """The lines as they were when the experiment was planned."""
    lines = _set_of(experiment).fragments.filter(pk__lte=experiment.sample["last"])
    fragments, labels = for_engine(lines), experiment.sample["labels"]
    if len(fragments) != len(labels):
        raise InputError("Lines were removed from the set meanwhile. Start a new experiment.")
    return [replace(one, label=label) for one, label in zip(fragments, labels, strict=True)]


def _set_of(experiment: Experiment) -> FragmentSet:
    sets = FragmentSet.objects.filter(collection=experiment.collection_id)
    if found := sets.filter(pk=experiment.options["fragment_set"]).first():
        return found
    raise InputError("Its set of lines has been deleted. Start a new experiment on another.")


def points_sheet(name: str, shape: type, points: list[dict[str, Any]]) -> Sheet:
    """The dataclass `shape` orders the columns, since a database may sort JSON keys."""
    columns = [field.name for field in fields(shape)]
    return Sheet(name, columns, ([point[column] for column in columns] for point in points))
