import django_filters
from django.db.models import Q

from webapp.runs.failures import UNCLEARED
from webapp.runs.models import ACTIVE, ItemState, RunState
from webapp.ui.listing import NamedConditionFilter

SHOWN = {
    "": ("All runs", Q()),
    "active": ("Under way", Q(state__in=ACTIVE)),
    "failures": ("With failures", UNCLEARED),
    "cleared": ("With cleared failures", Q(is_cleared=True)),
}


class RunFilters(django_filters.FilterSet):
    show = NamedConditionFilter(SHOWN, label="Show")
    state = django_filters.ChoiceFilter(label="State", choices=RunState.choices)


class ItemFilters(django_filters.FilterSet):
    state = django_filters.ChoiceFilter(label="State", choices=ItemState.choices)
