"""Lists that filter, sort and page on the server, with their state in the URL."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from typing import Any

from django import forms
from django.core.exceptions import FieldDoesNotExist
from django.core.paginator import Page
from django.db.models import BigIntegerField, F, Model, OrderBy, Q, QuerySet
from django.http import HttpRequest
from django_filters import ChoiceFilter, FilterSet, NumberFilter, OrderingFilter

from webapp.ui.paging import Paginator

PER_PAGE = 48


class SortFilter(OrderingFilter):
    """`sort=name` or `sort=-name`, from choices of (parameter, label) and their `fields`."""

    def __init__(self, *, default_label: str, then: Sequence[Any] = (), **kwargs: Any) -> None:
        super().__init__(label="Sort by", empty_label=default_label, **kwargs)
        self.then = then

    def filter(self, queryset: QuerySet, value: list[str] | None) -> QuerySet:
        fields = [self.get_ordering_value(parameter) for parameter in value or () if parameter]
        if not fields:
            return queryset
        order = (_ordering(queryset.model, field) for field in fields)
        # Without a last word, ties could fall on two pages or on none.
        return queryset.order_by(*order, *self.then, "pk")


def _ordering(model: type[Model], field: str) -> OrderBy:
    name = field.removeprefix("-")
    # Asking for nulls last can keep an index from being used, so only where there may be some.
    nulls_last = True if _may_be_null(model, name) else None
    return OrderBy(F(name), descending=field != name, nulls_last=nulls_last)


def _may_be_null(model: Any, path: str) -> bool:
    name, _, rest = path.partition("__")
    try:
        field = model._meta.get_field(name)
    except FieldDoesNotExist:
        return True
    if field.null or not rest:
        return field.null
    return not field.is_relation or _may_be_null(field.related_model, rest)


class NamedConditionFilter(ChoiceFilter):
    """Choices from {parameter: (label, condition)}. A parameter "" is the default."""

    def __init__(self, conditions: dict[str, tuple[str, Q]], **kwargs: Any) -> None:
        self.conditions = {"": ("Any", Q())} | conditions
        default, *choices = ((key, label) for key, (label, _) in self.conditions.items())
        super().__init__(choices=choices, empty_label=default[1], **kwargs)

    def filter(self, queryset: QuerySet, value: str | None) -> QuerySet:
        return queryset.filter(self.conditions[value or ""][1])


class IdFilter(NumberFilter):
    """Set by a link, so a page's form only carries it along."""

    field_class = forms.IntegerField

    def __init__(self, **options: Any) -> None:
        most = BigIntegerField.MAX_BIGINT
        super().__init__(min_value=0, max_value=most, widget=forms.HiddenInput, **options)


@dataclass(frozen=True)
class FilterInUse:
    label: str
    value: str
    query_without: str


@dataclass(frozen=True)
class Listing:
    filters: FilterSet
    page: Page

    @property
    def is_filtered(self) -> bool:
        return bool(set(self.filters.form.changed_data) - {"sort"})

    @property
    def search(self) -> str:
        return self.filters.form.cleaned_data.get("q", "")

    @property
    def search_box(self) -> forms.BoundField | None:
        return self.filters.form["q"] if "q" in self.filters.form.fields else None

    @property
    def folded(self) -> list[forms.BoundField]:
        return [one for one in self.filters.form.visible_fields() if one.name != "q"]

    @property
    def has_folded_errors(self) -> bool:
        return any(field.errors for field in self.folded)

    @property
    def in_use(self) -> Iterator[FilterInUse]:
        """The folded filters that have a value, which must show while their fields do not."""
        for field in self.folded:
            if (value := self.filters.data.get(field.name)) and not field.errors:
                choices = getattr(field.field.widget, "choices", ())
                shown = next((label for key, label in choices if str(key) == value), value)
                query = self.filters.data.copy()
                for name in (field.name, "page"):
                    query.pop(name, None)
                yield FilterInUse(str(field.label), shown, query.urlencode())


def listing(
    request: HttpRequest, filters: type[FilterSet], queryset: QuerySet, per_page: int = PER_PAGE
) -> Listing:
    filtered = filters(request.GET, queryset, request=request)
    return Listing(filtered, paginate(request, filtered.qs, per_page))


def paginate(request: HttpRequest, items: Any, per_page: int = PER_PAGE) -> Page:
    return Paginator(items, per_page).get_page(request.GET.get("page"))
