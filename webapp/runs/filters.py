import django_filters
from django.db.models import Exists, OuterRef, Q

from webapp.runs.models import ACTIVE, UNSUCCESSFUL, Item, ItemState, RunState
from webapp.ui.listing import NamedConditionFilter

FAILURES = Item.objects.filter(stage__run=OuterRef("pk"), state__in=UNSUCCESSFUL)
SHOWN = {
    "": ("All runs", Q()),
    "active": ("Under way", Q(state__in=ACTIVE)),
    "failures": ("With failures", Q(state=RunState.FAILED) | Q(Exists(FAILURES))),
}


class RunFilters(django_filters.FilterSet):
    show = NamedConditionFilter(SHOWN, label="Show")
    state = django_filters.ChoiceFilter(label="State", choices=RunState.choices)


class ItemFilters(django_filters.FilterSet):
    state = django_filters.ChoiceFilter(label="State", choices=ItemState.choices)
