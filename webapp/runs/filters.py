import django_filters

from webapp.runs.models import ItemState, RunState


class RunFilters(django_filters.FilterSet):
    state = django_filters.ChoiceFilter(label="State", choices=RunState.choices)


class ItemFilters(django_filters.FilterSet):
    state = django_filters.ChoiceFilter(label="State", choices=ItemState.choices)
