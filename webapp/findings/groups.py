"""Findings by document, state and kind: each group's count and its first few, in two queries."""

from collections import defaultdict
from dataclasses import dataclass

from django.db.models import Case, Count, F, QuerySet, When, Window
from django.db.models.functions import RowNumber

from engine.packages.findings import NOT_INTACT, Kind
from webapp.documents.models import Page
from webapp.findings.models import Finding, State

GROUPED_BY = ("document", "state", "kind")


@dataclass(frozen=True)
class Group:
    count: int
    # At least one, in the order of the pages.
    shown: list[Finding]

    @property
    def kind(self) -> Kind:
        return Kind(self.shown[0].kind)

    @property
    def state(self) -> State:
        return State(self.shown[0].state)

    @property
    def tone(self) -> str:
        if self.state == State.OPEN:
            return "error" if self.kind in NOT_INTACT else "warning"
        return "success" if self.state == State.MENDED else ""

    @property
    def is_pictured(self) -> bool:
        """A missing file's page could show only what stands in for it."""
        return self.state == State.OPEN and self.kind != Kind.MISSING

    @property
    def more(self) -> int:
        return self.count - len(self.shown)

    @property
    def has_one_message(self) -> bool:
        """Then it is said once, as is an acceptance that they share."""
        return len(self.shown) > 1 and len({one.message for one in self.shown}) == 1

    @property
    def has_one_acceptance(self) -> bool:
        given = {(one.accepted_by_id, one.settled_at, one.note) for one in self.shown}
        return self.state == State.ACCEPTED and len(self.shown) > 1 and len(given) == 1

    @property
    def query(self) -> str:
        """The filters that list all of it."""
        first = self.shown[0]
        if first.document_id:
            return f"document={first.document_id}&kind={first.kind}"
        return f"upload={first.upload_id}&no_document=true&kind={first.kind}"


def for_showing(findings: QuerySet[Finding]) -> QuerySet[Finding]:
    return findings.select_related("document", "page__document", "accepted_by").defer("page__text")


def groups_of(
    findings: QuerySet[Finding], shown: int, first: Page | None = None
) -> dict[int | None, list[Group]]:
    """By their documents' ids: the open before the settled, and the gravest first."""
    counted = findings.order_by().values_list(*GROUPED_BY).annotate(Count("id"))
    counts = {tuple(key): count for *key, count in counted}
    order = [F("page__number").asc(nulls_last=True), F("pk").asc()]
    if first:
        order.insert(0, Case(When(page=first, then=0), default=1).asc())
    ranked = findings.annotate(rank=Window(RowNumber(), partition_by=GROUPED_BY, order_by=order))
    heads = Finding.objects.filter(pk__in=ranked.filter(rank__lte=shown).values("pk"))
    members = defaultdict(list)
    for one in for_showing(heads).order_by(*order):
        members[one.document_id, one.state, one.kind].append(one)
    groups = defaultdict(list)
    for key in sorted(members, key=lambda key: _gravity(*key[1:])):
        # A worker may have added some between the two queries.
        groups[key[0]].append(Group(max(counts.get(key, 0), len(members[key])), members[key]))
    return groups


def _gravity(state: str, kind: str) -> tuple[int, int]:
    return State.values.index(state), list(Kind).index(Kind(kind))
