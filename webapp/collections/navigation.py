"""The two rows of links above a collection's pages, and which of them are current."""

from collections.abc import Sequence
from dataclasses import dataclass
from functools import cache

from django.urls import ResolverMatch, reverse

from webapp.collections.models import Collection, Role
from webapp.collections.sections import Group, Section, Tab, in_review_order, sections
from webapp.parts import analyses


@dataclass(frozen=True)
class Link:
    label: str
    url: str
    is_current: bool


@dataclass(frozen=True)
class Navigation:
    groups: Sequence[Link]
    administration: Sequence[Link]
    # The second row: the current group's sections, and the current section's tabs.
    # Each is empty where it would offer no choice.
    sections: Sequence[Link]
    tabs: Sequence[Link]


OVERVIEW = Tab("Overview", "collections:overview")
ADMINISTRATION = [
    Tab("Sharing", "collections:members", role=Role.OWNER, also=["collections:invite", "links"]),
    Tab(
        "Bin",
        "collections:bin",
        role=Role.OWNER,
        also=["collections:empty-bin", "collections:erase"],
    ),
    Tab("Settings", "collections:settings", role=Role.EDITOR, also=["collections:delete"]),
]


def _review() -> Section:
    everything = Tab("Everything", "collections:review", role=Role.REVIEWER)
    labelled = {one.key for one in analyses() if one.labelling}
    queues = [
        Tab(section.label, "labels:queue", section.key, role=Role.REVIEWER)
        for section in in_review_order()
        if section.key in labelled
    ]
    return Section("collections", "Review", Group.REVIEW, [everything, *queues])


@cache
def _all_sections() -> list[Section]:
    return [
        Section("collections", OVERVIEW.label, Group.OVERVIEW, [OVERVIEW]),
        *sections(),
        _review(),
        *(Section("collections", tab.label, Group.ADMINISTRATION, [tab]) for tab in ADMINISTRATION),
    ]


def _place_of(route: ResolverMatch, key: str) -> tuple[Section | None, Tab | None]:
    """A tab that names the route itself comes before one that names its whole app."""
    for name in (route.view_name, route.app_name):
        for section in _all_sections():
            for tab in section.tabs:
                if name in (tab.route, *tab.also) and tab.key in ("", key):
                    return section, tab
    return None, None


def navigation_of(collection: Collection, route: ResolverMatch, key: str) -> Navigation:
    """For the page at `route`. If analyses share that route, `key` says whose page it is."""
    here, current_tab = _place_of(route, key)
    role = Role(collection.role)
    allowed = [section for section in _all_sections() if role.includes(section.tabs[0].role)]

    def link(label: str, tab: Tab, is_current: bool) -> Link:
        arguments = [collection.pk, tab.key] if tab.key else [collection.pk]
        return Link(label, reverse(tab.route, args=arguments), is_current)

    def sections_in(group: Group) -> list[Link]:
        return [link(one.label, one.tabs[0], one is here) for one in allowed if one.group == group]

    in_groups = {group: sections_in(group) for group in Group}
    administration = in_groups.pop(Group.ADMINISTRATION)
    groups = [
        Link(group.label, links[0].url, any(one.is_current for one in links))
        for group, links in in_groups.items()
        if links
    ]
    siblings = in_groups.get(here.group, []) if here else []
    tabs = [link(tab.label, tab, tab is current_tab) for tab in here.tabs] if here else []
    return Navigation(
        groups, administration, siblings if siblings[1:] else [], tabs if tabs[1:] else []
    )
