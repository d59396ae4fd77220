"""What an analysis gives in order to offer experiments and studies."""

from abc import ABC, abstractmethod
from collections.abc import Callable, Sequence
from dataclasses import dataclass
from typing import Any, ClassVar

from django import forms
from django.http import HttpRequest

from engine.export import Sheet
from webapp.collections.models import Collection
from webapp.experiments.models import Experiment, Part
from webapp.parts import analyses
from webapp.runs.tasks import NewItem, Task, Workbench


class OptionsForm(forms.Form):
    """An experiment's options, for page and API alike. Their cleaned values must be JSON."""

    # The fields that stand behind "Advanced".
    advanced: ClassVar[Sequence[str]] = ()

    def __init__(self, *, collection: Collection, **options: Any) -> None:
        super().__init__(**options)
        self.collection = collection

    def obstacle(self) -> str:
        """Why no options would do for this collection, if that is so, and the remedy."""
        return ""

    def clean(self) -> dict[str, Any] | None:
        if obstacle := self.obstacle():
            raise forms.ValidationError(obstacle)
        return self.cleaned_data

    def defaults(self) -> dict[str, Any]:
        return {field.name: field.initial for field in self if field.initial is not None}


@dataclass(frozen=True)
class Plan:
    # Stored as `Experiment.sample`.
    sample: Any
    # The data of each is stored as a `Part.plan`.
    parts: Sequence[NewItem]


@dataclass(frozen=True)
class Conclusion:
    headline: str
    result: dict[str, Any]


class Kind(ABC):
    """A kind of experiment. All that it stores is JSON."""

    # Both are stored with each experiment, so they must never change.
    analysis: ClassVar[str]
    key: ClassVar[str]
    label: ClassVar[str]
    description: ClassVar[str]
    form: ClassVar[type[OptionsForm]]
    # Shows the result, with `context`.
    template: ClassVar[str]
    # The stages that come before the experiment's own.
    preparation: ClassVar[Sequence[type[Task]]] = ()

    def name(self, options: dict[str, Any]) -> str:
        return self.label

    @abstractmethod
    def plan(self, experiment: Experiment) -> Plan:
        """Fix the sample and divide the work. An InputError ends the experiment with its reason."""

    @abstractmethod
    def compute(self, experiment: Experiment, plan: dict[str, Any], workbench: Workbench) -> Any:
        """The outcome of one part."""

    @abstractmethod
    def combine(self, experiment: Experiment, parts: Sequence[Part]) -> Conclusion:
        """Put the outcomes together. The parts are in the order in which they were planned."""

    @abstractmethod
    def context(self, experiment: Experiment, request: HttpRequest) -> dict[str, Any]: ...

    @abstractmethod
    def table(self, experiment: Experiment) -> Sheet:
        """The result, to export."""


@dataclass(frozen=True)
class Scheme:
    """What people choose from when they label whole documents in a study."""

    analysis: str
    # What a label is called, as in "Which genre is this?".
    noun: str
    # Each value with its name.
    choices: Callable[[Collection], dict[str, str]]


def all_kinds() -> list[Kind]:
    return [kind for analysis in analyses() for kind in analysis.experiments]


def kinds_of(analysis: str) -> dict[str, Kind]:
    return {kind.key: kind for kind in all_kinds() if kind.analysis == analysis}


def kind_of(experiment: Experiment) -> Kind:
    return kinds_of(experiment.analysis)[experiment.kind]


def scheme_of(analysis: str) -> Scheme | None:
    return next((one.scheme for one in analyses() if one.key == analysis), None)
