"""Lists that filter, sort and page on the server, with their state in the URL."""

from dataclasses import dataclass
from typing import Any

from django.core.paginator import Page, Paginator
from django.db.models import F, Q, QuerySet
from django.http import HttpRequest
from django_filters import ChoiceFilter, FilterSet, OrderingFilter

PER_PAGE = 48


class SortFilter(OrderingFilter):
    """`sort=name` or `sort=-name`, from choices of (parameter, label) and their `fields`."""

    def __init__(self, *, default_label: str, **kwargs: Any) -> None:
        super().__init__(label="Sort by", empty_label=default_label, **kwargs)

    def filter(self, queryset: QuerySet, value: list[str] | None) -> QuerySet:
        fields = [self.get_ordering_value(parameter) for parameter in value or () if parameter]
        if not fields:
            return queryset
        order = (
            F(field[1:]).desc(nulls_last=True)
            if field.startswith("-")
            else F(field).asc(nulls_last=True)
            for field in fields
        )
        # Without a last word, ties could fall on two pages or on none.
        return queryset.order_by(*order, "pk")


class NamedConditionFilter(ChoiceFilter):
    """Choices from {parameter: (label, condition)}. A parameter "" is the default."""

    def __init__(self, conditions: dict[str, tuple[str, Q]], **kwargs: Any) -> None:
        self.conditions = {"": ("Any", Q())} | conditions
        default, *choices = ((key, label) for key, (label, _) in self.conditions.items())
        super().__init__(choices=choices, empty_label=default[1], **kwargs)

    def filter(self, queryset: QuerySet, value: str | None) -> QuerySet:
        return queryset.filter(self.conditions[value or ""][1])


@dataclass(frozen=True)
class Listing:
    filters: FilterSet
    page: Page

    @property
    def is_filtered(self) -> bool:
        return bool(set(self.filters.form.changed_data) - {"sort"})


def listing(
    request: HttpRequest, filters: type[FilterSet], queryset: QuerySet, per_page: int = PER_PAGE
) -> Listing:
    filtered = filters(request.GET, queryset, request=request)
    return Listing(filtered, paginate(request, filtered.qs, per_page))


def paginate(request: HttpRequest, items: Any, per_page: int = PER_PAGE) -> Page:
    return Paginator(items, per_page).get_page(request.GET.get("page"))
